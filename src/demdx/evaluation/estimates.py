"""Metrics of every label and their means, with intervals, alone or against a reference."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from hashlib import sha256
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import ndtr

from demdx.arrays import Floats
from demdx.evaluation import measures
from demdx.evaluation.bootstrap import RESAMPLES, interval, resample, wilson
from demdx.evaluation.questions import FAMILIES, Family, Question, ask

Row = dict[str, Any]
MEANS = ("micro", "macro", "weighted")
COLUMNS = [
    "label",
    "metric",
    "value",
    "low",
    "high",
    "n",
    "positives",
    "negatives",
    "labels",
    "note",
]
CONTRAST = ["reference", "difference", "difference_low", "difference_high", "p"]


@dataclass(frozen=True)
class Estimate:
    question: Question  # For a mean, its labels' questions pooled.
    metric: str
    values: Floats = field(default_factory=lambda: np.full(RESAMPLES + 1, np.nan))
    note: str | None = None
    labels: str | None = None  # Those that a mean is taken over.

    def row(self, label: str) -> Row:
        asked = self.question
        counts = int(np.count_nonzero(np.bincount(asked.rows))), asked.positives, asked.negatives
        among = {"sensitivity": asked.positives, "specificity": asked.negatives}.get(self.metric)
        figures = wilson(self.values[0], among) if among else interval(self.values, self.metric)
        cells = label, self.metric + asked.suffix, *figures, *counts
        return dict(zip(COLUMNS, (*cells, self.labels, self.note), strict=True))


@dataclass(frozen=True)
class Estimator:
    """Scores tables of people. Means take the labels that have `minimum` people in each class."""

    seed: int
    minimum: int
    families: Sequence[Family] = FAMILIES
    areas_only: bool = True
    only: Collection[tuple[str, str]] | None = None  # The labels and suffixes that means may take.

    def score(self, people: pd.DataFrame) -> list[Row]:
        return [one.row(label) for (label, _), one in self._estimates(people).items()]

    def contrast(self, people: pd.DataFrame, reference: pd.DataFrame) -> list[Row]:
        """Score two tables of the same people, on the labels that both cover and agree on."""
        people, reference = _in_common(people, reference)
        content = *reference.columns, sha256(reference.to_numpy(float).tobytes()).digest()
        if content not in self._references:
            self._references[content] = self._estimates(reference)
        ours, theirs, rows = self._estimates(people), self._references[content], []
        for key, one in ours.items():
            gaps = one.values - theirs[key].values
            cells = theirs[key].values[0], *interval(gaps), _two_sided(gaps)
            rows.append(one.row(key[0]) | dict(zip(CONTRAST, cells, strict=True)))
        return rows

    @cached_property
    def _references(self) -> dict[tuple[object, ...], dict[tuple[str, str], Estimate]]:
        """The estimates of each reference, by its content: most contrasts share theirs."""
        return {}

    def _estimates(self, people: pd.DataFrame) -> dict[tuple[str, str], Estimate]:
        asked = {family: ask(people, family) for family in self.families}
        questions = [question for some in asked.values() for question in some]
        averaged = {f: [q for q in some if self._averaged(q)] for f, some in asked.items()}
        pooled = {f: Question.pooled(f"micro_{f.name}", qs) for f, qs in averaged.items() if qs}
        scorable = [question for question in questions if not question.obstacle()]
        jobs = [(question, measures.areas) for question in [*scorable, *pooled.values()]]
        if not self.areas_only:
            jobs += [(question, measures.decisions_and_calibration) for question in scorable]
        results = resample([make(q, len(people)) for q, make in jobs], len(people), self.seed)
        values = {
            (question.label, metric + question.suffix): replicates
            for (question, _), result in zip(jobs, results, strict=True)
            for metric, replicates in result.items()
        }
        found = {}
        more = () if self.areas_only else measures.AT_THRESHOLD + measures.CALIBRATION
        for question in questions:
            for metric in measures.AREAS + more:
                key = question.label, metric + question.suffix
                found[key] = _estimate(question, metric, values.get(key))
        for family, everyone in pooled.items():
            found |= _means(family, averaged[family], everyone, values)
        return found

    def _averaged(self, question: Question) -> bool:
        allowed = self.only is None or (question.label, question.suffix) in self.only
        return allowed and not question.obstacle(self.minimum)


def tabulate(rows: Iterable[Row], keys: Sequence[str], columns: Sequence[str]) -> pd.DataFrame:
    """Make a table that has its columns even when it has no rows. `keys` and notes are text."""
    table = pd.DataFrame(list(rows), columns=[*keys, *columns])
    text = table.columns.intersection([*keys, "label", "metric", "labels", "note"])
    return table.astype(dict.fromkeys(text, "str"))


def _estimate(question: Question, metric: str, values: Floats | None) -> Estimate:
    if values is None:
        return Estimate(question, metric, note=question.obstacle())
    if np.isfinite(values[0]):
        return Estimate(question, metric, values)
    return Estimate(question, metric, note=measures.why_undefined(question, metric))


def _means(
    family: Family, parts: list[Question], pooled: Question, values: dict[tuple[str, str], Floats]
) -> dict[tuple[str, str], Estimate]:
    labels, found = ", ".join(part.label for part in parts), {}
    for metric in measures.AREAS:
        name = metric + family.suffix
        each = np.stack([values[part.label, name] for part in parts])
        weighted = np.average(each, axis=0, weights=[part.positives for part in parts])
        means = values[pooled.label, name], each.mean(axis=0), weighted
        for kind, mean in zip(MEANS, means, strict=True):
            found[f"{kind}_{family.name}", name] = Estimate(pooled, metric, mean, labels=labels)
    return found


def _in_common(first: pd.DataFrame, second: pd.DataFrame) -> list[pd.DataFrame]:
    labels, chances = (list(first.filter(regex=f"^{start}")) for start in ("label_", "p_"))
    tables = [t.reindex(columns=labels + chances).reset_index(drop=True) for t in (first, second)]
    agreed = tables[0][labels] == tables[1][labels]
    covered = tables[0][chances].notna() & tables[1][chances].notna()
    return [table.where(agreed.join(covered)) for table in tables]


def _two_sided(gaps: Floats) -> float:
    """Test a difference against its bootstrap standard error."""
    if np.isnan(gaps[0]):
        return np.nan
    return float(2 * ndtr(-abs(gaps[0]) / max(float(np.nanstd(gaps[1:])), 1e-12)))
