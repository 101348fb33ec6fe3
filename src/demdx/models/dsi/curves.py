"""The two-class Disease State Index, for many features and every pair of diagnoses at once.

A feature's curve is a few knots, and the share of each diagnosis at each. A knot is the mean of
`MINIMUM` people or more, so that a curve gives away nobody's value.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from demdx.arrays import Marks, Singles

Numbers = NDArray[np.intp]

MINIMUM = 5  # People at a knot, and people of a diagnosis who have a feature.
KNOTS = 32
CELLS_AT_ONCE = 50_000  # features x people


def pairs_of(diagnoses: int) -> Numbers:
    """Return pairs x 2. A pair's index is high for its first diagnosis."""
    return np.column_stack(np.triu_indices(diagnoses, 1))


@dataclass(frozen=True, eq=False)
class Curves:
    """The features of one group."""

    knots: Singles  # features x KNOTS, rising; those not needed are infinite.
    shares: Singles  # features x diagnoses x KNOTS
    categories: Marks  # features: those whose knots are codes, with nothing in between.
    usable: Marks  # features x pairs

    @classmethod
    def learn(cls, values: Singles, categories: Marks, allowed: Marks, members: Marks) -> Self:
        """Take features x people, the pairs that may use each feature, and diagnoses x people."""
        pairs, by_diagnosis = pairs_of(len(members)), [values[:, own] for own in members]
        knots = np.full((len(values), KNOTS), np.inf, np.float32)
        counts = np.zeros((len(values), len(members), KNOTS))
        for row in np.flatnonzero(allowed.any(axis=1)):
            known = {d: _known(by_diagnosis[d][row]) for d in np.unique(pairs[allowed[row]])}
            everyone = _known(np.concatenate(list(known.values())))
            low, means, high = _levels(everyone) if categories[row] else _bins(everyone)
            knots[row, : len(means)] = means
            for diagnosis, own in known.items():
                within = own.searchsorted(high, "right") - own.searchsorted(low)
                counts[row, diagnosis, : len(means)] = within
        people = counts.sum(axis=2, keepdims=True)
        shares = (counts * (people >= MINIMUM) / people.clip(1)).astype(np.float32)
        return cls(knots, shares, categories, allowed & shares.any(axis=2)[:, pairs].all(axis=2))

    @cached_property
    def fitness(self) -> Singles:
        """Features x pairs x KNOTS: FN / (FN + FP) with the knot as threshold. Ties count half."""
        positives, negatives = (side[self.usable] for side in self._sides)
        places = np.arange(KNOTS, dtype=np.float32)
        # How many of the negatives lie below a positive, on average.
        area = (positives * (negatives.cumsum(axis=1) - negatives / 2)).sum(axis=1, keepdims=True)
        # Codes have no order of their own, and take that of the positives' share in each.
        rank = np.where(
            self.categories[self.usable.nonzero()[0], None],
            _ratio(positives, positives + negatives),
            places * np.sign(area - 0.5),
        )
        below = (np.sign(rank[:, :, None] - rank[:, None, :]) + 1) / 2
        missed = np.einsum("ckl,cl->ck", below, positives)
        false_alarms = np.einsum("clk,cl->ck", below, negatives)
        fitness = np.full((*self.usable.shape, KNOTS), 0.5, np.float32)
        fitness[self.usable] = _ratio(missed, missed + false_alarms)
        return fitness

    @cached_property
    def relevance(self) -> Singles:
        """Features x pairs: sensitivity + specificity - 1 where fitness passes a half."""
        positives, negatives = self._sides
        verdicts = np.sign(self.fitness.round(6) - 0.5)
        return np.asarray((verdicts * (positives - negatives) / 2).sum(axis=2).round(6).clip(0))

    def index(self, values: Singles) -> Singles:
        """From features x people to pairs x people; NaN for those with no relevant feature."""
        return _in_chunks(self._index, values)

    def best_relevance(self, values: Singles) -> Singles:
        """As `index`, but the relevance of the most relevant feature that each person has."""
        return _in_chunks(self._best_relevance, values)

    def fitness_of(self, values: Singles) -> Singles:
        """From one person's features to features x pairs; NaN where a feature plays no part."""
        knots, weights = self._place(values[:, None])
        weighted = (self._weighted[knots[..., 0]] * weights).sum(axis=0)
        with np.errstate(invalid="ignore"):
            return np.asarray(weighted / (self.relevance * weights.any(axis=0)))

    def _index(self, values: Singles) -> Singles:
        knots, weights = self._place(values)
        people = np.broadcast_to(np.arange(values.shape[1], dtype=np.int32), knots.shape)
        cells = weights.ravel(), (people.ravel(), knots.ravel())
        spread = sparse.coo_array(cells, (values.shape[1], self.knots.size))
        total = self.relevance.T.astype(float) @ weights.any(axis=0)
        with np.errstate(invalid="ignore"):
            # Rounded, or a parent's curve would tell apart indices that differ by rounding error.
            return np.asarray(((spread @ self._weighted).T / total).round(5), np.float32)

    def _best_relevance(self, values: Singles) -> Singles:
        known = (~np.isnan(values)).astype(np.float32)
        return np.array([(known * own[:, None]).max(axis=0) for own in self.relevance.T])

    def _place(self, values: Singles) -> tuple[NDArray[np.int32], Singles]:
        """Return the two knots around each value, and their weights: none for a gap."""
        passed = np.zeros(values.shape, np.uint8)
        for edge in self.knots.T[1:-1, :, None]:
            passed += (values >= edge).view(np.uint8)
        firsts = np.arange(0, self.knots.size, KNOTS, dtype=np.int32)[:, None]
        knots = np.array([firsts, firsts + 1]) + passed
        low, high = self.knots.take(knots)
        with np.errstate(invalid="ignore"):
            along = ((values - low) / (high - low)).clip(0, 1)
        along[self.categories[:, None] & (values != low) & (values != high)] = np.nan
        return knots, np.fmax([1 - along, along], 0)

    @property
    def _sides(self) -> Singles:
        return np.moveaxis(self.shares[:, pairs_of(self.shares.shape[1])], 2, 0)

    @cached_property
    def _weighted(self) -> Singles:
        """Every knot x pairs: fitness times relevance."""
        weighted = self.fitness * self.relevance[..., None]
        return np.ascontiguousarray(weighted.transpose(0, 2, 1)).reshape(self.knots.size, -1)


