"""Split conformal prediction, for each diagnosis separately."""

import numpy as np

from demdx.arrays import Floats


def conformal_limit(chances: Floats, coverage: float) -> float | None:
    """Return a probability that at least a share `coverage` of new people with a diagnosis reach.

    `chances` were given to n held-out people who have it. A new one falls below the k-th lowest
    with probability k / (n + 1), so k may be (n + 1)(1 - coverage), rounded down. Taking one off
    and interpolating keeps that guarantee, and covers 1 / (n + 1) more on average, whatever n is.
    Too few people give no limit.
    """
    rank = round((len(chances) + 1) * (1 - coverage), 9)
    if rank < 1:
        return None
    return float(np.interp(rank - 1, np.arange(len(chances)) + 1, np.sort(chances)))
