"""From a model's probabilities to what is said of a person: the stage, and then the cause."""

import math

import numpy as np
import pandas as pd

from demdx.arrays import Floats, Marks
from demdx.models.interface import People
from demdx.models.manifest import Manifest
from demdx.tables.task import Task

OTHER_STAGE = "other"  # Any stage that the model has no label for.
FEWEST_INPUTS = 3
WEAKEST = 0.25  # Of the strength of the model's most telling input.


def given_last_stage(chances: Floats, labels: list[str], task: Task) -> Floats:
    """Along the last axis, turn "dementia with this cause" into the cause given dementia."""
    if task.stages[-1] not in labels:
        return chances
    last = chances[..., [labels.index(task.stages[-1])]].clip(min=1e-30)
    return np.where(np.isin(labels, task.causes), (chances / last).clip(max=1), chances)


def likeliest(chances: pd.DataFrame, task: Task) -> pd.DataFrame:
    """Name each person's `stage`, and at the last stage their `cause`. Null if unscored."""
    stages, causes = chances.filter(task.stages), chances.filter(task.causes)
    if len(stages.columns) < len(task.stages):
        stages = stages.assign(**{OTHER_STAGE: 1 - stages.sum(axis=1, skipna=False)})
    stage = _highest(stages)
    return pd.DataFrame({"stage": stage, "cause": _highest(causes).where(stage == task.stages[-1])})


def fewest_inputs(manifest: Manifest) -> int:
    return min(FEWEST_INPUTS, math.ceil(sum(one.used for one in manifest.inputs) / 2))


def has_enough(people: People, manifest: Manifest) -> Marks:
    """Mark those with a scan, or with a few inputs of which one says much about the stage."""
    present = people.present()
    used = np.array([one.used for one in manifest.inputs], bool)
    strength = np.array([one.strength for one in manifest.inputs])[used]
    known, telling = present[:, :-1][:, used], strength >= WEAKEST * strength.max(initial=0)
    several = known.sum(axis=1) >= fewest_inputs(manifest)
    return np.asarray(present[:, -1] | (several & known[:, telling].any(axis=1)))


def verdicts(people: People, chances: pd.DataFrame, manifest: Manifest) -> pd.DataFrame:
    """Return `stage`, `cause` and each `possible_<label>`: whether it cannot be ruled out.

    With too little to go on, the first two are null and nothing is ruled out.
    """
    named = likeliest(chances, manifest.task)
    named.loc[~has_enough(people, manifest)] = None
    limits = {label: manifest.conformal_limits.get(label, 0) for label in manifest.labels}
    possible = {
        f"possible_{label}": ~(chances[label] < limit) | named["stage"].isna()
        for label, limit in limits.items()
    }
    return named.assign(**possible)


def _highest(chances: pd.DataFrame) -> "pd.Series[str]":
    """Name each row's highest column, if it has any number."""
    values = np.column_stack([np.full(len(chances), -1), chances.fillna(-1).to_numpy(float)])
    names = np.array([None, *chances.columns], object)
    return pd.Series(names[values.argmax(axis=1)], chances.index, dtype="str")
