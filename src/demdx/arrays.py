"""Names for the kinds of array that every package passes around."""

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Singles = NDArray[np.float32]
Marks = NDArray[np.bool_]
