"""Measures of a normalized brain, and the limits beyond which it is rejected.

Correlation with the template is recorded but sets no limit: it is negative for a sound T2, and
severe atrophy lowers it almost as far as a failed registration does.
"""

import math
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import torch
from scipy import ndimage

from demdx.mri.normalize import Normalized
from demdx.mri.register import correlation_ratio, intensity_bins
from demdx.mri.template import load_template
from demdx.mri.volume import Volume, degrees_turned

DETAIL_MM = (2, 10)  # The blurs between which anatomy lies: noise is finer, a bias field coarser.


@dataclass(frozen=True)
class Limit:
    """The range that a measure must lie in, and what it means when it does not."""

    measure: str
    meaning: str
    low: float = -math.inf
    high: float = math.inf


LIMITS = (
    Limit("brain_ml", "The mask is not the size of a brain", low=600, high=2500),
    Limit("dice", "The brain's outline does not match the template's", low=0.9),
    Limit("anatomy", "What lies inside the outline does not match the template", low=0.1),
    Limit("stretch", "The brain had to be distorted to fit the template", high=1.45),
    Limit(
        "rotation_degrees",
        "The head does not lie as the header says, so left and right are uncertain",
        high=80,
    ),
)


@dataclass(frozen=True)
class Checked:
    """A brain with its measures, and a sentence for each limit that it does not meet."""

    brain: Normalized
    measures: dict[str, float]
    faults: list[str]


def check(brain: Normalized) -> Checked:
    """Judge a result, whichever tools made it."""
    measures = _measure(brain)
    return Checked(brain, measures, _find_faults(measures))


def _measure(result: Normalized) -> dict[str, float]:
    """Return the measures, without those that are undefined."""
    template = load_template()
    inside = template.data > 0
    scales = np.linalg.svd(result.to_template[:3, :3], compute_uv=False)
    with np.errstate(invalid="ignore"):
        correlation = np.corrcoef(result.image[inside], template.data[inside])[0, 1]
    measures = {
        "correlation": correlation,
        "dice": 2 * (result.mask & inside).sum() / (result.mask.sum() + inside.sum()),
        "anatomy": _anatomy(result),
        "brain_ml": result.mask.sum() * template.voxel_ml / scales.prod(),
        "stretch": scales.max() / scales.min(),
        "rotation_degrees": degrees_turned(result.to_template),
    }
    return {name: round(float(value), 6) for name, value in measures.items() if np.isfinite(value)}


def _find_faults(measures: Mapping[str, float]) -> list[str]:
    faults = []
    for limit in LIMITS:
        value = measures.get(limit.measure)
        if value is None:
            faults.append(f"{limit.meaning} ({limit.measure} cannot be measured).")
        elif value < limit.low:
            faults.append(f"{limit.meaning} ({limit.measure} {value:.4g}, under {limit.low}).")
        elif value > limit.high:
            faults.append(f"{limit.meaning} ({limit.measure} {value:.4g}, over {limit.high}).")
    return faults


def _anatomy(result: Normalized) -> float:
    """Return the root of the correlation ratio between the brain's detail and the template.

    The edge of the brain is left out, because anything of the right shape would match there.
    """
    template = load_template().thin(2)
    image, mask = result.image[::2, ::2, ::2], result.mask[::2, ::2, ::2]
    core = ndimage.binary_erosion(mask & (template.data > 0), iterations=2)
    if not core.any():
        return math.nan

    def blur(data: np.ndarray, sigma: float) -> np.ndarray:
        total, weight = (
            Volume(part.astype(np.float32), template.affine).smooth(sigma).data[core]
            for part in (data * core, core)
        )
        return np.asarray(total / weight)

    detail = blur(image, DETAIL_MM[0]) - blur(image, DETAIL_MM[1])
    bins = intensity_bins(template.data[core])
    return math.sqrt(correlation_ratio(torch.from_numpy(detail), bins))
