"""Split conformal prediction, for each diagnosis separately."""

import math

import numpy as np
from numpy.typing import NDArray


def conformal_limit(chances: NDArray[np.float64], coverage: float) -> float | None:
    """Return the probability that a share `coverage` of new people with a diagnosis will reach.

    `chances` were given to held-out people who have it. Of n such people and a new one, the new
    one is among the lowest k with probability k / (n + 1). Too few people give no limit.
    """
    rank = math.floor(round((len(chances) + 1) * (1 - coverage), 9))
    return float(np.sort(chances)[rank - 1]) if rank else None
