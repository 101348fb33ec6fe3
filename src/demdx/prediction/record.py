"""A model's record on people whom it was not trained on: how often it was right, and among whom."""

from collections.abc import Iterator
from itertools import pairwise
from typing import Literal

import numpy as np
import pandas as pd

from demdx.evaluation.conformal import conformal_limit
from demdx.evaluation.estimates import Estimator
from demdx.evaluation.questions import GIVEN_DEMENTIA
from demdx.models.chances import given_last_stage
from demdx.models.manifest import COVERAGE, Band, Population
from demdx.prediction.describing import rounded_share
from demdx.tables.task import Task

BAND_EDGES = (0, 0.5, 0.7, 0.9, 0.97, 1)


def conformal_limits(scored: pd.DataFrame, task: Task, minimum: int) -> dict[str, float]:
    """`scored` has validation people's `p_*` and `label_*`."""
    limits = {}
    for label in task.labels:
        chances = scored.loc[scored[f"label_{label}"] == 1, f"p_{label}"].dropna().to_numpy(float)
        if len(chances) >= minimum and (limit := conformal_limit(chances, COVERAGE)) is not None:
            limits[label] = limit
    return limits


def describe_population(
    name: str, scored: pd.DataFrame, task: Task, estimator: Estimator
) -> Population:
    minimum, ages = estimator.minimum, scored["NACCAGE"].dropna()
    rows = {(row["label"], row["metric"]): row for row in estimator.score(scored)}
    areas = {
        label: rows.get((label, "auroc" + GIVEN_DEMENTIA * (label in task.causes)))
        for label in task.labels
    }
    counts = {stage: int((scored[f"label_{stage}"] == 1).sum()) for stage in task.stages}
    return Population(
        name=name,
        cohorts=sorted(scored["cohort"].unique()),
        people=len(scored),
        median_age=round(ages.median()) if len(ages) >= minimum else None,
        stages={stage: rounded_share(n, len(scored), minimum) for stage, n in counts.items() if n},
        auroc={
            label: (round(row["value"], 3), round(row["low"], 3), round(row["high"], 3))
            for label, row in areas.items()
            if row and not row["note"] and min(row["positives"], row["negatives"]) >= minimum
        },
        bands=list(_bands(scored, task, minimum)),
    )


def _bands(scored: pd.DataFrame, task: Task, minimum: int) -> Iterator[Band]:
    """A cause is asked of those for whom dementia was likeliest, as the case page does."""
    chances, truth = (
        scored[[start + label for label in task.labels]].set_axis(task.labels, axis=1)
        for start in ("p_", "label_")
    )
    chances = given_last_stage(chances.dropna(axis=1, how="all").dropna(), task)
    stages, causes = (chances.filter(labels) for labels in (task.stages, task.causes))
    if stages.empty:
        return
    asked: dict[Literal["stage", "cause"], pd.DataFrame] = {
        "stage": stages,
        "cause": causes[stages.idxmax(axis=1) == task.stages[-1]],
    }
    for question, among in asked.items():
        if among.empty:
            continue
        likeliest, confidence = among.to_numpy().argmax(axis=1), among.to_numpy().max(axis=1)
        right = truth.loc[among.index, among.columns].to_numpy()[np.arange(len(among)), likeliest]
        band = np.digitize(confidence, BAND_EDGES[1:-1])
        for number, (low, high) in enumerate(pairwise(BAND_EDGES)):
            if len(inside := right[(band == number) & ~np.isnan(right)]) >= minimum:
                share = round(float(inside.mean()), 2)
                yield Band(question=question, low=low, high=high, people=len(inside), right=share)
