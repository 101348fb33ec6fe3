"""What every method is given, and what it offers."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Protocol, Self, runtime_checkable

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from demdx.arrays import Floats, Marks, Singles
from demdx.devices import Device
from demdx.mri.files import ScanFiles
from demdx.selection.inputs import MRI
from demdx.tables.dictionary import Variable
from demdx.tables.task import Task


@dataclass(frozen=True)
class People:
    """Inputs and labels, without identifiers. Scans are files, to be read when they are needed."""

    task: Task
    variables: list[Variable]
    table: pd.DataFrame  # A column for each variable; NaN is missing.
    labels: pd.DataFrame  # A column for each of the task's labels: 1, 0 or NaN.
    scans: list[list[ScanFiles]]
    # Only for learning from: `primary_diagnosis`, and the columns that the settings ask for.
    record: pd.DataFrame | None = None

    def __len__(self) -> int:
        return len(self.scans)

    @property
    def primary(self) -> "pd.Series[str]":
        """One label each: the stage, or at the last stage the main cause; null if unknown."""
        task = self.task
        names = [*task.stages[:-1], *task.causes] if task.causes else list(task.stages)
        has = self.labels[names].to_numpy() == 1
        only = pd.Series(np.array(names)[has.argmax(axis=1)], self.labels.index, dtype="str")
        only = only.where(has.sum(axis=1) == 1)
        if self.record is None or not task.causes:
            return only
        return only.mask(only.isna().to_numpy(), self.record["primary_diagnosis"].to_numpy())

    @property
    def inputs(self) -> list[Variable]:
        """What can be hidden from a model: each variable, and last a person's scans as one."""
        return [*self.variables, MRI]

    def present(self) -> Marks:
        """Return people x `inputs`: what each person has."""
        scanned = np.array([bool(scans) for scans in self.scans], bool)
        return np.column_stack([self.table.notna().to_numpy(bool), scanned])

    def showing(self, shown: Marks) -> "People":
        """Make missing whatever `shown`, of people x `inputs` or of `inputs` alone, leaves out."""
        shown = np.broadcast_to(shown, (len(self), len(self.inputs)))
        values = np.where(shown[:, :-1], self.table.to_numpy(float), np.nan)
        scans = zip(self.scans, shown[:, -1].tolist(), strict=True)
        return replace(
            self,
            table=pd.DataFrame(values, self.table.index, self.table.columns, copy=False),
            scans=[own if keep else [] for own, keep in scans],
        )

    def blank(self) -> "People":
        """Return one person, who has no inputs."""
        return self.take(np.zeros(1, np.intp)).showing(np.zeros(len(self.inputs), bool))

    def take(self, chosen: Marks | NDArray[np.intp]) -> "People":
        rows = np.arange(len(self))[chosen]
        return replace(
            self,
            table=self.table.iloc[rows],
            labels=self.labels.iloc[rows],
            scans=[self.scans[row] for row in rows.tolist()],
            record=None if self.record is None else self.record.iloc[rows],
        )

    def scanned(self) -> "People":
        return self.take(self.present()[:, -1])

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
    method: str = ""  # Its key in `METHODS`.
    work: Path | None = None  # A folder that outlasts an interrupted fit, and no finished one.
    parts: Sequence[Path] = ()  # The folders of the fits that this one builds on.


class Model(Protocol):
    @classmethod
    def fit(cls, train: People, validation: People, options: FitOptions) -> Self:
        """Learn everything, scaling included, from these people alone."""

    def predict(self, people: People) -> pd.DataFrame:
        """Return the probability of each label that the model covers, in a column of its name.

        A person whom it cannot score has NaN. Columns named `score_*` hold its native scores.
        """


class SavedModel(Model, Protocol):
    def save(self, folder: Path) -> None: ...

    @classmethod
    def load(cls, folder: Path) -> Self: ...


class Tunable(SavedModel, Protocol):
    def finetune(self, train: People, validation: People, options: FitOptions) -> Self:
        """Return a copy of the model that has gone on learning from these people."""


@runtime_checkable
class Refitting(Protocol):
    """A model that learns from the validation people too, once they have been scored."""

    def refit(self, train: People, validation: People, options: FitOptions) -> Self: ...


Orders = NDArray[np.intp]  # orders x steps: places in `People.inputs`, in the order of showing.


@runtime_checkable
class Incremental(Protocol):
    """A model with a faster route to Shapley values than `predict` with inputs hidden."""

    def predict_along(self, people: People, orders: Sequence[Orders]) -> Iterator[Floats]:
        """For each person, yield orders x (steps + 1) x labels: `predict` as inputs are shown."""


@runtime_checkable
class Representing(Protocol):
    """A model that sums each person up in a vector before it predicts."""

    def represent(self, people: People) -> Singles: ...
