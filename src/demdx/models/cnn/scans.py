"""Scans as the network takes them."""

from typing import Self

import nibabel as nib
import numpy as np
import torch
import torch.nn.functional as F
from pydantic import BaseModel
from torch import Tensor

from demdx.errors import InputError
from demdx.mri.files import ScanFiles
from demdx.mri.load import read_result
from demdx.mri.volume import Matrix, Voxels, matrix

BRIGHTEST = 8  # In multiples of the volume's mean.


class Grid(BaseModel, frozen=True):
    """The grid of the scans' files, and the coarser one that the network sees."""

    stored_shape: tuple[int, ...]
    stored_affine: list[list[float]]
    downsample: int

    @classmethod
    def of(cls, scan: ScanFiles, downsample: int) -> Self:
        image = nib.Nifti1Image.from_filename(scan.corrected)
        affine = image.header.get_best_affine().tolist()
        return cls(stored_shape=image.shape, stored_affine=affine, downsample=downsample)

    @property
    def shape(self) -> tuple[int, ...]:
        return tuple(size // self.downsample for size in self.stored_shape)

    @property
    def affine(self) -> Matrix:
        coarser = matrix(np.eye(3) * self.downsample, (self.downsample - 1) / 2)
        return np.asarray(self.stored_affine @ coarser)

    def read(self, scan: ScanFiles) -> Tensor:
        if Grid.of(scan, self.downsample) != self:
            raise InputError(f"{scan.corrected} is not on the CNN's grid. Measure the scan again.")
        return self.scale(read_result(scan.corrected).data)

    def scale(self, brain: Voxels) -> Tensor:
        """Downsample, divide by the mean and clip, giving 1 x `shape` in half precision."""
        voxels = F.avg_pool3d(torch.from_numpy(brain)[None], self.downsample)
        return (voxels / voxels.mean()).clamp(0, BRIGHTEST).half()
