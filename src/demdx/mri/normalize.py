"""From a head, its brain mask and a transform to the image that the models see."""

from dataclasses import dataclass

import numpy as np

from demdx.mri.resampling import resample
from demdx.mri.status import UnusableScanError
from demdx.mri.template import load_template
from demdx.mri.volume import Box, Mask, Matrix, Volume, Voxels, move

NO_BRAIN = "No brain was found in the image."
MIN_BRAIN_ML = 50  # Less is a speck, with no shape to register.


@dataclass(frozen=True)
class Normalized:
    """A brain on the template's grid, from 0 to 1, and the transform that took it there."""

    image: Voxels
    mask: Mask
    to_template: Matrix
    native: Volume  # The brain before resampling.


def extract_brain(head: Volume, mask: Mask) -> Volume:
    return Volume(rescale(head, mask).data * mask, head.affine)


def rescale(head: Volume, mask: Mask) -> Volume:
    """Scale from the background's level to the brain's 99.9th percentile.

    Brighter voxels are clipped, so that a hot voxel or a vessel cannot darken the rest.
    """
    data = head.data - np.float32(head.intensity_range()[0])
    inside = data[mask]
    tissue = inside[inside > 0]
    if len(tissue) * head.voxel_ml < MIN_BRAIN_ML:
        raise UnusableScanError(NO_BRAIN)
    data /= np.quantile(tissue, 0.999)
    return Volume(data.clip(0, 1, out=data), head.affine)


def normalize(brain: Volume, mask: Mask, to_template: Matrix) -> Normalized:
    """Resample an extracted brain and its mask once, trilinearly, onto the template's grid."""
    template = load_template()
    box = _reach(mask, np.linalg.inv(template.affine) @ to_template @ brain.affine)
    part = template.crop(box)
    image, inside = np.zeros_like(template.data), np.zeros(template.data.shape, bool)
    if part.data.size:
        values, share = (
            resample(Volume(data, brain.affine), to_template, part.data.shape, part.affine).data
            for data in (brain.data, mask.astype(np.float32))
        )
        inside[box] = share >= 0.5
        image[box] = values * inside[box]
    return Normalized(image / (image.max() or 1), inside, to_template, brain)


def _reach(mask: Mask, to_grid: Matrix) -> Box:
    """Bound the voxels of another grid that `mask` can touch; the rest need no resampling."""
    i, j = np.nonzero(mask.any(axis=2))
    first, last = mask.argmax(axis=2), mask.shape[2] - 1 - mask[..., ::-1].argmax(axis=2)
    ends = move(to_grid, np.vstack([np.column_stack([i, j, k[i, j]]) for k in (first, last)]))
    spare = np.abs(to_grid[:3, :3]).sum(axis=1)
    bounds = np.ceil([ends.min(axis=0) - spare, ends.max(axis=0) + spare]).clip(min=0).astype(int)
    return tuple(slice(start, stop) for start, stop in bounds.T)
