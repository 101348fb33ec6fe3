"""Recalibration: a slope and offsets on the log scale, for the stages and for each cause."""

from collections.abc import Sequence
from typing import Self

import numpy as np
import pandas as pd
from pydantic import BaseModel
from scipy.special import softmax

from demdx.arrays import Floats, Marks
from demdx.models.interface import People
from demdx.tables.task import Task

STAGES = "stages"
LEAST = 1e-6  # Probabilities are kept this far from 0.
OFFSET_SPREAD = 2.0  # The prior's standard deviation. That of the slope's logarithm is 1.


class Scaling(BaseModel, frozen=True):
    slope: float
    offsets: list[float]

    @classmethod
    def fit(cls, logs: Floats, allowed: Marks) -> Self:
        """Make each person's `allowed` classes likely, with a prior that favours no change."""
        from scipy.optimize import minimize  # Slow to import, and predicting does without it.

        told = (allowed & np.isfinite(logs)).any(axis=1) & ~np.isnan(logs).any(axis=1)
        logs, allowed = logs[told], allowed[told]
        precision = np.array([1.0] + [OFFSET_SPREAD**-2] * logs.shape[1])

        def loss(given: Floats) -> tuple[float, Floats]:
            slope = np.exp(given[0])
            chances = softmax(slope * logs + given[1:], axis=1)
            right = (chances * allowed).sum(axis=1, keepdims=True).clip(min=1e-300)
            errors = chances - chances * allowed / right
            gradient = [slope * (errors * np.nan_to_num(logs, neginf=0)).sum(), *errors.sum(axis=0)]
            return precision @ given**2 / 2 - np.log(right).sum(), gradient + precision * given

        best = minimize(loss, np.zeros(len(precision)), jac=True, method="BFGS").x
        return cls(slope=np.exp(best[0]), offsets=best[1:].tolist())

    def apply(self, logs: Floats) -> Floats:
        return np.asarray(softmax(self.slope * logs + self.offsets, axis=1))


class Calibration(BaseModel, frozen=True):
    """Turns what `Model.predict` gives, however timid or bold, into coherent probabilities."""

    task: Task
    scalings: dict[str, Scaling]  # For STAGES together, and for each cause given dementia.
    added: list[str] = []  # Stages that the model lacks, and is given.

    @classmethod
    def fit(cls, chances: pd.DataFrame, people: People, added: Sequence[str] = ()) -> Self:
        """`chances` are for `people`. On its own training people, a model seems too timid."""
        task, labels = people.task, people.labels
        chances = _with_stages(chances, task, added)
        known = [stage for stage in task.stages if stage in chances]
        stages = labels[list(task.stages)]
        could = (stages == 1).where((stages == 1).any(axis=1), stages.isna(), axis=0).astype(bool)
        allowed = {STAGES: np.column_stack([could[known], could.drop(columns=known).any(axis=1)])}
        for cause in task.causes:
            truth = labels[cause].where(labels[task.stages[-1]] == 1)
            allowed[cause] = np.column_stack([truth == 1, truth == 0])
        scalings = {name: Scaling.fit(logs, allowed[name]) for name, logs in _logs(chances, task)}
        return cls(task=task, scalings=scalings, added=list(added))

    def apply(self, chances: pd.DataFrame) -> pd.DataFrame:
        """Columns that are not labels pass through."""
        chances = _with_stages(chances, self.task, self.added)
        scaled = {name: self.scalings[name].apply(logs) for name, logs in _logs(chances, self.task)}
        known = [stage for stage in self.task.stages if stage in chances]
        stages = dict(zip(known, scaled.pop(STAGES).T, strict=False))
        causes = {name: both[:, 0] * stages[self.task.stages[-1]] for name, both in scaled.items()}
        return chances.assign(**stages, **causes)


def _with_stages(chances: pd.DataFrame, task: Task, added: Sequence[str]) -> pd.DataFrame:
    """A new stage has its share of what the others leave, and is likeliest where they are level."""
    if not added:
        return chances
    known = chances.filter(task.stages).to_numpy(float)
    left = (1 - known.sum(axis=1)).clip(min=0) / (len(task.stages) - known.shape[1])
    between = np.sqrt(known.clip(min=LEAST).prod(axis=1)) if known.shape[1] > 1 else 0
    return chances.assign(**dict.fromkeys(added, left + between))


def _logs(chances: pd.DataFrame, task: Task) -> list[tuple[str, Floats]]:
    """The stages end with what the known ones leave over, and each cause with its absence."""
    stages = chances[[stage for stage in task.stages if stage in chances]].to_numpy(float)
    rest = 1 - stages.sum(axis=1) if stages.shape[1] < len(task.stages) else np.zeros(len(stages))
    rest = np.where(rest > LEAST, np.log(rest.clip(min=LEAST)), -np.inf)
    logs = [(STAGES, np.column_stack([np.log(stages.clip(min=LEAST)), rest]))]
    for cause in (cause for cause in task.causes if cause in chances):
        given = chances[cause].to_numpy(float) / stages[:, -1].clip(min=1e-30)
        logs.append((cause, np.log(np.column_stack([given, 1 - given]).clip(LEAST, 1))))
    return logs
