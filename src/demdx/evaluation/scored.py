"""An analysis's people, and a model's predictions for them, as one table."""

from collections.abc import Iterator, Sequence

import numpy as np
import pandas as pd
import pyarrow.parquet as pq

from demdx import layout
from demdx.evaluation.thresholds import choose_thresholds
from demdx.selection.cohorts import PERSON
from demdx.selection.plan import Plan
from demdx.tables.task import EVERY_TASK

LABELS = [f"label_{label}" for label in EVERY_TASK.labels]
INTERNAL_SETS = ("test", "cv")
SCANNER = ["manufacturer", "field_strength"]
RACES = {
    "NACCNIHR": {6: "Multiracial"},
    "RACE": {50: "Other"},
}
COMMON_RACES = {
    1: "White",
    2: "Black or African American",
    3: "American Indian or Alaska Native",
    4: "Native Hawaiian or Pacific Islander",
    5: "Asian",
}


def read_people(
    files: layout.AnalysisFiles, scans_used: bool = False, more: Sequence[str] = ()
) -> pd.DataFrame:
    """Read the labels, `more` and what describes people. A column that the study lacks is null.

    Adds `stage`, `race`, `scanned`, `scanner` and the T1's `snr`.
    """
    context = ["fold", "split", "site", "FORMVER", "NACCAGE", "SEX", "primary_diagnosis", *RACES]
    wanted = list(dict.fromkeys([*PERSON, *LABELS, *context, *more]))
    present = set(pq.read_schema(files.participants).names)
    people = pd.read_parquet(files.participants, columns=[c for c in wanted if c in present])
    people = people.reindex(columns=wanted).astype({"site": "str"})
    stage = pd.Series(index=people.index, dtype="str")
    for name in EVERY_TASK.stages:
        stage = stage.mask(people[f"label_{name}"] == 1, name)
    derived, first = (people[c].map(COMMON_RACES | own).astype("str") for c, own in RACES.items())
    scans = _scans(Plan.read(files.plan), scans_used)
    return people.assign(
        stage=stage,
        race=derived.fillna(first),
        site=people["cohort"] + " " + people["site"],  # Two cohorts may number their sites alike.
        scanned=people.index.isin(scans.index),
        scanner=scans["scanner"],
        snr=scans["snr"],
    )


def read_scored(files: layout.AnalysisFiles, model: str, people: pd.DataFrame) -> pd.DataFrame:
    return with_people(pd.read_parquet(files.predictions(model)), people)


def with_people(predictions: pd.DataFrame, people: pd.DataFrame) -> pd.DataFrame:
    """The labels of another task are null, like any that the model does not cover."""
    others = {
        f"p_{label}": np.nan for label in EVERY_TASK.labels if f"p_{label}" not in predictions
    }
    return (
        predictions.drop(columns="fold", errors="ignore").assign(**others).merge(people, on=PERSON)
    )


def read_thresholds(
    files: layout.AnalysisFiles,
    model: str,
    people: pd.DataFrame,
    given: dict[str, float] | None = None,
) -> pd.DataFrame:
    """Return a row for each fit, with the thresholds `given`, or those of its validation people."""
    rows = []
    for fit in Plan.read(files.plan).fits:
        chosen = given
        if chosen is None:
            validation = pd.read_parquet(files.fit(model, fit) / "validation.parquet")
            found = choose_thresholds(with_people(validation, people))
            chosen = {"".join(key): at for key, at in found.items()}
        rows.append({"fit": fit} | {f"threshold_{name}": at for name, at in chosen.items()})
    return pd.DataFrame(rows)


def with_thresholds(scored: pd.DataFrame, thresholds: pd.DataFrame) -> pd.DataFrame:
    """Give each person the thresholds of the fit that scored them."""
    fit = ("fold-" + scored["fold"].astype("str")).fillna(thresholds["fit"].iloc[-1])
    return scored.assign(fit=fit).merge(thresholds, on="fit")


def sets_of(scored: pd.DataFrame) -> Iterator[tuple[str, pd.DataFrame]]:
    """Yield the study's own held-out people, then each external cohort."""
    for name in sorted(scored["set"].unique(), key=lambda name: (name not in INTERNAL_SETS, name)):
        yield name, scored[scored["set"] == name]


def _scans(plan: Plan, used: bool) -> pd.DataFrame:
    """Return `scanner` and `snr` for each row of participants.parquet that has a good scan."""
    qc = pd.read_parquet(layout.QC) if used else pd.DataFrame()
    qc = qc.reindex(columns=["scan", "status", "sequence", "snr", *SCANNER])
    rows = qc["scan"].map(plan.measured | plan.scans).where(qc["status"] == "ok")
    maker, strength = (qc[column].astype("str").fillna("") for column in SCANNER)
    names = (maker + " " + strength).str.strip()
    snr = qc["snr"].astype(float).where(qc["sequence"] == "T1w")
    table = pd.DataFrame({"scanner": names.mask(names == ""), "snr": snr})
    return table.groupby(rows.astype("Int64")).first()
