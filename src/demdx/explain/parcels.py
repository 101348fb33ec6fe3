"""The atlas's regions on a map's grid, and the names by which ratings refer to them."""

from dataclasses import dataclass
from functools import cache
from typing import Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy import ndimage

from demdx.morphometry.atlas import REGIONS
from demdx.morphometry.reference import labels_on
from demdx.mri.volume import Matrix, Voxels, move


@dataclass(frozen=True)
class Parcels:
    labels: NDArray[np.uint8]
    affine: Matrix
    regions: pd.DataFrame  # `number`, `ml` and the centre's `x`, `y`, `z`, by name.

    @classmethod
    def on(cls, shape: tuple[int, ...], affine: Matrix) -> Self:
        """Regions that fall between the voxels of a coarse grid are left out."""
        labels = labels_on(shape, affine)
        voxels = np.bincount(labels.ravel(), minlength=256)
        regions = pd.DataFrame({"number": {name: one.number for name, one in REGIONS.items()}})
        regions["ml"] = voxels[regions["number"]] * abs(np.linalg.det(affine)) / 1000
        regions = regions[regions["ml"] > 0]
        centres = ndimage.center_of_mass(labels > 0, labels, regions["number"])
        regions[["x", "y", "z"]] = move(affine, np.array(centres))
        return cls(labels, affine, regions)

    def means(self, values: Voxels) -> "pd.Series[float]":
        """Return each region's part of a map's sum, per millilitre."""
        sums = np.bincount(self.labels.ravel(), values.ravel(), minlength=256)
        return self.regions["ml"].rdiv(sums[self.regions["number"]])


@cache
def areas() -> dict[str, list[str]]:
    """List the regions of each structure and lobe, on one side and on both."""
    members: dict[str, list[str]] = {}
    for name, region in REGIONS.items():
        both = name.removesuffix("_left").removesuffix("_right")
        for whole in filter(None, [both, region.lobe]):
            for area in dict.fromkeys([whole, whole + name.removeprefix(both)]):
                members.setdefault(area, []).append(name)
    return members
