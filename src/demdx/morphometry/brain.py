"""From a prepared T1 to its tissues, its regions and its maps in the template's space."""

from dataclasses import dataclass
from functools import cache

import numpy as np
import torch
from torch import Tensor

from demdx.morphometry.atlas import REGIONS, TOTALS
from demdx.morphometry.bias import correct_bias
from demdx.morphometry.fields import Warp, read
from demdx.morphometry.limits import LIMITS, PLAUSIBLE_ML
from demdx.morphometry.reference import SMOOTHING_MM, Labels, labels_on, numbers
from demdx.morphometry.tissue import CORTEX, NUCLEUS, classify, expected_labels, standardize
from demdx.morphometry.warp import find_warp
from demdx.mri.limits import find_faults
from demdx.mri.resampling import interpolate
from demdx.mri.template import load_template
from demdx.mri.volume import Mask, Matrix, Volume, Voxels, move

MAP_SPACING_MM = 2


@dataclass(frozen=True)
class Brain:
    """All that is measured on one T1."""

    # The person's anatomy, on the prepared scan's grid.
    corrected: Volume  # White matter is 1.
    csf: Voxels
    grey: Voxels
    white: Voxels
    labels: Labels
    warp: Warp  # From there to the template.
    # The template's anatomy. These include the head's size: a voxel's value times its volume is
    # a volume in the person's own space.
    grey_matter: Volume
    smoothed_grey_matter: Volume
    jacobian: Volume
    # By name.
    volumes: dict[str, float]  # mL in the person's own space, of `TOTALS` and `REGIONS`
    mean_grey: dict[str, float]  # of `grey_matter`, in the regions that have any
    measures: dict[str, float]
    faults: list[str]


def measure_brain(image: Volume, mask: Mask, to_template: Matrix) -> Brain:
    """Measure a T1 that `to_template` has brought onto the template's grid.

    Raises `UnusableScanError` if its tissues cannot be told apart.
    """
    corrected, rough = _standard(image, mask)
    warp = find_warp(rough, *_target())
    places = warp.move(_points(image, mask))
    standard = standardize(corrected.data[mask], expected_labels(places), NUCLEUS)
    voxels = classify(standard, places)
    csf, grey, white = (_fill(mask, shares) for shares in voxels.tissues())

    size = 1 / abs(float(np.linalg.det(to_template)))
    totals = [part.sum(dtype=float) for part in (mask, grey, white, csf)]
    sizes = voxels.sizes()
    counts = dict(zip(TOTALS, totals, strict=True))
    counts |= {name: sizes[region.number] for name, region in REGIONS.items()}
    volumes = {name: float(count) * image.voxel_ml * size for name, count in counts.items()}

    back = warp.inverse()
    modulated, jacobian = modulate(Volume(grey, image.affine), back, size)
    measures = {f"{name}_ml": volumes[name] for name in PLAUSIBLE_ML}
    measures["least_jacobian"] = float(min(warp.jacobian().min(), back.jacobian().min()))
    return Brain(
        corrected,
        csf,
        grey,
        white,
        _fill(mask, voxels.labels()),
        warp,
        modulated,
        modulated.smooth(SMOOTHING_MM),
        jacobian,
        volumes,
        _region_means(modulated),
        measures,
        find_faults(measures, LIMITS),
    )


def modulate(tissue: Volume, back: Warp, size: float) -> tuple[Volume, Volume]:
    """Carry a tissue to the template without changing its amount; also return the Jacobian.

    `back` leads from the template to the tissue's grid, where 1 mL is `size` mL of the person.
    """
    grid = load_template().thin(MAP_SPACING_MM)
    points = _points(grid, np.ones(grid.data.shape, bool)).reshape(*grid.data.shape, 3)
    jacobian = read(back.jacobian(), points)[0] * size
    unit = move(tissue.world_to_unit(), back.move(points).numpy())
    averaged = tissue.smooth(MAP_SPACING_MM / 3)
    carried = interpolate(torch.from_numpy(averaged.data), torch.from_numpy(unit).float())
    return Volume((carried * jacobian).numpy(), grid.affine), Volume(jacobian.numpy(), grid.affine)


def _standard(image: Volume, mask: Mask) -> tuple[Volume, Volume]:
    """Return the image without its bias, and that on the standard scale, before any warp."""
    labels = _unwarped_labels()
    white = numbers(lambda region: region.tissue == "white" or region.name == "brain_stem")
    corrected = correct_bias(image, mask & np.isin(labels, white))
    standard = standardize(corrected.data[mask], labels[mask], CORTEX)
    return corrected, Volume(_fill(mask, standard), image.affine)


@cache
def _target() -> tuple[Volume, Volume]:
    """Return the template on the standard scale, and where it has grey matter."""
    template = load_template()
    grey = np.isin(_unwarped_labels(), numbers(lambda region: region.has_grey))
    standard = _standard(template, template.data > 0)[1]
    return standard, Volume(grey.astype(np.float32), template.affine)


@cache
def _unwarped_labels() -> Labels:
    template = load_template()
    return labels_on(template.data.shape, template.affine)


def _region_means(grey_matter: Volume) -> dict[str, float]:
    labels = labels_on(grey_matter.data.shape, grey_matter.affine)
    return {
        name: float(grey_matter.data[labels == region.number].mean(dtype=float))
        for name, region in REGIONS.items()
        if region.has_grey
    }


def _points(volume: Volume, mask: Mask) -> Tensor:
    return torch.from_numpy(move(volume.affine, np.argwhere(mask))).float()


def _fill(mask: Mask, values: np.ndarray) -> np.ndarray:
    filled = np.zeros(mask.shape, values.dtype)
    filled[mask] = values
    return filled
