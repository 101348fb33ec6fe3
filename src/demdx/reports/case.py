"""One person before one model: the answer, its reasons, and how far to trust it."""

import base64
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from demdx.explain.shapley import Explanation, explain
from demdx.models.adaptation import bare
from demdx.models.chances import given_last_stage, verdicts
from demdx.models.folder import ModelFolder
from demdx.models.interface import People, SavedModel
from demdx.models.manifest import Manifest
from demdx.mri.files import ScanFiles

ORDERS = 16


@dataclass(frozen=True)
class Case:
    """What a method's own `panel` is given too."""

    folder: ModelFolder
    person: People  # One row.
    measurements: "pd.Series[float]" = field(default_factory=lambda: pd.Series(dtype=float))
    live: bool = False
    fields: Mapping[str, str] = field(default_factory=dict)  # The controls named `panel.<key>`.

    @property
    def manifest(self) -> Manifest:
        return self.folder.manifest

    @property
    def model(self) -> SavedModel:
        """The method's own object, without any recalibration."""
        return bare(self.folder.model)

    @cached_property
    def answer(self) -> "pd.Series[float]":
        """What `predict` gives, native scores included."""
        return self.folder.model.predict(self.person).iloc[0]

    @cached_property
    def chances(self) -> "pd.Series[float]":
        """The probability of each stage, and of each cause given dementia."""
        labels = self.manifest.labels
        given = given_last_stage(self.answer[labels].to_numpy(float), labels, self.manifest.task)
        return pd.Series(given, labels)

    @property
    def stage(self) -> str | None:
        """The likeliest stage, unless there is too little to go on."""
        return self._verdict.get("stage")

    @property
    def cause(self) -> str | None:
        """The likeliest cause, if dementia is the likeliest stage."""
        return self._verdict.get("cause")

    @cached_property
    def labels(self) -> list[str]:
        """Those to show: the stages, and if dementia is likeliest its causes, highest first."""
        task, known = self.manifest.task, self.chances.dropna()
        causes = known.filter(task.causes).sort_values(ascending=False).index if self.cause else []
        return [*known.filter(task.stages).index, *causes] if self.stage else []

    @property
    def possible(self) -> list[str]:
        """The labels that cannot be ruled out."""
        return [label for label in self.manifest.labels if self._verdict[f"possible_{label}"]]

    @cached_property
    def values(self) -> dict[str, float]:
        """The inputs that the person has and the model reads."""
        pairs = zip(self.manifest.inputs, self.person.table.to_numpy(float)[0], strict=True)
        return {one.name: float(value) for one, value in pairs if one.used and not np.isnan(value)}

    @cached_property
    def explanation(self) -> Explanation:
        used = np.array([*(one.used for one in self.manifest.inputs), True])
        return explain(self.folder.model, self.person.showing(used), ORDERS, 0, conditional=True)

    @cached_property
    def _verdict(self) -> dict[Any, Any]:
        chances = self.answer[self.manifest.labels].to_frame().T
        return verdicts(self.person, chances, self.manifest).iloc[0].dropna().to_dict()


@dataclass(frozen=True)
class Subject:
    """The person whom a page is about."""

    given: "pd.Series[Any]"  # Their row of the table, without its gaps.
    problems: list[str]
    scans: list[ScanFiles]
    cases: dict[str, Case]  # By the model's name.

    @property
    def name(self) -> str:
        return str(self.given.get("participant_id", ""))

    @property
    def when(self) -> str:
        return visit_name(self.given.get("visit_date"), self.given.get("day"))

    def pictures(self) -> list[tuple[str, str]]:
        """Return each scan's sequence, and its picture as an address."""
        encoded = (base64.b64encode(scan.picture.read_bytes()).decode() for scan in self.scans)
        return [
            (scan.sequence, f"data:image/png;base64,{text}")
            for scan, text in zip(self.scans, encoded, strict=True)
        ]


def visit_name(date: Any, day: Any) -> str:
    return f"{date:%Y-%m-%d}" if pd.notna(date) else f"day {day:g}" if pd.notna(day) else ""
