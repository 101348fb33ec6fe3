"""The comparisons of Qiu et al. (2022), in which a model or a reader names one diagnosis."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from demdx.arrays import Floats
from demdx.evaluation.bootstrap import Statistic, interval, resample
from demdx.evaluation.estimates import Estimator, Row
from demdx.evaluation.measures import at_threshold
from demdx.evaluation.questions import GIVEN_DEMENTIA, Family
from demdx.selection.cohorts import PERSON
from demdx.tables.task import DIAGNOSIS

CALL_COLUMNS = ["label", "metric", "value", "low", "high", "n", "labels", "note"]
METRICS = ("accuracy", "f1", "sensitivity", "specificity", "mcc")
STAGE, CAUSE, BOTH = "NC, MCI or dementia", "AD or other dementia", "All four together"
OTHER = "nADD"
CLASSES = {STAGE: DIAGNOSIS.stages, CAUSE: ("AD", OTHER), BOTH: ("NC", "MCI", "AD", OTHER)}


def call_rows(people: pd.DataFrame, estimator: Estimator) -> Iterator[Row]:
    """People at a stage that the model has no label for are left out."""
    known = [stage for stage in DIAGNOSIS.stages if people[f"p_{stage}"].notna().any()]
    people = people[people["stage"].isin(known)]
    truths, calls = _truths(people), _calls(people, "p_")
    for name in CLASSES:
        yield from _score(name, truths[name], [calls[name]], estimator)


def reader_call_rows(
    ratings: pd.DataFrame, scored: pd.DataFrame, estimator: Estimator
) -> Iterator[Row]:
    """Score each reader, and the model on that reader's cases, and average over the readers."""
    for panel, rated in ratings.groupby("panel"):
        cases = scored.merge(rated[PERSON].drop_duplicates()).set_index(PERSON)
        if cases.empty:  # The model held out none of this panel's people.
            continue
        truths, model = _truths(cases), _calls(cases, "p_")
        readers = [
            _calls(own.set_index(PERSON).reindex(cases.index), "rated_")
            for _, own in rated.dropna(subset="cohort").groupby("reader")
        ]
        for name in CLASSES:
            pairs = [(own[name], model[name]) for own in readers]
            shared = [(a.where(b.notna()), b.where(a.notna())) for a, b in pairs]
            for rater, calls in zip(("readers", "model"), zip(*shared, strict=True), strict=False):
                rows = _score(name, truths[name], calls, estimator)
                yield from ({"panel": panel, "rater": rater} | row for row in rows)


def subtype_rows(people: pd.DataFrame, estimator: Estimator) -> list[Row]:
    """Score P(AD) given dementia, in people with AD and in those with each other cause instead."""
    columns, ad = {name: people[name] for name in ("label_DE", "p_DE")}, people["label_AD"]
    causes = tuple(c for c in DIAGNOSIS.causes if ((ad == 0) & (people[f"label_{c}"] == 1)).any())
    for cause in causes:
        columns[f"label_{cause}"] = ad.where((ad == 1) | (people[f"label_{cause}"] == 1))
        columns[f"p_{cause}"] = people["p_AD"]
    families = [Family("subtypes", causes, GIVEN_DEMENTIA)]
    return replace(estimator, families=families, only=()).score(pd.DataFrame(columns))


def _truths(people: pd.DataFrame) -> pd.DataFrame:
    cause = people["label_AD"].map({1: "AD", 0: OTHER})
    return _together(people["stage"], cause.where(people["stage"] == "DE"))


def _calls(table: pd.DataFrame, prefix: str) -> pd.DataFrame:
    """Name the likeliest stage, and AD where that is likelier than not, given dementia."""
    chances = table.rename(columns=lambda name: name.removeprefix(prefix))
    chances = chances.reindex(columns=[*DIAGNOSIS.stages, "AD"]).astype(float)
    stages, ad = chances[list(DIAGNOSIS.stages)], chances["AD"]
    stage = stages.fillna(-1).idxmax(axis=1).where(stages.notna().sum(axis=1) > 1)
    cause = (2 * ad >= chances["DE"].fillna(1)).map({True: "AD", False: OTHER})
    return _together(stage, cause.where(ad.notna()))


def _together(stage: "pd.Series[Any]", cause: "pd.Series[Any]") -> pd.DataFrame:
    stage, cause = stage.astype("str"), cause.astype("str")
    return pd.DataFrame({STAGE: stage, CAUSE: cause, BOTH: stage.mask(stage == "DE", cause)})


def _score(
    name: str, truth: "pd.Series[str]", raters: Sequence["pd.Series[str]"], estimator: Estimator
) -> Iterator[Row]:
    """Average over `raters`, among the classes that have enough people."""
    if not (raters := [calls for calls in raters if (calls.notna() & truth.notna()).any()]):
        return
    sizes = truth[pd.concat(raters, axis=1).notna().any(axis=1)].value_counts()
    classes = [one for one in CLASSES[name] if sizes.get(one, 0) >= estimator.minimum]
    if len(classes) < 2:
        yield {"label": name, "note": f"fewer than two classes have {estimator.minimum} people"}
        return
    statistics = [_statistic(truth, calls, classes) for calls in raters]
    each = resample(statistics, len(truth), estimator.seed)
    for metric in METRICS:
        figures = interval(pd.DataFrame(np.array([one[metric] for one in each])).mean().to_numpy())
        cells = name, metric, *figures, sizes[classes].sum(), ", ".join(classes), None
        yield dict(zip(CALL_COLUMNS, cells, strict=True))


def _statistic(truth: "pd.Series[str]", calls: "pd.Series[str]", classes: list[str]) -> Statistic:
    """Accuracy over all classes, and the mean of each other metric for one against the rest."""
    counted = (truth.isin(classes) & calls.notna()).to_numpy()
    has, called = (np.array([side == one for one in classes]) for side in (truth, calls))
    cells = np.array([has & called, ~has & called, has & ~called, ~has & ~called]) & counted

    def statistic(weights: Floats) -> dict[str, Floats]:
        counts = cells @ weights
        each = at_threshold(*counts)
        never_named = np.isnan(each["mcc"]) & np.isfinite(each["balanced_accuracy"])
        each["mcc"][never_named] = 0
        means = {metric: each[metric].mean(axis=0) for metric in METRICS}
        return means | {"accuracy": counts[0].sum(axis=0) / (counted @ weights)}

    return statistic
