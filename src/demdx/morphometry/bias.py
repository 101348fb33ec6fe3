"""Correction of the scanner's slow changes of brightness across the brain.

The field is the exponential of a polynomial, fitted to white matter alone. Atrophy and partial
volume darken the cortex, and a field that was fitted there would take them for the scanner's.
"""

import numpy as np
from numpy.polynomial import legendre
from numpy.typing import NDArray

from demdx.mri.status import UnusableScanError
from demdx.mri.volume import Mask, Matrix, Volume

DEGREE = 3
BLOCK = 3  # The image is read in cubes of this many voxels a side.
ROUNDS = 30
LEAST_BLOCKS = 1000


def correct_bias(image: Volume, white: Mask) -> Volume:
    """Scale `image` so that white matter is 1 throughout. Most of `white` must be white matter."""
    places, values = _even_blocks(image, white)
    axes = [legendre.legvander(np.linspace(-1, 1, size), DEGREE) for size in white.shape]
    powers = np.argwhere(np.indices((DEGREE + 1,) * 3).sum(axis=0) <= DEGREE).T
    terms = np.prod([axes[i][places[i]][:, powers[i]] for i in range(3)], axis=0)
    weights = np.zeros((DEGREE + 1,) * 3)
    weights[*powers] = _fit_robustly(terms, np.log(values))
    field = np.einsum("abc,xa,yb,zc->xyz", weights, *axes, optimize=True)
    return Volume(image.data * np.exp(-field.astype(np.float32)), image.affine)


def _even_blocks(image: Volume, white: Mask) -> tuple[NDArray[np.intp], Matrix]:
    """Return the centres and means of the blocks in `white` that lie in one bright tissue."""
    corners = np.argwhere(white[1:-1:BLOCK, 1:-1:BLOCK, 1:-1:BLOCK]).T * BLOCK
    windows = np.lib.stride_tricks.sliding_window_view(image.data, (BLOCK,) * 3)
    blocks = windows[*corners].reshape(-1, BLOCK**3).astype(float)
    means = blocks.mean(axis=1)
    bright = np.flatnonzero(means > np.quantile(means, 0.75) / 2)
    if len(bright) < LEAST_BLOCKS:
        raise UnusableScanError("No white matter was found.")
    unevenness = blocks[bright].std(axis=1) / means[bright]
    chosen = bright[unevenness <= np.median(unevenness)]
    return corners[:, chosen] + BLOCK // 2, means[chosen]


def _fit_robustly(terms: Matrix, values: Matrix) -> Matrix:
    """Fit with Cauchy's weights, so that lesions and other tissues count little."""
    trust = np.ones(len(values))
    for _ in range(ROUNDS):
        weighted = terms.T * trust
        weights = np.linalg.lstsq(weighted @ terms, weighted @ values)[0]
        errors = np.abs(values - terms @ weights)
        trust = 1 / (1 + (errors / (2 * np.median(errors) + 1e-6)) ** 2)
    return np.asarray(weights)
