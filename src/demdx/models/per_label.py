"""Turning a two-class estimator into a method: one for each stage, and one for each cause."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from demdx.arrays import Marks
from demdx.models.interface import People
from demdx.tables.task import Task


def examples(people: People, label: str) -> Marks:
    """Mark those to learn a label from: for a cause, people with dementia if there are any."""
    known = people.labels[label].notna().to_numpy()
    affected = known & (people.labels[people.task.stages[-1]] == 1).to_numpy()
    return np.asarray(affected if label in people.task.causes and affected.any() else known)


def make_coherent(chances: pd.DataFrame, task: Task, possible: Sequence[str]) -> pd.DataFrame:
    """Make the stages sum to 1, and turn each cause given dementia into dementia with the cause."""
    stages = chances.columns.intersection(list(task.stages))
    total = chances[stages].sum(axis=1)
    # Where a stage has no label, the others may leave room for it.
    total = total if len(stages) == len(possible) else total.clip(lower=1)
    chances[stages] = chances[stages].div(total, axis=0)
    for cause in chances.columns.intersection(list(task.causes)):
        chances[cause] *= chances[task.stages[-1]]
    return chances
