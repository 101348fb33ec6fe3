"""Images and displacements as tensors of channels, on grids that all fill one box of MNI space."""

from dataclasses import dataclass
from functools import cache

import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor

from demdx.mri.volume import Matrix, Volume, matrix

# The template's brain with 6 mm to spare. Every spacing that is used divides each side.
CORNER_MM = np.array([-77.5, -113.5, -72.5])
SIDES_MM = np.array([156, 192, 168])
INVERSION = ((4, 40), (2, 8))  # spacing in mm, and rounds


@dataclass(frozen=True)
class Warp:
    """How far each point moves, in millimetres to the right, front and top."""

    shifts: Tensor

    def move(self, points: Tensor) -> Tensor:
        """Return where points go. Their last axis is millimetres."""
        return points + read(self.shifts, points).movedim(0, -1)

    def jacobian(self) -> Tensor:
        """Return the factor by which the volume around each point grows; 0 or less is a fold."""
        rows = gradient(self.shifts) + torch.eye(3)[..., None, None, None]
        return (rows[0] * rows[1].cross(rows[2], dim=0)).sum(0, keepdim=True)

    def inverse(self) -> "Warp":
        """Find the way back, in steps that are short enough where the warp stretches most."""
        step = 1 / (1 + gradient(self.shifts).square().sum((0, 1)).sqrt())
        shifts_and_step = torch.cat([self.shifts, step[None]])
        back = torch.zeros(3, 1, 1, 1)
        for spacing, rounds in INVERSION:
            back = resize(back, spacing)
            for _ in range(rounds):
                there = pull(shifts_and_step, back)
                back -= there[3] * (back + there[:3])
        return Warp(back)

    def as_volume(self) -> Volume:
        """Return the shifts with their three components on a fourth axis."""
        return Volume(self.shifts.movedim(0, -1).numpy(), grid_affine(_spacing(self.shifts)))


def grid_shape(spacing: float) -> tuple[int, ...]:
    return tuple(int(side) for side in SIDES_MM / spacing)


def grid_affine(spacing: float) -> Matrix:
    return matrix(np.eye(3) * spacing, CORNER_MM + spacing / 2)


def into_box(volume: Volume) -> Tensor:
    """Cut the box out of a volume on the template's grid, whose voxels are the box's at 1 mm."""
    to_index = np.round(np.linalg.inv(volume.affine) @ grid_affine(1)).astype(int)
    axes = [to_index[i, 3] + to_index[i, i] * np.arange(n) for i, n in enumerate(grid_shape(1))]
    return torch.from_numpy(volume.data[np.ix_(*axes)])[None]


def resize(field: Tensor, spacing: float) -> Tensor:
    return F.interpolate(field[None], grid_shape(spacing), mode="trilinear")[0]


def read(field: Tensor, points: Tensor) -> Tensor:
    """Read each channel at points in millimetres. Beyond the box, its faces continue."""
    corner, sides = torch.tensor(np.array([CORNER_MM, SIDES_MM]), dtype=torch.float32)
    return sample(field, ((points - corner) * (2 / sides) - 1).flip(-1))


def pull(field: Tensor, shifts: Tensor) -> Tensor:
    """Read each channel at the points to which `shifts` move their own grid."""
    scale = torch.tensor(2 / SIDES_MM[::-1], dtype=torch.float32)
    places = _unit_grid(shifts.shape[1:]).addcmul(shifts.flip(0), scale[:, None, None, None])
    return sample(field, places.movedim(0, -1))


def sample(field: Tensor, unit_points: Tensor, mode: str = "bilinear") -> Tensor:
    """Read each channel of any grid at points that are placed as by `Volume.world_to_unit`."""
    grid = unit_points.reshape(1, 1, 1, -1, 3)
    values = F.grid_sample(field[None], grid, mode, padding_mode="border", align_corners=False)
    return values.reshape(-1, *unit_points.shape[:-1])


def gradient(field: Tensor) -> Tensor:
    """Return the change per millimetre along each axis, as a new first axis."""
    return torch.stack(torch.gradient(field, spacing=_spacing(field), dim=(-3, -2, -1)))


def blur(field: Tensor, sigma: float, shape: tuple[int, ...] | None = None) -> Tensor:
    """Smooth by `sigma` voxels, onto a coarser grid if a `shape` is given.

    Matrix products do this several times faster than filters.
    """
    sizes = field.shape[1:]
    x, y, z = (_gaussian(old, new, sigma) for old, new in zip(sizes, shape or sizes, strict=True))
    return y @ torch.unflatten(x @ field.flatten(2), 2, sizes[1:]) @ z.T


def _spacing(field: Tensor) -> float:
    return float(SIDES_MM[-1] / field.shape[-1])


@cache
def _gaussian(old: int, new: int, sigma: float) -> Tensor:
    centres = (torch.arange(new) + 0.5) * (old / new) - 0.5
    apart = (centres[:, None] - torch.arange(old)) / sigma
    weights = torch.exp(-(apart**2) / 2) * (apart.abs() < 4.5)
    return weights / weights.sum(1, keepdim=True)


@cache
def _unit_grid(shape: tuple[int, ...]) -> Tensor:
    axes = [(2 * torch.arange(size) + 1) / size - 1 for size in shape]
    return torch.stack(torch.meshgrid(axes, indexing="ij")[::-1])
