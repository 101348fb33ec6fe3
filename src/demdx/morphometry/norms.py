"""What each measurement usually is, for a person's age, sex and head size."""

from collections.abc import Sequence
from typing import Self

import numpy as np
import pandas as pd
from pydantic import BaseModel
from scipy.special import ndtri, stdtr

from demdx.arrays import Floats
from demdx.morphometry.inputs import GROUP, head_size
from demdx.tables.dictionary import Variable

NORMS_FILE = "norms.json"  # In a model folder.
AGE, SEX = "NACCAGE", "SEX"
FEWEST = 10  # Controls, whatever the study's smallest group.
KNOWN = 0.8  # The share of the controls who must have a covariate.
LINEAR_BELOW = 0.1  # Of a measurement's mean. Above that its scale is logarithmic.


class Norm(BaseModel, frozen=True):
    """The controls' means and covariances of the covariates and, last, of one measurement.

    These give its regression on whichever covariates a person has.
    """

    variable: Variable
    covariates: list[str]
    people: int
    unit: float
    mean: list[float]
    covariance: list[list[float]]

    @classmethod
    def fit(
        cls, variable: Variable, covariates: list[str], controls: pd.DataFrame, fewest: int
    ) -> Self | None:
        """Return None if too few controls differ in the measurement."""
        table = controls.reindex(columns=[*covariates, variable.name]).astype(float)
        table = table.dropna(subset=variable.name)
        table = table.loc[:, table.count() >= KNOWN * len(table)].dropna()
        table = table.loc[:, [_varies(column, fewest) for _, column in table.items()]]
        if variable.name not in table:
            return None
        unit = LINEAR_BELOW * float(table[variable.name].abs().mean())
        table[variable.name] = np.arcsinh(table[variable.name] / unit)
        return cls(
            variable=variable,
            covariates=list(table.columns[:-1]),
            people=len(table),
            unit=unit,
            mean=table.mean().tolist(),
            covariance=table.cov().to_numpy().tolist(),
        )

    def shares_below(self, values: Floats, covariates: Floats) -> Floats:
        """Give each value's place in Student's prediction distribution for a new control."""
        mean, covariance, n = np.array(self.mean), np.array(self.covariance), self.people
        shares, known = np.empty(len(values)), ~np.isnan(covariates)
        for pattern in np.unique(known, axis=0):
            rows, used = (known == pattern).all(axis=1), np.flatnonzero(pattern)
            precision = np.linalg.pinv(covariance[np.ix_(used, used)], hermitian=True)
            slopes, away = precision @ covariance[used, -1], covariates[rows][:, used] - mean[used]
            freedom = n - 1 - len(used)
            variance = (covariance[-1, -1] - covariance[-1, used] @ slopes) * (n - 1) / freedom
            leverage = 1 / n + (away @ precision * away).sum(axis=1) / (n - 1)
            residual = np.arcsinh(values[rows] / self.unit) - mean[-1] - away @ slopes
            shares[rows] = stdtr(freedom, residual / np.sqrt(variance * (1 + leverage)))
        return shares


def _varies(column: "pd.Series[float]", fewest: int) -> bool:
    """If most people share one value, such as a sex, a few others' values could be worked out."""
    others = len(column) - max(column.value_counts(), default=0)
    return len(column) >= fewest and (others >= fewest or others > len(column) / 2)


class Norms(BaseModel, frozen=True):
    """A norm for each measurement that enough controls have. It holds nobody's own value."""

    norms: list[Norm] = []

    @classmethod
    def fit(cls, controls: pd.DataFrame, variables: Sequence[Variable], minimum: int) -> Self:
        """Those of `variables` that are measurements get norms. Others may give the head's size."""
        norms = []
        measurements = [one for one in variables if (one.group, one.kind) == (GROUP, "number")]
        for variable in (one for one in measurements if one.name in controls):
            size = head_size(variable, variables)
            covariates = [name for name in (AGE, SEX, size) if name and name != variable.name]
            norms.append(Norm.fit(variable, covariates, controls, max(minimum, FEWEST)))
        return cls(norms=[norm for norm in norms if norm])

    @property
    def columns(self) -> list[str]:
        """All that `percentiles` looks at."""
        names = (name for one in self.norms for name in (*one.covariates, one.variable.name))
        return list(dict.fromkeys(names))

    def percentiles(self, table: pd.DataFrame) -> pd.DataFrame:
        """Place each row's measurements from 0 to 100 among like controls. Gaps stay gaps."""
        place = {name: number for number, name in enumerate(self.columns)}
        values = table.reindex(columns=list(place)).to_numpy(float, na_value=np.nan)
        shares = {
            one.variable.name: one.shares_below(
                values[:, place[one.variable.name]], values[:, [place[c] for c in one.covariates]]
            )
            for one in self.norms
        }
        return 100 * pd.DataFrame(shares, table.index)


def as_z(percentiles: pd.DataFrame) -> pd.DataFrame:
    """Turn percentiles into standard deviations of the controls, up to six either way."""
    return pd.DataFrame(ndtri(percentiles / 100), percentiles.index).clip(-6, 6)
