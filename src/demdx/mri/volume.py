"""Voxels with a place in the world, and the geometry that every step does on them."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy import ndimage

Matrix = NDArray[np.float64]
Voxels = NDArray[np.float32]
Mask = NDArray[np.bool_]
Box = tuple[slice, ...]


@dataclass(frozen=True)
class Volume:
    """A 3D array and the affine from its indices to millimetres (right, anterior, superior)."""

    data: Voxels
    affine: Matrix

    @property
    def spacing(self) -> Matrix:
        return np.asarray(np.linalg.norm(self.affine[:3, :3], axis=0))

    @property
    def voxel_ml(self) -> float:
        return abs(float(np.linalg.det(self.affine))) / 1000

    def intensity_range(self) -> tuple[float, float]:
        """Return the levels of the background and of bright tissue, ignoring stray voxels."""
        low, high = np.quantile(self.thin(4).data, [0.005, 0.995])
        return float(low), float(high)

    def crop(self, box: Box) -> "Volume":
        """Take the slices in `box`, which may have steps, leaving each voxel in its place."""
        indices = matrix(np.diag([s.step or 1 for s in box]), np.array([s.start or 0 for s in box]))
        return Volume(self.data[box], self.affine @ indices)

    def thin(self, spacing: float) -> "Volume":
        """Keep one voxel in about every `spacing` mm."""
        steps = np.maximum(1, np.round(spacing / self.spacing)).astype(int)
        return self.crop(tuple(slice(0, None, int(step)) for step in steps))

    def smooth(self, sigma: float) -> "Volume":
        """Blur with a Gaussian of `sigma` mm."""
        blurred = ndimage.gaussian_filter(
            self.data, sigma / self.spacing, mode="constant", truncate=3
        )
        return Volume(blurred, self.affine)

    def box_around(self, mask: Mask, margin: float) -> Box:
        """Bound the voxels of `mask`, of which there must be one, with `margin` mm to spare."""
        box = []
        for axis, spare in enumerate(np.ceil(margin / self.spacing)):
            used = np.flatnonzero(mask.any(axis=tuple({0, 1, 2} - {axis})))
            end = min(int(used[-1] + spare) + 1, mask.shape[axis])
            box.append(slice(max(int(used[0] - spare), 0), end))
        return tuple(box)

    def world_to_unit(self) -> Matrix:
        """Map millimetres to -1..1 across the field of view, in `grid_sample`'s axis order."""
        shape = np.array(self.data.shape)
        unit = matrix(np.diag(2 / shape), 1 / shape - 1) @ np.linalg.inv(self.affine)
        return np.asarray(unit[[2, 1, 0, 3]])


def matrix(linear: NDArray[np.number], shift: NDArray[np.number] | float = 0) -> Matrix:
    """Build the 4x4 matrix of `linear @ x + shift`."""
    result = np.eye(4)
    result[:3, :3], result[:3, 3] = linear, shift
    return result


def move(transform: Matrix, points: NDArray[np.number]) -> Matrix:
    return np.asarray(points @ transform[:3, :3].T + transform[:3, 3])


def rotation_of(transform: Matrix) -> Matrix:
    """Return the 3x3 rotation that is left when stretch and shear are taken out."""
    left, _, right = np.linalg.svd(transform[:3, :3])
    return np.asarray(left @ right)


def degrees_turned(transform: Matrix) -> float:
    cosine = (np.trace(rotation_of(transform)) - 1) / 2
    return float(np.degrees(np.arccos(np.clip(cosine, -1, 1))))
