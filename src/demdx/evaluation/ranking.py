"""ROC and precision-recall curves and their areas, for many resamples at once."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.floating[Any]]


@dataclass(frozen=True)
class Ranking:
    """True and false positives above each threshold: resamples x thresholds, highest first."""

    true: Floats
    false: Floats

    @classmethod
    def of(cls, truth: Floats, score: Floats, weights: Floats | None = None) -> "Ranking":
        """`weights` is resamples x people: how often each person was drawn. None is the sample."""
        order = np.argsort(-score, kind="stable")
        last_of_tie = np.append(np.diff(score[order]) != 0, True)
        drawn = np.ones((1, len(score))) if weights is None else weights[:, order]
        true = np.cumsum(drawn * truth[order], axis=1)[:, last_of_tie]
        everyone = np.cumsum(drawn, axis=1)[:, last_of_tie]
        start = ((0, 0), (1, 0))
        return cls(np.pad(true, start), np.pad(everyone - true, start))

    @property
    def sensitivity(self) -> Floats:
        return _ratio(self.true, self.true[:, -1:])

    @property
    def false_positive_rate(self) -> Floats:
        return _ratio(self.false, self.false[:, -1:])

    @property
    def precision(self) -> Floats:
        return _ratio(self.true, self.true + self.false)

    def auroc(self) -> Floats:
        """The chance that a positive outranks a negative, a tie counting half."""
        return np.asarray(np.trapezoid(self.sensitivity, self.false_positive_rate, axis=1))

    def aupr(self) -> Floats:
        """Average precision: the precision at each threshold, weighted by the gain in recall."""
        gains = np.diff(self.sensitivity, axis=1)
        return np.asarray((gains * np.nan_to_num(self.precision[:, 1:])).sum(axis=1))


def _ratio(part: Floats, whole: Floats) -> Floats:
    with np.errstate(invalid="ignore"):
        return part / whole
