"""A model's record on people whom it was not trained on: how often it was right, and among whom."""

from collections.abc import Iterator
from itertools import pairwise

import numpy as np
import pandas as pd

from demdx.evaluation.conformal import conformal_limit
from demdx.evaluation.estimates import Estimator
from demdx.evaluation.questions import GIVEN_DEMENTIA
from demdx.models.chances import given_last_stage, likeliest
from demdx.models.manifest import COVERAGE, Band, Population
from demdx.prediction.describing import rounded_count, rounded_share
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
    whole = max(len(scored), sum(rounded_count(n, minimum) for n in counts.values()))
    return Population(
        name=name,
        cohorts=sorted(scored["cohort"].unique()),
        people=len(scored),
        median_age=round(ages.median()) if len(ages) >= minimum else None,
        stages={stage: rounded_share(n, whole, minimum) for stage, n in counts.items() if n},
        auroc={
            label: (round(row["value"], 3), round(row["low"], 3), round(row["high"], 3))
            for label, row in areas.items()
            if row and not row["note"] and min(row["positives"], row["negatives"]) >= minimum
        },
        bands=list(_bands(scored, task, minimum)),
    )


def _bands(scored: pd.DataFrame, task: Task, minimum: int) -> Iterator[Band]:
    """A cause is named if dementia is likeliest, and is given dementia, so is judged given it."""
    labels = [label for label in task.labels if scored[f"p_{label}"].notna().any()]
    chances, truth = (
        scored[[start + label for label in labels]].to_numpy(float) for start in ("p_", "label_")
    )
    named = likeliest(pd.DataFrame(chances, columns=labels), task)
    chances = given_last_stage(chances, labels, task)
    named["cause"] = named["cause"].where(scored[f"label_{task.stages[-1]}"].to_numpy() == 1)
    for question in ("stage", "cause"):
        said = named[[question]].to_numpy(object) == np.array(labels, object)
        band, right = np.digitize(chances[said], BAND_EDGES[1:-1]), truth[said]
        for number, (low, high) in enumerate(pairwise(BAND_EDGES)):
            if len(inside := right[(band == number) & ~np.isnan(right)]) >= minimum:
                share = round(float(inside.mean()), 2)
                yield Band(question=question, low=low, high=high, people=len(inside), right=share)
