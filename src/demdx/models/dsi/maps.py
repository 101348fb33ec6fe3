"""TBM and VBM scores: how far a scan lies towards either of two diagnoses, where they differ."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from operator import attrgetter
from typing import Self

import numpy as np

from demdx.arrays import Marks, Singles
from demdx.models.dsi.curves import MINIMUM, pairs_of
from demdx.models.scan_scores import ScanScores
from demdx.mri.files import ScanFiles
from demdx.mri.load import read_result

BLOCK_MM = 6
FOLDS = 5
LEAST_T = 2
VARIANCE_FLOOR = 0.1  # Of the mean variance, so that voxels that hardly vary do not dominate.


@dataclass(frozen=True)
class MapScores:
    weights: Singles  # maps x pairs x voxels
    offsets: Singles  # maps x pairs

    @classmethod
    def learn(cls, scans: Sequence[list[ScanFiles]], members: Marks) -> tuple[Self, Singles]:
        """Also score these people, each by weights that were learnt without them.

        By their own weights any two diagnoses would look far apart, and win a false relevance.
        """
        rows = np.flatnonzero(members.any(axis=0) & np.array([bool(own) for own in scans])).tolist()
        members, pairs = members[:, rows], pairs_of(len(members))
        maps = np.empty((len(rows), *_read(scans[rows[0]][0]).shape), np.float32)
        for place, row in enumerate(rows):
            maps[place] = np.mean([_read(scan) for scan in scans[row]], axis=0)
        fold = (members.cumsum(axis=1) * members).sum(axis=0) % FOLDS
        sums = np.array([[_sums(maps[own & (fold == n)]) for own in members] for n in range(FOLDS)])
        scores = np.full((len(scans), maps.shape[1], len(pairs)), np.nan, np.float32)
        for held in range(FOLDS):
            others = cls(*_contrast(np.delete(sums, held, axis=0).sum(axis=0), MINIMUM - 1))
            for place in np.flatnonzero(fold == held).tolist():
                scores[rows[place]] = others._apply(maps[place])
        return cls(*_contrast(sums.sum(axis=0), MINIMUM)), scores.reshape(len(scans), -1).T

    def score(self, scans: Sequence[list[ScanFiles]]) -> Singles:
        """Return each map's pairs x people."""
        return self._scores.of(scans).T.astype(np.float32)

    @cached_property
    def _scores(self) -> ScanScores:
        return ScanScores(
            lambda scan: self._apply(_read(scan)).ravel(), self.offsets.size, attrgetter("jacobian")
        )

    def _apply(self, maps: Singles) -> Singles:
        return np.asarray((self.weights @ maps[..., None])[..., 0] - self.offsets)


def _read(scan: ScanFiles) -> Singles:
    """Return the log Jacobian and the smoothed grey matter, as means of blocks."""
    jacobian, grey = read_result(scan.jacobian), read_result(scan.smoothed_grey_matter)
    maps = np.stack([np.log(jacobian.data.clip(0.01)), grey.data])
    for axis, spacing in enumerate(jacobian.spacing, 1):
        step = max(1, round(BLOCK_MM / spacing))
        maps = np.add.reduceat(maps, np.arange(0, maps.shape[axis], step), axis) / step
    return maps.reshape(len(maps), -1)


def _sums(maps: Singles) -> list[np.ndarray]:
    count = np.full(maps.shape[1:], len(maps))
    return [count, maps.sum(axis=0, dtype=float), np.square(maps, dtype=float).sum(axis=0)]


def _contrast(sums: np.ndarray, least: int) -> tuple[Singles, Singles]:
    """Weigh by t each voxel's distance from midway between two diagnoses, in their SD."""
    count, total, squares = np.moveaxis(sums[pairs_of(len(sums))], (2, 1), (0, 1))
    enough, count = (count >= least).all(axis=0), count.clip(least)
    means = total / count
    variance = (squares - total * means).sum(axis=0).clip(0) / (count.sum(axis=0) - 2)
    spread = np.sqrt(variance + VARIANCE_FLOOR * variance.mean(axis=-1, keepdims=True)) + 1e-9
    t = (means[0] - means[1]) / (spread * np.sqrt((1 / count).sum(axis=0)))
    t *= enough & (abs(t) > LEAST_T)
    weights = t / spread / abs(t).sum(axis=-1, keepdims=True).clip(1)
    offsets = (weights * means.mean(axis=0)).sum(axis=-1)
    return weights.swapaxes(0, 1).astype(np.float32, "C"), offsets.T.astype(np.float32, "C")
