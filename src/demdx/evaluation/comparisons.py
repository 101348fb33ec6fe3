"""The step that compares models, and analyses, on the people whom both scored."""

from collections.abc import Iterator, Sequence

import pandas as pd

from demdx.evaluation.estimates import COLUMNS, CONTRAST, Estimator, Row, tabulate
from demdx.evaluation.questions import CAUSES, STAGES
from demdx.evaluation.scored import read_people, read_scored, sets_of, with_people
from demdx.layout import COMPARISONS, MAIN, AnalysisFiles
from demdx.models import RETRAINED_ON_SUBSETS
from demdx.selection.cohorts import PERSON
from demdx.selection.plan import Plan
from demdx.storage import write_table

KEYS = ["analysis", "model", "reference_analysis", "reference_model", "inputs", "among", "set"]
ALL_INPUTS = "all"


def compare(
    analyses: dict[str, list[str]],
    seed: int,
    minimum: int,
    scans_used: bool,
    one_diagnosis: Sequence[str] = (),
) -> None:
    """Write `comparisons.parquet`. `analyses` gives each one's models.

    Each model meets its analysis's first, and itself in the main analysis, or else the first there.
    `one_diagnosis` names the models that pick from a closed list of diagnoses.
    """
    estimator, rows = Estimator(seed, minimum, (STAGES, CAUSES)), []
    people = {name: read_people(AnalysisFiles.named(name), scans_used) for name in analyses}
    main, tasks = analyses[MAIN], {n: Plan.read(AnalysisFiles.named(n).plan).task for n in analyses}

    def read(analysis: str, model: str) -> pd.DataFrame:
        scored = read_scored(AnalysisFiles.named(analysis), model, people[analysis])
        return within_reach(scored) if model in one_diagnosis else scored

    for name, models in analyses.items():
        pairs = [(model, name, models[0]) for model in models[1:]]
        if name != MAIN and tasks[name] == tasks[MAIN]:
            twins = [(model, MAIN, model) for model in models if model in main]
            pairs += twins or [(models[0], MAIN, main[0])]
        for model, other_name, other in pairs:
            keys = dict(zip(KEYS, (name, model, other_name, other, ALL_INPUTS), strict=False))
            ours, theirs = read(name, model), read(other_name, other)
            rows += [keys | row for row in paired_rows(ours, theirs, estimator)]
        if RETRAINED_ON_SUBSETS in models:
            rows += _on_subsets(name, models, people[name], estimator)
    write_table(tabulate(rows, KEYS, COLUMNS + CONTRAST), COMPARISONS)


def within_reach(scored: pd.DataFrame) -> pd.DataFrame:
    """Keep the people whose own diagnosis is among those that a model picks from."""

    def knows(column: str, labels: tuple[str, ...]) -> "pd.Series[bool]":
        each = [(scored[column] == label) & scored[f"p_{label}"].notna() for label in labels]
        return pd.concat(each, axis=1).any(axis=1)

    by_cause = scored[[f"p_{cause}" for cause in CAUSES.labels]].notna().any(axis=1)
    unknown_cause = (
        by_cause & (scored["stage"] == "DE") & ~knows("primary_diagnosis", CAUSES.labels)
    )
    return scored[knows("stage", STAGES.labels) & ~unknown_cause]


def paired_rows(ours: pd.DataFrame, theirs: pd.DataFrame, estimator: Estimator) -> Iterator[Row]:
    """Contrast among everyone in common and, where only some were scanned, among those."""
    ours, theirs = (t.set_index([*PERSON, "set"], drop=False) for t in (ours, theirs))
    ours = ours[ours.index.isin(theirs.index)]
    theirs = theirs.loc[ours.index]
    for name, people in sets_of(ours):
        scanned = people[people["scanned"] | theirs.loc[people.index, "scanned"]]
        groups = {"everyone": people} | (
            {"scanned": scanned} if 0 < len(scanned) < len(people) else {}
        )
        for among, some in groups.items():
            rows = estimator.contrast(some, theirs.loc[some.index])
            yield from ({"among": among, "set": name} | row for row in rows)


def _on_subsets(
    analysis: str, models: list[str], people: pd.DataFrame, estimator: Estimator
) -> Iterator[Row]:
    files = AnalysisFiles.named(analysis)
    scored = {
        model: with_people(pd.read_parquet(files.probes(model) / "subsets.parquet"), people)
        for model in models
    }
    for subset, theirs in scored.pop(RETRAINED_ON_SUBSETS).groupby("inputs"):
        for model, ours in scored.items():
            cells = analysis, model, analysis, RETRAINED_ON_SUBSETS, subset
            rows = paired_rows(
                ours[ours["inputs"] == subset].assign(scanned=False),
                theirs.assign(scanned=False),
                estimator,
            )
            yield from (dict(zip(KEYS, cells, strict=False)) | row for row in rows)
