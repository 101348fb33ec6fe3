"""One person before one model: the answer, its reasons, and how far to trust it."""

import base64
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from demdx.explain.shapley import Explanation, explain
from demdx.models.adaptation import bare
from demdx.models.chances import given_last_stage, verdicts
from demdx.models.folder import ModelFolder
from demdx.models.interface import Incremental, People, SavedModel
from demdx.models.manifest import Manifest
from demdx.mri.files import ScanFiles

# Predictions spent on one person's Shapley values, by a model with a fast route and without.
FAST_STEPS, STEPS = 8192, 2048
FEWEST_ORDERS, MOST_ORDERS = 8, 128


@dataclass(frozen=True)
class Case:
    """What a method's own `panel` is given too."""

    folder: ModelFolder
    person: People  # One row.
    measurements: "pd.Series[float]" = field(default_factory=lambda: pd.Series(dtype=float))
    live: bool = False
    fields: Mapping[str, str] = field(default_factory=dict)  # The controls named `panel.<key>`.
    converted: Collection[str] = ()  # Scores that come from a newer test, by the crosswalk.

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
        given = given_last_stage(np.array(self.answer[labels], float), labels, self.manifest.task)
        return pd.Series(given, labels)

    @property
    def stage(self) -> str | None:
        """The likeliest stage, unless there is too little to go on."""
        return self._verdict.get("stage")

    @property
    def cause(self) -> str | None:
        """The likeliest cause, if dementia is the likeliest stage."""
        return self._verdict.get("cause")

    @property
    def cause_is_assumed(self) -> bool:
        """Whether about all its training people with dementia had it, as in a study of AD."""
        return self.manifest.prevalence.get(str(self.cause), 0) >= 1

    @cached_property
    def labels(self) -> list[str]:
        """Those that the answer is about: the stages, and the causes if dementia is likeliest."""
        stages = list(self.chances.filter(self.manifest.task.stages).dropna().index)
        return stages + (self.causes if self.cause else []) if self.stage else []

    @cached_property
    def causes(self) -> list[str]:
        """The likeliest comes first."""
        chances = self.chances.filter(self.manifest.task.causes).dropna()
        return list(chances.sort_values(ascending=False, kind="stable").index)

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
        model, person = self.folder.model, self.person.showing(used)
        steps = FAST_STEPS if isinstance(model, Incremental) else STEPS
        pairs = steps // (len(self.values) + 2) // 2  # An order, and its reverse.
        orders = min(max(2 * pairs, FEWEST_ORDERS), MOST_ORDERS)
        shares = self.manifest.prevalence
        return explain(model, person, orders, 0, conditional=True, steady=True, prevalence=shares)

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
