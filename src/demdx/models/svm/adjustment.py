"""Removing age, sex and head size from every voxel at once, by Gaussian process regression.

All voxels share one covariance function, so the regression is a matrix over people, and is applied
to a kernel without touching the maps.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from pydantic import BaseModel
from scipy import linalg
from scipy.interpolate import RegularGridInterpolator
from scipy.spatial.distance import cdist

from demdx.arrays import Floats
from demdx.morphometry.inputs import INTRACRANIAL
from demdx.morphometry.norms import AGE, SEX

# The grid on which a model keeps its correction. It says nothing of who was trained on.
DEVIATIONS = np.linspace(-4, 4, 65)
AXES = {AGE: DEVIATIONS, SEX: np.array([-1.0, 0, 1]), INTRACRANIAL: DEVIATIONS}
NODES = np.stack(np.meshgrid(*AXES.values(), indexing="ij"), axis=-1)
# Variances are relative to the noise's. The linear part's is so wide that it is removed whole.
LINEAR, CURVED, LENGTHS = 100.0, (0.0, 0.01, 0.03, 0.1, 0.3, 1.0, 3.0, 10.0), (1.0, 2.0, 4.0)


class Covariates(BaseModel, frozen=True):
    scales: dict[str, tuple[float, float]]  # The centre and unit of each that varies in training.

    @classmethod
    def learn(cls, table: pd.DataFrame) -> Self:
        scales = {name: (table[name].mean(), table[name].std()) for name in AXES}
        scales[SEX] = (1.5, 0.5)
        return cls(scales={name: scales[name] for name in AXES if table[name].nunique() > 1})

    def place(self, table: pd.DataFrame) -> Floats:
        """Return people x `AXES`. What is missing is at the centre."""
        places = {name: (table[name] - mid) / unit for name, (mid, unit) in self.scales.items()}
        return pd.DataFrame(places, table.index, list(AXES), float).fillna(0).to_numpy()


@dataclass(frozen=True)
class Process:
    """A linear covariance function plus a squared exponential one."""

    curved: float
    length: float

    @classmethod
    def likeliest(cls, places: Floats, kernel: Floats) -> Self:
        """Maximize the marginal likelihood of all voxels, the noise's variance profiled out."""
        freedom = len(places) - 1 - np.linalg.matrix_rank(places)  # What the linear part leaves.

        def loss(process: Self) -> float:
            factor = process._factor(places)
            unexplained = np.trace(linalg.cho_solve(factor, kernel))
            return float(freedom * np.log(unexplained) + 2 * np.log(factor[0].diagonal()).sum())

        return min((cls(curved, length) for curved in CURVED for length in LENGTHS), key=loss)

    def expected(self, places: Floats, known: Floats, values: Floats) -> Floats:
        """Regress the columns of `values` on the places `known`, and predict them at `places`."""
        solved: Floats = linalg.cho_solve(self._factor(known), values)
        return self._covariance(places, known) @ solved

    def remover(self, places: Floats, fitted: NDArray[np.intp]) -> Floats:
        """Return the matrix that leaves everyone's residuals from a regression on rows `fitted`."""
        everyone = np.eye(len(places))
        return everyone - self.expected(places, places[fitted], everyone[fitted])

    def _covariance(self, first: Floats, second: Floats) -> Floats:
        near = np.exp(-cdist(first, second, "sqeuclidean") / (2 * self.length**2))
        return np.asarray(LINEAR * (1 + first @ second.T) + self.curved * near)

    def _factor(self, places: Floats) -> tuple[Floats, bool]:
        factor, lower = linalg.cho_factor(self._covariance(places, places) + np.eye(len(places)))
        return factor, lower


def interpolate(corrections: Floats, places: Floats) -> Floats:
    """Read values at `NODES` for each person. Beyond the grid they go on in a straight line."""
    read = RegularGridInterpolator(AXES.values(), corrections, bounds_error=False, fill_value=None)
    return np.asarray(read(places))
