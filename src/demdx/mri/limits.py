"""The limits beyond which a result is rejected.

Correlation with the template sets none: it is negative for a sound T2, and severe atrophy lowers
it almost as far as a failed registration does.
"""

import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np


@dataclass(frozen=True)
class Limit:
    """The range that a measure must lie in, and what it means when it does not."""

    measure: str
    meaning: str
    usual: float
    low: float = -math.inf
    high: float = math.inf

    def strain(self, values: Any) -> Any:
        """Rescale so that the usual value is 0, and either limit is 1."""
        away = values - self.usual
        return np.maximum(away / (self.low - self.usual), away / (self.high - self.usual))


LIMITS = (
    Limit("brain_ml", "The mask is not the size of a brain", 1400, low=600, high=2500),
    Limit("coverage", "The field of view cuts off part of the brain", 1, low=0.82),
    Limit("cut", "A large part of the brain is cut off", 0.1, high=0.8),
    Limit("skull", "The mask takes in skull and scalp", 0, high=0.25),
    Limit("dice", "The brain's outline does not match the template's", 0.96, low=0.91),
    Limit("size", "The brain is not the template's size", 1.03, low=0.93, high=1.17),
    Limit("offset_mm", "The brain lies off the template's centre", 1, high=6),
    Limit("anatomy", "What lies inside the outline does not match the template", 0.5, low=0.1),
    Limit("stretch", "The brain had to be distorted to fit the template", 1.1, high=1.45),
    Limit("snr", "The image is mostly noise", 15, low=3),
    Limit("contrast", "The brain shows no contrast between tissues", 0.1, low=0.015),
    Limit(
        "rotation_degrees",
        "The head does not lie as the header says, so left and right are uncertain",
        10,
        high=80,
    ),
)


def find_faults(measures: Mapping[str, float], limits: Iterable[Limit] = LIMITS) -> list[str]:
    faults = []
    for limit in limits:
        value = measures.get(limit.measure)
        if value is None:
            faults.append(f"{limit.meaning} ({limit.measure} cannot be measured).")
        elif value < limit.low:
            faults.append(f"{limit.meaning} ({limit.measure} {value:.4g}, under {limit.low}).")
        elif value > limit.high:
            faults.append(f"{limit.meaning} ({limit.measure} {value:.4g}, over {limit.high}).")
    return faults
