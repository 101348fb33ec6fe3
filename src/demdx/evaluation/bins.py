"""Gathering people into groups, so that no figure has a point for a person."""

import numpy as np
from numpy.typing import NDArray

from demdx.arrays import Floats


def bin_values(values: Floats, minimum: int, most: int) -> NDArray[np.intp]:
    """Number up to `most` bins from the lowest values, each of `minimum` people or more.

    Equal values share a bin. There must be at least `minimum` values.
    """
    levels, level, counts = np.unique(values, return_inverse=True, return_counts=True)
    size, below = max(minimum, -(-len(values) // most)), counts.cumsum()
    ends, done = [], 0
    while (end := int(np.searchsorted(below, done + size))) < len(levels):
        done = below[end]
        if len(values) - done < max(minimum, size // 2):
            break
        ends.append(end)
    return np.searchsorted(ends, level)


def bin_points(points: Floats, size: int) -> list[Floats]:
    """Halve points along their longer side, for as long as each half keeps `size` of them."""
    if len(points) < 2 * size:
        return [points]
    order = np.argsort(points[:, np.ptp(points, axis=0).argmax()], kind="stable")
    return [part for half in np.array_split(order, 2) for part in bin_points(points[half], size)]
