"""Reading a volume between its voxels. This needs PyTorch, which `volume.py` does without."""

import numpy as np
import torch
import torch.nn.functional as F

from demdx.mri.volume import Matrix, Volume

SLAB = 16  # Slices resampled at once, which keeps their coordinates in the processor's cache.


def interpolate(data: torch.Tensor, unit_points: torch.Tensor) -> torch.Tensor:
    """Read `data` trilinearly at points placed by `world_to_unit`. Outside it lies 0."""
    grid = unit_points.reshape(1, 1, 1, -1, 3)
    values = F.grid_sample(data[None, None], grid, align_corners=False)
    return values.reshape(unit_points.shape[:-1])


def resample(volume: Volume, transform: Matrix, shape: tuple[int, ...], affine: Matrix) -> Volume:
    """Move `volume` by `transform`, from millimetres to millimetres, onto the grid given."""
    data = torch.from_numpy(np.ascontiguousarray(volume.data))
    to_unit = torch.from_numpy(volume.world_to_unit() @ np.linalg.inv(transform) @ affine)[:3]
    x, y, z = (torch.arange(size)[:, None] * to_unit[:, axis] for axis, size in enumerate(shape))
    plane = (y[:, None] + z + to_unit[:, 3]).float()
    slabs = [interpolate(data, part[:, None, None] + plane) for part in x.float().split(SLAB)]
    return Volume(torch.cat(slabs).numpy(), affine)
