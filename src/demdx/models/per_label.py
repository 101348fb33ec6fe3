"""Turning a two-class estimator into a method: one for each stage, and one for each cause."""

import numpy as np

from demdx.arrays import Floats, Marks
from demdx.models.interface import People
from demdx.tables.task import Task


def examples(people: People, label: str) -> Marks:
    """Mark those to learn a label from: for a cause, people with dementia if there are any."""
    known = people.labels[label].notna().to_numpy()
    affected = known & (people.labels[people.task.stages[-1]] == 1).to_numpy()
    return np.asarray(affected if label in people.task.causes and affected.any() else known)


def make_coherent(chances: Floats, labels: list[str], task: Task, possible: list[str]) -> Floats:
    """Make the stages sum to 1, and turn each cause given dementia into dementia with the cause.

    `labels` name the last axis.
    """
    stages, causes = (np.array([n in own for n in labels]) for own in (task.stages, task.causes))
    total = chances[..., stages].sum(axis=-1, keepdims=True)
    # Where a stage has no label, the others may leave room for it.
    total = total if stages.sum() == len(possible) else total.clip(min=1)
    chances[..., stages] /= total
    if causes.any():
        chances[..., causes] *= chances[..., [labels.index(task.stages[-1])]]
    return chances
