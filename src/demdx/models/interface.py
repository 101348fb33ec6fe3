"""What every method is given, and what it offers."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Protocol, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from demdx.devices import Device
from demdx.tables.dictionary import Variable
from demdx.tables.task import Task


@dataclass(frozen=True)
class People:
    """Inputs and labels, without identifiers. Scans are paths, to be read when they are needed."""

    task: Task
    variables: list[Variable]
    table: pd.DataFrame  # A column for each variable; NaN is missing.
    labels: pd.DataFrame  # A column for each of the task's labels: 1, 0 or NaN.
    embeddings: list[list[Path]]

    def __len__(self) -> int:
        return len(self.embeddings)

    def take(self, chosen: NDArray[np.bool_]) -> "People":
        return replace(
            self,
            table=self.table[chosen],
            labels=self.labels[chosen],
            embeddings=[self.embeddings[row] for row in np.flatnonzero(chosen)],
        )

    def covered_labels(self) -> list[str]:
        """The labels that a model trained on these people can say anything about."""
        return [label for label in self.task.labels if self.labels[label].notna().any()]

    def possible_stages(self) -> list[str]:
        """The stages that are recorded, and the others too if somebody must be at one of them."""
        stages = self.labels[list(self.task.stages)]
        known = stages.notna().any()
        unexplained = (stages.loc[:, known] == 0).all(axis=1).any()
        return [stage for stage in self.task.stages if known[stage] or unexplained]


@dataclass(frozen=True)
class FitOptions:
    name: str  # For progress messages.
    seed: int
    device: Device
    settings: dict[str, Any]  # The section of the study's settings that is named after the method.


class Model(Protocol):
    @classmethod
    def fit(cls, train: People, validation: People, options: FitOptions) -> Self:
        """Learn everything, scaling included, from these people alone."""

    def predict(self, people: People) -> pd.DataFrame:
        """Return the probability of each label that the model covers, in a column of its name."""


class SavedModel(Model, Protocol):
    def save(self, folder: Path) -> None: ...

    @classmethod
    def load(cls, folder: Path) -> Self: ...
