"""Measures of a normalized brain, and the limits beyond which it is rejected."""

import math
from dataclasses import dataclass

import numpy as np
import torch

from demdx.mri.normalize import Normalized
from demdx.mri.register import correlation_ratio, intensity_bins
from demdx.mri.template import load_template
from demdx.mri.volume import Volume, degrees_turned


@dataclass(frozen=True)
class Limit:
    """The range that one measure must lie in, and what it means when it does not."""

    measure: str
    meaning: str
    low: float = -math.inf
    high: float = math.inf


LIMITS = (
    Limit("brain_ml", "The mask is not the size of a brain", low=600, high=2500),
    Limit("dice", "The brain's outline does not match the template's", low=0.85),
)


def measure(result: Normalized) -> dict[str, float]:
    template = load_template()
    inside = template.data > 0
    return {
        "correlation": float(np.corrcoef(result.image[inside], template.data[inside])[0, 1]),
        "dice": float(2 * (result.mask & inside).sum() / (result.mask.sum() + inside.sum())),
        "brain_ml": float(result.mask.sum() / 1000 / np.linalg.det(result.to_template)),
    }


def find_faults(measures: dict[str, float]) -> list[str]:
    return []