def bin_starts(ordered: NDArray[np.floating], most: int, least: int) -> list[int]:
    """Cut sorted values into `most` bins or fewer, of `least` or more. Ties stay together."""
    changes = 1 + np.flatnonzero(ordered[1:] != ordered[:-1])
    if len(changes) >= most:
        wanted = changes.searchsorted(np.arange(1, most) * len(ordered) / most)
        changes = changes[wanted.clip(max=len(changes) - 1)]
    starts = [0] * (len(ordered) >= least)
    for change in changes.tolist():
        if starts and starts[-1] + least <= change <= len(ordered) - least:
            starts.append(change)
    return starts


def _in_chunks(work: Callable[[Singles], Singles], values: Singles) -> Singles:
    """Skip whoever repeats the person before, as most rows of Shapley values do within a group."""
    bits, new = values.view(np.int32), np.ones(values.shape[1], bool)
    new[1:] = (bits[:, 1:] != bits[:, :-1]).any(axis=0)
    distinct = values if new.all() else values.compress(new, axis=1)
    chunks = np.array_split(distinct, 1 + distinct.size // CELLS_AT_ONCE, axis=1)
    done: Singles = np.hstack([work(chunk) for chunk in chunks])
    return np.asarray(done.take(new.cumsum() - 1, axis=1))


def _bins(ordered: Singles) -> tuple[Singles, Singles, Singles]:
    """Return each bin's lowest value, its mean and its highest."""
    starts = np.array(bin_starts(ordered, KNOTS, MINIMUM), np.intp)
    ends = np.append(starts, len(ordered))[1:]
    means = np.add.reduceat(ordered, starts, dtype=float) / (ends - starts)
    return ordered[starts], means.astype(np.float32), ordered[ends - 1]


def _levels(ordered: Singles) -> tuple[Singles, Singles, Singles]:
    """Do as `_bins`, with a bin for each of the commonest codes."""
    codes, counts = np.unique(ordered, return_counts=True)
    common = np.argsort(-counts, kind="stable")[:KNOTS]
    kept = np.sort(codes[common[counts[common] >= MINIMUM]])
    return kept, kept, kept


def _known(values: Singles) -> Singles:
    return np.sort(values)[: np.count_nonzero(~np.isnan(values))]


def _ratio(part: Singles, whole: Singles) -> Singles:
    return np.divide(part, whole, out=np.full_like(part, 0.5), where=whole > 0)
