"""The diagnoses that get an index. Each person has one at most."""

import numpy as np
import pandas as pd

from demdx.arrays import Marks
from demdx.errors import InputError
from demdx.models.dsi.curves import MINIMUM
from demdx.models.dsi.settings import DsiSettings
from demdx.models.interface import People
from demdx.tables.task import LABEL_NAMES

OTHER, REST = "OTHER", "REST"
TITLES = LABEL_NAMES | {
    OTHER: "Dementia of another or unknown cause",
    REST: "None of the recorded stages",
}


def choose_diagnoses(train: People, settings: DsiSettings) -> list[str]:
    """Take those that enough people have. Dementia stays whole only if no cause has an index."""
    task, counts = train.task, train.primary.value_counts()
    causes = [c for c in dict.fromkeys(settings.causes) if counts.get(c, 0) >= MINIMUM]
    names = [*task.stages[:-1], REST, *([*causes, OTHER] if causes else task.stages[-1:])]
    sizes = members_of(train, names).sum(axis=1)
    chosen = [
        name
        for name, size in zip(names, sizes, strict=True)
        if size >= MINIMUM and name not in settings.without
    ]
    if len(chosen) < 2:
        raise InputError(
            f"`dsi` needs two diagnoses with {MINIMUM} training people each, and has {len(chosen)}."
            " Add people, use more folds, or take `dsi` out of `models`."
        )
    return chosen


def members_of(people: People, diagnoses: list[str]) -> Marks:
    """Return diagnoses x people. Those with several causes count for the primary one."""
    stages, primary = people.labels[list(people.task.stages)], people.primary
    recorded = stages.dropna(axis=1, how="all")
    members: dict[str, pd.Series[bool]] = {
        **{stage: stages[stage] == 1 for stage in people.task.stages},
        **{cause: primary == cause for cause in people.task.causes},
        OTHER: (stages.iloc[:, -1] == 1) & ~primary.isin(diagnoses),
        REST: (recorded == 0).all(axis=1) & recorded.notna().any(axis=1),
    }
    return np.array([members[name] for name in diagnoses], bool)
