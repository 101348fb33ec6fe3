"""A sum of piecewise-linear functions of single columns, for each question."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Self

import numpy as np

from demdx.arrays import Singles
from demdx.models.transformer.columns import Columns, Indices, blurred
from demdx.models.transformer.shrinkage import regress

LINE, RAMP, LEVEL = 1.0, 2.0, 3.0  # The doubt about each kind of term.
REACH = 3  # Standard deviations from the mean, beyond which a line is flat.
MOST_RAMPS = 8
# A term has the shape (low, high, centre, scale): it is (x clipped to low..high - centre) x scale.
PRESENCE = (0, 0, -1, 1)  # The shape that is 1 for any value.


@dataclass(frozen=True)
class Additive:
    """A term is 0 where its column is missing."""

    columns: Indices  # terms
    shapes: Singles  # terms x 4
    weights: Singles  # terms x questions
    intercepts: Singles

    @classmethod
    def constant(cls, intercepts: Singles) -> Self:
        none = np.zeros((0, 4), np.float32), np.zeros((0, len(intercepts)), np.float32)
        return cls(np.zeros(0, np.int64), *none, intercepts.astype(np.float32))

    def terms(self, values: Singles) -> Singles:
        terms = _shape(values, self.columns, self.shapes)
        np.putmask(terms, np.isnan(terms), 0)
        return terms

    def logits(self, values: Singles) -> Singles:
        return self.terms(values) @ self.weights + self.intercepts

    def along(self, values: Singles, turns: Indices, steps: int) -> Singles:
        """Return orders x (steps + 1) x questions: `logits` as one person's columns are shown.

        `turns` is orders x columns: the step that shows each, or `steps` if none does.
        """
        gains = np.zeros((len(turns), steps + 2, len(self.intercepts)), np.float32)
        gains[:, 0], terms = self.intercepts, self.terms(values[None]).T * self.weights
        np.add.at(gains, (np.arange(len(turns))[:, None], turns[:, self.columns] + 1), terms)
        return gains[:, :-1].cumsum(axis=1)

    def times(self, factors: Singles) -> Self:
        return replace(self, weights=self.weights * factors, intercepts=self.intercepts * factors)

    def plus(self, other: Self) -> Self:
        return type(self)(
            np.concatenate([self.columns, other.columns]),
            np.concatenate([self.shapes, other.shapes]),
            np.concatenate([self.weights, other.weights]),
            self.intercepts + other.intercepts,
        )


def fit_additive(
    columns: Columns, values: Singles, answers: Singles, start: Singles, doubt: float = 1
) -> tuple[Additive, Singles]:
    """Return what to add to the logits `start`, and the factors to multiply them by first."""
    offered = np.reshape(list(_offered_terms(columns, values)), (-1, 6))
    column, doubts, shapes = offered[:, 0].astype(np.int64), offered[:, 1], offered[:, 2:]
    terms = _shape(values, column, shapes.astype(np.float32))
    count = answers.shape[1]
    weights, shifts = np.zeros((2, len(column), count), np.float32)
    intercepts, slopes = np.zeros(count, np.float32), np.ones(count, np.float32)
    for question, (truth, known) in enumerate(zip(answers.T, ~np.isnan(answers.T), strict=True)):
        if known.any():
            used = slice(None if np.ptp(truth[known]) else 0)
            own = start[known, question]
            found = regress(terms[known, used], doubts[used] * doubt, truth[known], own)
            weights[used, question] = found.weights
            shifts[used, question] = -found.weights * found.centres
            intercepts[question], slopes[question] = found.intercept, found.slope
    # A feature's terms are missing together, so one more term can centre them all.
    _, first, feature = np.unique(columns.features, return_index=True, return_inverse=True)
    centring = np.zeros((len(first), count), np.float32)
    np.add.at(centring, feature[column], shifts)
    column, weights = np.concatenate([column, first]), np.vstack([weights, centring])
    shapes = np.vstack([shapes, np.tile(PRESENCE, (len(first), 1))]).astype(np.float32)
    kept = weights.any(axis=1)
    return Additive(column[kept], shapes[kept], weights[kept], intercepts), slopes


def _offered_terms(columns: Columns, values: Singles) -> Iterator[tuple[float, ...]]:
    """Yield each term's column, doubt and shape. More people give a number more ramps."""
    levels = len(columns.first_rows) + np.arange(len(columns.level_row))
    for index, column in enumerate(values.T):
        seen = column[~np.isnan(column)].astype(float)
        if (distinct := len(np.unique(seen))) > 1:
            mean, spread, doubt = seen.mean(), seen.std(), LEVEL if index in levels else LINE
            yield index, doubt, mean - REACH * spread, mean + REACH * spread, mean, 1 / spread
        if distinct > 2 and len(means := blurred(column)):
            ramps = int(np.clip(len(seen) ** (1 / 3) / 1.5, 1, MOST_RAMPS))
            knots = np.unique(np.quantile(means, np.linspace(0.03, 0.97, ramps + 1)))
            for low, high in pairwise(knots):
                yield index, RAMP, low, high, seen.clip(low, high).mean(), 2 / (high - low)


def _shape(values: Singles, columns: Indices, shapes: Singles) -> Singles:
    low, high, centre, scale = np.ascontiguousarray(shapes.T)
    terms = values.take(columns, axis=1)
    np.minimum(np.maximum(terms, low, out=terms), high, out=terms)
    terms -= centre
    terms *= scale
    return terms
