"""What every method is given, and what it offers."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Protocol, Self, runtime_checkable

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from demdx.devices import Device
from demdx.selection.inputs import MRI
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

    @property
    def inputs(self) -> list[Variable]:
        """What can be hidden from a model: each variable, and last a person's scans as one."""
        return [*self.variables, MRI]

    def present(self) -> NDArray[np.bool_]:
        """Return people x `inputs`: what each person has."""
        scanned = np.array([bool(paths) for paths in self.embeddings], bool)
        return np.column_stack([self.table.notna().to_numpy(bool), scanned])

    def showing(self, shown: NDArray[np.bool_]) -> "People":
        """Make missing whatever `shown`, of people x `inputs` or of `inputs` alone, leaves out."""
        shown = np.broadcast_to(shown, (len(self), len(self.inputs)))
        values = np.where(shown[:, :-1], self.table.to_numpy(float), np.nan)
        scans = zip(self.embeddings, shown[:, -1].tolist(), strict=True)
        return replace(
            self,
            table=pd.DataFrame(values, self.table.index, self.table.columns, copy=False),
            embeddings=[paths if keep else [] for paths, keep in scans],
        )

    def take(self, chosen: NDArray[np.bool_] | NDArray[np.intp]) -> "People":
        rows = np.arange(len(self))[chosen]
        return replace(
            self,
            table=self.table.iloc[rows],
            labels=self.labels.iloc[rows],
            embeddings=[self.embeddings[row] for row in rows.tolist()],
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


Orders = NDArray[np.intp]  # orders x steps: places in `People.inputs`, in the order of showing.


@runtime_checkable
class Incremental(Protocol):
    """A model with a faster route to Shapley values than `predict` with inputs hidden."""

    def predict_along(
        self, people: People, orders: Sequence[Orders]
    ) -> Iterator[NDArray[np.float64]]:
        """For each person, yield orders x (steps + 1) x labels: `predict` as inputs are shown."""


@runtime_checkable
class Representing(Protocol):
    """A model that sums each person up in a vector before it predicts."""

    def represent(self, people: People) -> NDArray[np.float32]: ...
