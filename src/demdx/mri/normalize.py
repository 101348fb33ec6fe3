"""From a head, its brain mask and a transform to the image that the models see."""

from dataclasses import dataclass

import numpy as np

from demdx.mri.load import UnusableScanError
from demdx.mri.template import load_template
from demdx.mri.volume import Mask, Matrix, Volume, Voxels, resample

MIN_BRAIN_ML = 50  # Less is a speck, with no shape to register.


@dataclass(frozen=True)
class Normalized:
    """A brain on the template's grid, from 0 to 1, and the transform that took it there."""

    image: Voxels
    mask: Mask
    to_template: Matrix


def extract_brain(head: Volume, mask: Mask) -> Volume:
    """Zero all but the brain, and scale it from the background's level to its 99.9th percentile.

    Brighter voxels are clipped, so that a hot voxel or a vessel cannot darken the rest.
    """
    inside = head.data[mask]
    if len(inside) * head.voxel_ml < MIN_BRAIN_ML:
        raise UnusableScanError("No brain was found in the image.")
    low, high = float(np.quantile(head.thin(4).data, 0.005)), float(np.quantile(inside, 0.999))
    if high <= low:
        raise UnusableScanError("The image is blank where the brain should be.")
    data = np.zeros_like(head.data)
    data[mask] = np.clip((inside - low) / (high - low), 0, 1)
    return Volume(data, head.affine)


def normalize(brain: Volume, mask: Mask, to_template: Matrix) -> Normalized:
    """Resample an extracted brain and its mask once, trilinearly, onto the template's grid."""
    template = load_template()
    image, share = (
        resample(Volume(data, brain.affine), to_template, template.data.shape, template.affine).data
        for data in (brain.data, mask.astype(np.float32))
    )
    inside = share >= 0.5
    image *= inside
    return Normalized(image / (image.max() or 1), inside, to_template)
