"""The tables as the matrix that a library's estimator takes: numbers only, and no gaps.

scikit-learn's encoders and imputer are too slow for the millions of rows of Shapley values.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.impute import KNNImputer

from demdx.arrays import Floats, Marks
from demdx.models.interface import People

NEIGHBOURS, DONORS = 5, 1000
ROWS_AT_ONCE = 2000
TIED = 1e-9  # Squared distances that differ by less are equal but for rounding.


@dataclass(frozen=True)
class Encoder:
    """Standardizes numbers, a gap being the median, and gives each level of a category a column."""

    numbers: pd.DataFrame  # The `median`, `mean` and `scale` of each, by name.
    levels: dict[str, Floats]

    @classmethod
    def learn(cls, train: People, gap_is_level: bool = True) -> Self:
        seen = [v for v in train.variables if train.table[v.name].notna().any()]
        values = train.table[[v.name for v in seen if v.kind == "number"]]
        filled = values.fillna(medians := values.median())
        scales = filled.std(ddof=0).where(filled.nunique() > 1, 1)
        numbers = pd.DataFrame({"median": medians, "mean": filled.mean(), "scale": scales})
        categories = (train.table[v.name] for v in seen if v.kind == "category")
        levels = {str(c.name): np.unique(c if gap_is_level else c.dropna()) for c in categories}
        return cls(numbers, levels)

    def encode(self, people: People) -> Floats:
        median, mean, scale = self.numbers.to_numpy(float).T
        table = people.table[[*self.numbers.index, *self.levels]].to_numpy(float)
        values, categories = np.hsplit(table, [len(self.numbers)])
        parts = [((np.where(np.isnan(values), median, values) - mean) / scale).T]
        for codes, levels in zip(categories.T, self.levels.values(), strict=True):
            parts.append([np.isnan(codes) if np.isnan(one) else codes == one for one in levels])
        return np.concatenate(parts, dtype=float).T

    @property
    def variables(self) -> "pd.Index[str]":
        """Name the variable of each column of `encode`."""
        of_levels = [name for name, levels in self.levels.items() for _ in levels]
        return pd.Index([*self.numbers.index, *of_levels])

    def known(self, people: People) -> Marks:
        """Mark the cells of `encode` that come from a value, and not from a gap."""
        return people.table.notna()[self.variables].to_numpy(bool)


@dataclass(frozen=True)
class NeighbourEncoder:
    """Fills each gap with its mean among the training people who are most like the person."""

    encoder: Encoder
    donors: Floats  # A sample of the training people, whose own gaps are filled from each other.

    @classmethod
    def learn(cls, train: People, seed: int) -> Self:
        encoder = Encoder.learn(train, gap_is_level=False)
        donors = train.take(np.random.default_rng(seed).permutation(len(train))[:DONORS])
        gappy = np.where(encoder.known(donors), encoder.encode(donors), np.nan)
        imputer = KNNImputer(n_neighbors=NEIGHBOURS, keep_empty_features=True)
        return cls(encoder, imputer.fit_transform(gappy))

    def encode(self, people: People) -> Floats:
        features, known = self.encoder.encode(people), self.encoder.known(people)
        for start in range(0, len(people), ROWS_AT_ONCE):
            some, has = features[start : start + ROWS_AT_ONCE], known[start : start + ROWS_AT_ONCE]
            np.copyto(some, self._mean_of_nearest(some * has, has), where=~has)
        return features

    def _mean_of_nearest(self, values: Floats, known: Marks) -> Floats:
        """All who tie for the last place count, so a person with no inputs gets the mean of all."""
        # The squared distance over what the person has, less a term that every donor shares.
        distances = known @ (self.donors**2).T - 2 * values @ self.donors.T
        last = min(NEIGHBOURS, len(self.donors)) - 1
        near = distances <= np.partition(distances, last)[:, [last]] + TIED
        return np.asarray(sparse.csr_array(near) @ self.donors / near.sum(axis=1, keepdims=True))
