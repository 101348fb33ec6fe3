"""Measures of a normalized brain's quality. None assumes a particular contrast."""

import math
from functools import cache

import numpy as np
import torch
from scipy import ndimage

from demdx.mri.normalize import Normalized
from demdx.mri.register import correlation_ratio, intensity_bins
from demdx.mri.template import load_template
from demdx.mri.volume import Mask, Matrix, Volume, Voxels, degrees_turned, move

STEP_MM = 2
THINNED = np.s_[::STEP_MM, ::STEP_MM, ::STEP_MM]
DETAIL_MM = (2, 10)  # The blurs between which anatomy lies: noise is finer, a bias field coarser.
LAYERS = 10  # Of `STEP_MM` each, from the mask's surface inwards.
END_MM = 4
SIGNATURE_POINTS = 1024


def measure(result: Normalized) -> dict[str, float]:
    """Return the measures, without those that are undefined."""
    template = load_template()
    inside = template.data > 0
    scales = np.linalg.svd(result.to_template[:3, :3], compute_uv=False)
    with np.errstate(invalid="ignore", divide="ignore"):
        measures = {
            "correlation": np.corrcoef(result.image[inside], template.data[inside])[0, 1],
            **_outline(result.mask[THINNED], _in_view(result.native, result.to_template)),
            "anatomy": likeness(result, template.data),
            "contrast": _contrast(result.image[THINNED], result.mask[THINNED]),
            "brain_ml": result.mask.sum() * template.voxel_ml / scales.prod(),
            "stretch": scales.max() / scales.min(),
            "rotation_degrees": degrees_turned(result.to_template),
            "cut": _cut(result.native),
            "skull": _skull(result.image[THINNED], result.mask[THINNED]),
            "snr": signal_to_noise(result.native.data),
        }
    return {name: round(float(value), 6) for name, value in measures.items() if np.isfinite(value)}


def signal_to_noise(brain: Voxels) -> float:
    """Divide the median intensity by the noise, which is judged from its finest wavelets.

    The estimate is Donoho and Johnstone's (1994), in the plane where it is largest, since slices
    may have been interpolated. It needs no background, which is often zeroed.
    """
    even = brain[tuple(slice(size - size % 2) for size in brain.shape)]
    corners = [even[i::2, j::2, k::2] for i, j, k in np.ndindex(2, 2, 2)]
    whole = np.logical_and.reduce([corner > 0 for corner in corners])
    if not whole.any():
        return math.nan
    cubes = np.stack([corner[whole] for corner in corners]).reshape(2, 2, 2, -1)
    squares = (np.moveaxis(cubes, axis, 0)[0] for axis in range(3))
    noise = max(np.median(np.abs(a - b - c + d)) for (a, b), (c, d) in squares) / 2 / 0.6745
    return float(np.median(cubes[0, 0, 0]) / noise)


def detail(image: Voxels, core: Mask) -> Voxels:
    """Return what lies between the two blurs, for each voxel of `core` on the thinned grid."""
    grid = load_template().thin(STEP_MM)
    box = grid.box_around(core, 0)

    def blur(sigma: float) -> Voxels:
        total, weight = (
            Volume(part[box].astype(np.float32), grid.affine).smooth(sigma).data[core[box]]
            for part in (image * core, core)
        )
        return np.asarray(total / weight)

    return blur(DETAIL_MM[0]) - blur(DETAIL_MM[1])


def likeness(result: Normalized, other: Voxels) -> float:
    """Return how well `other` explains the brain's detail, from 0 to 1, whatever the contrasts.

    It is the root of the correlation ratio. The brain's edge is left out, because anything of the
    right shape would match there.
    """
    image, other = result.image[THINNED], other[THINNED]
    core = ndimage.binary_erosion(result.mask[THINNED] & (other > 0), iterations=2)
    if not core.any():
        return math.nan
    values = torch.from_numpy(detail(image, core))
    return math.sqrt(correlation_ratio(values, intensity_bins(other[core])))


def signature(result: Normalized) -> str:
    """Say at fixed points whether the brain is brighter than nearby: its folds, as hex digits."""
    core, points = _signature_points()
    chosen = detail(result.image[THINNED], core)[points]
    return np.packbits(chosen > np.median(chosen)).tobytes().hex()


@cache
def _signature_points() -> tuple[Mask, np.ndarray]:
    """Choose cortex where the template is featureless, because people differ there."""
    template = load_template().data[THINNED]
    core = ndimage.binary_erosion(template > 0, iterations=3)
    flatness, grey = np.abs(detail(template, core)), template[core]
    low, high = np.quantile(grey, [0.2, 0.6])
    free = np.flatnonzero((flatness < np.quantile(flatness, 0.15)) & (grey > low) & (grey < high))
    return core, free[np.linspace(0, len(free) - 1, SIGNATURE_POINTS).astype(int)]


def _in_view(native: Volume, to_template: Matrix) -> Mask:
    """Mark the voxels of the thinned template's brain that the scan's field of view holds."""
    template = load_template().thin(STEP_MM)
    seen = template.data > 0
    to_unit = native.world_to_unit() @ np.linalg.inv(to_template) @ template.affine
    seen[seen] = (np.abs(move(to_unit, np.argwhere(seen))) <= 1).all(axis=1)
    return seen


def _outline(mask: Mask, seen: Mask) -> dict[str, float]:
    """Compare the mask with as much of the template's brain as is in view."""
    whole = load_template().data[THINNED] > 0
    mask = mask & (seen | ~whole)
    offset = np.subtract(ndimage.center_of_mass(mask), ndimage.center_of_mass(seen))
    return {
        "coverage": seen.sum() / whole.sum(),
        "dice": 2 * (mask & seen).sum() / (mask.sum() + seen.sum()),
        "size": mask.sum() / seen.sum(),
        "offset_mm": float(np.linalg.norm(offset)) * STEP_MM,
    }


def _cut(brain: Volume) -> float:
    """Return the brain's widest end, as a share of its widest slice in the same direction.

    A whole brain tapers at all six ends. This needs no registration, which can hide a cut by
    stretching what is left.
    """
    inside, shares = brain.data > 0, []
    for axis, spacing in enumerate(brain.spacing):
        areas = np.trim_zeros(inside.sum(axis=tuple({0, 1, 2} - {axis})))
        end = math.ceil(END_MM / spacing)
        shares.append(max(*areas[:end], *areas[-end:]) / areas.max())
    return float(max(shares))


def _contrast(image: Voxels, mask: Mask) -> float:
    core = ndimage.binary_erosion(mask, iterations=2)
    return float(detail(image, core).std() / image[core].mean()) if core.any() else math.nan


def _skull(image: Voxels, mask: Mask) -> float:
    """Return how much darker a layer of the mask is than those on both sides of it, from 0 to 1.

    Bone is dark between scalp and brain in every sequence. Fluid has no bright layer outside it.
    """
    depth = ndimage.distance_transform_cdt(mask, "taxicab")
    if depth.max() <= LAYERS:
        return math.nan
    layers = np.array([np.median(image[depth == one]) for one in range(1, LAYERS + 1)])
    outer, inner = np.maximum.accumulate(layers), np.maximum.accumulate(layers[::-1])[::-1]
    return float(np.nan_to_num((np.minimum(outer, inner) - layers) / inner).max())
