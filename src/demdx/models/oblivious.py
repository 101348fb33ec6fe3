"""CatBoost's log odds as a person's inputs are shown one by one, without predicting at each step.

Each level of an oblivious tree asks one question, and the answers are the bits of the leaf's
number. So a tree's leaf changes only when an input is shown that changes one of its answers.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
from catboost import CatBoostClassifier, Pool
from numpy.typing import NDArray

from demdx.arrays import Floats, Singles
from demdx.models.interface import Orders

Numbers = NDArray[np.intp]

DEPTH = 6  # CatBoost's default.
BITS = 1 << np.arange(DEPTH, dtype=np.uint8)
PEOPLE_AT_ONCE = 200
CHANGES_AT_ONCE = 200_000  # orders x changed answers


@dataclass(frozen=True)
class Forest:
    """The trees of several models, which share their columns."""

    models: list[CatBoostClassifier]
    owners: Numbers  # Each tree's place in `models`.
    firsts: Numbers  # Each tree's first place in `values`.
    values: Floats  # Every leaf's log odds.
    columns: Numbers  # trees x DEPTH: what each level asks about.

    @classmethod
    def of(cls, models: list[CatBoostClassifier], columns: int) -> Self:
        """Find the levels' columns by raising one at a time. CatBoost tells them only in a file."""
        raised = np.where(np.eye(columns), np.inf, -np.inf).astype(np.float32)
        leaves = _leaves(models, raised)
        counts = np.concatenate([model.get_tree_leaf_counts() for model in models]).astype(np.intp)
        return cls(
            models,
            owners=np.repeat(np.arange(len(models)), [model.tree_count_ for model in models]),
            firsts=counts.cumsum() - counts,
            values=np.concatenate([model.get_leaf_values() for model in models]),
            columns=np.column_stack([(leaves & bit).argmax(axis=0) for bit in BITS]),
        )

    def along(
        self, blank: Singles, rows: Singles, inputs: Numbers, orders: Sequence[Orders]
    ) -> Iterator[Floats]:
        """For each of `rows`, yield orders x (steps + 1) x models, starting from the row `blank`.

        `inputs` gives each column's number in `orders`.
        """
        (start,), asked = _leaves(self.models, blank[None]), inputs[self.columns]
        base = np.bincount(self.owners, self.values[self.firsts + start])
        for first in range(0, len(rows), PEOPLE_AT_ONCE):
            some = slice(first, first + PEOPLE_AT_ONCE)
            for end, steps in zip(_leaves(self.models, rows[some]), orders[some], strict=True):
                changed = (start ^ end)[:, None] & BITS
                count = 1 + len(steps) * int(np.count_nonzero(changed)) // CHANGES_AT_ONCE
                parts = np.array_split(steps, min(count, len(steps)))
                gains = np.vstack([self._gains(start, changed, asked, part) for part in parts])
                yield base + gains.cumsum(axis=1)

    def _gains(
        self, start: NDArray[np.uint8], changed: NDArray[np.uint8], asked: Numbers, steps: Orders
    ) -> Floats:
        """Return what each step adds. `changed` has each level's bit, if its answer changes."""
        count, length = steps.shape
        turns = np.zeros((max(asked.max(), steps.max(initial=0)) + 1, count), np.int32)
        turns[steps, np.arange(count)[:, None]] = np.arange(1, length + 1)
        tree, level = changed.nonzero()
        own = turns[asked[tree, level]]  # changes x orders
        before = np.repeat(start[tree, None], count, axis=1)
        for other in range(DEPTH):  # Of two levels that ask about one input, the lower goes first.
            earlier = turns[asked[tree, other]] < own + (other < level)[:, None]
            before ^= earlier * changed[tree, other, None]
        after, first = before ^ BITS[level, None], self.firsts[tree, None]
        gains = self.values[first + after] - self.values[first + before]
        shape = (count, length + 1, len(self.models))
        cells = (np.arange(count) * shape[1] + own) * shape[2] + self.owners[tree, None]
        return np.bincount(cells.ravel(), gains.ravel(), np.prod(shape)).reshape(shape)


def _leaves(models: list[CatBoostClassifier], rows: Singles) -> NDArray[np.uint8]:
    """Return rows x trees."""
    pool = Pool(rows, thread_count=1)
    leaves = [model.calc_leaf_indexes(pool, thread_count=1) for model in models]
    return np.hstack(leaves).astype(np.uint8)
