"""The step that scores an analysis's predictions: `metrics.parquet`, and the tables beside it."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path

import pandas as pd

from demdx.evaluation import characteristics, curves, differential, evidence, readers, usefulness
from demdx.evaluation.estimates import COLUMNS, Estimator, Row, tabulate
from demdx.evaluation.ratings import read_ratings
from demdx.evaluation.scored import (
    read_people,
    read_scored,
    read_thresholds,
    sets_of,
    with_thresholds,
)
from demdx.evaluation.settings import MINIMUM_GROUP
from demdx.evaluation.subgroups import pair_rows, subgroup_rows
from demdx.layout import AnalysisFiles
from demdx.models import METHODS
from demdx.selection.plan import Plan
from demdx.storage import write_table

# Each table's keys, and its other columns.
TABLES = {
    "metrics": (["model", "set"], COLUMNS),
    "pairs": (["model", "set"], COLUMNS),
    "curves": (["model", "set"], curves.CURVE_COLUMNS),
    "confusion": (["model", "set"], curves.CONFUSION_COLUMNS),
    "usefulness": (["model", "set"], usefulness.USEFUL_COLUMNS),
    "predictive": (["model", "set"], usefulness.PREDICTIVE_COLUMNS),
    "calls": (["model", "set"], differential.CALL_COLUMNS),
    "subtypes": (["model", "set"], COLUMNS),
    "reader_calls": (["model", "panel", "rater"], differential.CALL_COLUMNS),
    "thresholds": (["model", "fit"], ["label", "threshold"]),
    "subgroups": (["model", "set", "by", "group"], ["people", *COLUMNS]),
    "evidence": (["model", "set", *evidence.KEYS], evidence.TEST_COLUMNS),
    "evidence_groups": (["model", "set", *evidence.KEYS], evidence.GROUP_COLUMNS),
    "readers": (["model", "panel", "label", "reader", "rater"], readers.SCORE_COLUMNS),
    "reader_tests": (["model", "panel", "label", "test"], readers.TEST_COLUMNS),
    "characteristics": (characteristics.KEYS, characteristics.COLUMNS),
    "splits": (["cohort", "split"], ["people"]),
}


def evaluate(
    folder: Path,
    models: list[str],
    seed: int,
    minimum: int = MINIMUM_GROUP,
    ratings_file: Path | None = None,
    scans_used: bool = False,
    own_thresholds: dict[str, dict[str, float]] | None = None,
) -> None:
    """`own_thresholds` are those of the models that came from elsewhere, and stay untouched."""
    files, estimator = AnalysisFiles(folder), Estimator(seed, minimum)
    people = read_people(files, scans_used, [*evidence.SOURCES, *characteristics.SOURCES])
    ratings = read_ratings(ratings_file, people) if ratings_file else None
    plan = Plan.read(files.plan)
    rows: dict[str, list[Row]] = defaultdict(list)
    rows["characteristics"] += characteristics.characteristic_rows(people, estimator.minimum)
    rows["splits"] += characteristics.split_rows(people, plan.folds)
    for model in models:
        also = METHODS[model].also_reads if model in METHODS else ()
        inputs = {variable.name for variable in plan.variables + plan.spare_among(also)}
        thresholds = read_thresholds(files, model, people, (own_thresholds or {}).get(model))
        scored = with_thresholds(read_scored(files, model, people), thresholds)
        found = [*_tables(scored, inputs, estimator), ("thresholds", _threshold_rows(thresholds))]
        if ratings is not None:
            found += readers.reader_tables(ratings, scored, estimator).items()
            found += [("reader_calls", differential.reader_call_rows(ratings, scored, estimator))]
        for name, some in found:
            rows[name] += ({"model": model} | row for row in some)
    for name, (keys, columns) in TABLES.items():
        path = files.metrics if name == "metrics" else files.evaluation / f"{name}.parquet"
        write_table(tabulate(rows[name], keys, columns), path)


def _tables(
    scored: pd.DataFrame, inputs: set[str], estimator: Estimator
) -> Iterator[tuple[str, Iterable[Row]]]:
    yield "subgroups", subgroup_rows(scored, estimator)
    for name, people in sets_of(scored):
        agreement = list(evidence.evidence_rows(people, inputs, estimator.minimum))
        tables: dict[str, Iterable[Row]] = {
            "metrics": replace(estimator, areas_only=False).score(people),
            "pairs": pair_rows(people, estimator),
            "curves": curves.curve_rows(people, estimator.minimum),
            "confusion": curves.confusion_rows(people),
            "usefulness": usefulness.useful_rows(people, estimator),
            "predictive": usefulness.predictive_rows(people, estimator),
            "calls": differential.call_rows(people, estimator),
            "subtypes": differential.subtype_rows(people, estimator),
            "evidence": (row for row in agreement if "level" not in row),
            "evidence_groups": (row for row in agreement if "level" in row),
        }
        for table, rows in tables.items():
            yield table, [{"set": name} | row for row in rows]


def _threshold_rows(thresholds: pd.DataFrame) -> Iterator[Row]:
    for fit, label, threshold in thresholds.melt("fit").dropna().itertuples(index=False):
        yield {"fit": fit, "label": label.removeprefix("threshold_"), "threshold": threshold}
