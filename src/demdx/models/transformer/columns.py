"""The encoded inputs as plain columns of numbers, for the linear path and the trees."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray

from demdx.arrays import Singles
from demdx.models.transformer.encoding import FEWEST, Batch, Encoding

Indices = NDArray[np.int64]

PEOPLE_PER_AXIS, MOST_AXES = 10, 32  # Of the scans' principal components.


@dataclass(frozen=True)
class Columns:
    """Each feature (a category as its rank), then the levels, then the scans' components."""

    level_feature: Indices
    level_row: Indices  # In the network's table of tokens.
    first_rows: Indices  # Of each feature.
    scan_centre: Singles
    scan_axes: Singles  # channels x components

    @classmethod
    def learn(cls, encoding: Encoding, train: Batch) -> Self:
        counts = np.array(encoding.row_counts, np.int64)
        feature = np.repeat(np.arange(len(counts)), counts)
        levels = np.flatnonzero(counts[feature] > 2)
        return cls(feature[levels], levels, counts.cumsum() - counts, *_principal_axes(train))

    @property
    def features(self) -> Indices:
        """The feature that each column comes from. The scans are one more, after the last."""
        count = len(self.first_rows)
        scans = np.full(self.scan_axes.shape[1], count)
        return np.concatenate([np.arange(count), self.level_feature, scans])

    def read(self, batch: Batch) -> Singles:
        """Return people x columns, NaN where missing."""
        rows, count = batch.rows.numpy(), len(self.first_rows)
        own = (rows - self.first_rows).astype(np.float32)
        own[:, : batch.values.shape[1]] = batch.values.numpy()
        own[~batch.present[:, :count].numpy()] = np.nan
        levels = rows.take(self.level_feature, axis=1) == self.level_row
        scans = np.full((len(batch), self.scan_axes.shape[1]), np.nan, np.float32)
        for person, embedding in _mean_embeddings(batch).items() if scans.size else ():
            scans[person] = (embedding - self.scan_centre) @ self.scan_axes
        gaps = 0 * own.take(self.level_feature, axis=1)
        return np.hstack([own, levels + gaps, scans])


def blurred(column: Singles) -> Singles:
    """Return the means of runs of sorted values, so that a quantile is no one person's value."""
    seen = np.sort(column[~np.isnan(column)]).astype(float)
    edges = np.linspace(0, len(seen), len(seen) // FEWEST + 1).astype(int)
    return (np.add.reduceat(seen, edges[:-1]) / np.diff(edges)).astype(np.float32)


def _mean_embeddings(batch: Batch) -> dict[int, Singles]:
    """Average over space and over each person's scans."""
    return {
        person: np.mean([np.load(path).mean(axis=(1, 2, 3)) for path in paths], axis=0)
        for person, paths in enumerate(batch.scans)
        if paths
    }


def _principal_axes(train: Batch) -> tuple[Singles, Singles]:
    """There are far fewer axes than people, so that no person's embedding can be read from them."""
    embeddings = np.array(list(_mean_embeddings(train).values()), np.float32)
    if len(embeddings) < PEOPLE_PER_AXIS:
        return np.zeros(0, np.float32), np.zeros((0, 0), np.float32)
    centre, spread = embeddings.mean(axis=0), embeddings.std(axis=0)
    spread[spread == 0] = 1
    _, sizes, axes = np.linalg.svd((embeddings - centre) / spread, full_matrices=False)
    count = min(len(embeddings) // PEOPLE_PER_AXIS, MOST_AXES, (sizes > 1e-3 * sizes[0]).sum())
    return centre, (axes[:count] / spread).T
