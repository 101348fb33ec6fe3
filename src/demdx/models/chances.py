"""A model's probabilities in the form that clinicians ask for: the stage, and then the cause."""

import pandas as pd

from demdx.tables.task import Task


def given_last_stage(chances: pd.DataFrame, task: Task) -> pd.DataFrame:
    """Turn each "dementia with this cause" into the cause's probability given dementia."""
    causes, last = chances.columns.intersection(list(task.causes)), task.stages[-1]
    if last not in chances:
        return chances
    given = chances[causes].div(chances[last].clip(lower=1e-30), axis=0).clip(upper=1)
    return pd.concat([chances.drop(columns=causes), given], axis=1)[chances.columns]
