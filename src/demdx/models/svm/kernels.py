"""Three linear kernels between grey matter maps: of the voxels, smoothed, and averaged by region.

Each is x'Mx for a matrix M that is cheap to apply. So only the maps themselves are held in memory,
and a machine on any sum of the kernels has a single map of weights.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Self

import numpy as np
from numpy.typing import NDArray
from scipy import ndimage

from demdx.errors import InputError
from demdx.morphometry.reference import SMOOTHING_MM, labels_on, numbers
from demdx.mri.files import ScanFiles
from demdx.mri.load import read_result
from demdx.mri.volume import Mask, Matrix, Volume, Voxels

Metric = Callable[[Voxels], Voxels]  # Applies an M to one map.

PEOPLE_AT_ONCE = 128


@dataclass(frozen=True)
class Grid:
    """The voxels that the atlas calls grey matter. A map is a vector of their values."""

    affine: Matrix
    inside: Mask
    regions: NDArray[np.uint8]  # The atlas's number for each.

    @classmethod
    def of(cls, path: Path) -> Self:
        image = read_result(path)
        labels = labels_on(image.data.shape, image.affine)
        inside = np.isin(labels, numbers(lambda region: region.has_grey))
        return cls(image.affine, inside, labels[inside])

    def read(self, path: Path) -> Voxels:
        image = read_result(path)
        if image.data.shape != self.inside.shape or not np.allclose(image.affine, self.affine):
            raise InputError(f"{path} is not on the model's grid. Measure the scan again.")
        return image.data[self.inside]

    def grey_matter(self, scans: Sequence[ScanFiles]) -> Voxels:
        """Average a person's scans."""
        return np.asarray(np.mean([self.read(scan.grey_matter) for scan in scans], axis=0))

    def volume(self, values: Voxels) -> Volume:
        data = np.zeros(self.inside.shape, np.float32)
        data[self.inside] = values
        return Volume(data, self.affine)

    @property
    def metrics(self) -> tuple[Metric, ...]:
        return (lambda values: values), self._smoothed, self._regional

    def _smoothed(self, values: Voxels) -> Voxels:
        twice = np.einsum(
            "ia,jb,kc,abc->ijk", *self._blurs, self.volume(values).data, optimize=True
        )
        return np.asarray(twice[self.inside])

    def _regional(self, values: Voxels) -> Voxels:
        """Each region counts by its volume, or the noise of the smallest would swamp the rest."""
        sizes = np.bincount(self.regions).clip(min=1)
        return np.asarray(np.bincount(self.regions, values) / sizes, np.float32)[self.regions]

    @cached_property
    def _blurs(self) -> list[Voxels]:
        """Smoothing twice along each axis, as a matrix: several times faster than as a filter."""
        sigmas = SMOOTHING_MM / np.linalg.norm(self.affine[:3, :3], axis=0)
        once = (
            ndimage.gaussian_filter1d(np.eye(size), sigma, mode="constant", truncate=3)
            for size, sigma in zip(self.inside.shape, sigmas, strict=True)
        )
        return [(blur @ blur).astype(np.float32) for blur in once]


def read_centred(grid: Grid, people: Sequence[Sequence[ScanFiles]]) -> tuple[Voxels, Voxels]:
    """Return people x voxels less their mean, which keeps float32 precise, and that mean."""
    maps = np.empty((len(people), len(grid.regions)), np.float32)
    for row, scans in zip(maps, people, strict=True):
        row[:] = grid.grey_matter(scans)
    mean = maps.mean(axis=0, dtype=float).astype(np.float32)
    maps -= mean
    return maps, mean


def kernel(maps: Voxels, metric: Metric) -> Matrix:
    lower = np.zeros((len(maps), len(maps)))
    for start in range(0, len(maps), PEOPLE_AT_ONCE):
        block = np.stack([metric(one) for one in maps[start : start + PEOPLE_AT_ONCE]])
        lower[start:, start : start + PEOPLE_AT_ONCE] = maps[start:] @ block.T
    return np.tril(lower) + np.tril(lower, -1).T
