"""What is asked of a table of people with `label_*`, `p_*` and perhaps `threshold_*` columns."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from demdx.arrays import Floats, Marks
from demdx.tables.task import EVERY_TASK

GIVEN_DEMENTIA = "_given_dementia"


@dataclass(frozen=True)
class Family:
    """Labels that are scored among the same people, and averaged together."""

    name: str
    labels: tuple[str, ...]
    suffix: str = ""  # Of the metrics' names: GIVEN_DEMENTIA, or nothing when everyone is scored.


STAGES = Family("stages", EVERY_TASK.stages)
CAUSES = Family("causes", EVERY_TASK.causes, GIVEN_DEMENTIA)
CAUSES_AMONG_EVERYONE = Family("causes", EVERY_TASK.causes)
FAMILIES = (STAGES, CAUSES, CAUSES_AMONG_EVERYONE)


@dataclass(frozen=True)
class Question:
    """One label, with a model's scores for the people whose label is known."""

    label: str
    suffix: str
    rows: NDArray[np.intp]  # Of those people, in the table.
    truth: Marks
    score: Floats
    threshold: Floats  # A score at or above it calls the person positive.

    @classmethod
    def pooled(cls, label: str, parts: Sequence["Question"]) -> "Question":
        fields = ("rows", "truth", "score", "threshold")
        arrays = (np.concatenate([getattr(part, name) for part in parts]) for name in fields)
        return cls(label, parts[0].suffix, *arrays)

    @property
    def positives(self) -> int:
        return int(self.truth.sum())

    @property
    def negatives(self) -> int:
        return len(self.truth) - self.positives

    def obstacle(self, minimum: int = 1) -> str | None:
        """Why there can be no metric, if there cannot."""
        if np.isnan(self.score).any():
            return "not covered by the model"
        return too_few(self.positives, self.negatives, minimum)


def too_few(positives: int, negatives: int, minimum: int) -> str | None:
    """Name the class that has fewer than `minimum` people, if one has."""
    for count, name in sorted([(positives, "positives"), (negatives, "negatives")]):
        if count < minimum:
            return f"fewer than {minimum} {name}" if count else f"no {name}"
    return None


def ask(people: pd.DataFrame, family: Family) -> list[Question]:
    """Ask of each label that anybody has, among those whom the model scored if there are any."""

    def column(name: str) -> Floats:
        return people[name].to_numpy(float) if name in people else np.full(len(people), np.nan)

    asked = []
    for label in family.labels:
        truth, score = column(f"label_{label}"), column(f"p_{label}")
        known = ~np.isnan(truth)
        if family.suffix == GIVEN_DEMENTIA:
            known &= column("label_DE") == 1
            score = (score / column("p_DE").clip(min=1e-30)).clip(max=1)
        scored = known & ~np.isnan(score)
        rows = np.flatnonzero(scored if scored.any() else known)
        if len(rows):
            limits = column(f"threshold_{label}{family.suffix}")[rows]
            asked.append(
                Question(label, family.suffix, rows, truth[rows] == 1, score[rows], limits)
            )
    return asked


def ask_all(people: pd.DataFrame) -> list[Question]:
    return [question for family in FAMILIES for question in ask(people, family)]
