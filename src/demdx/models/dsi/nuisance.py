"""Removing what age, sex, education, head size and the scanner do to a measure in controls."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd
from pydantic import BaseModel

from demdx.arrays import Floats, Marks, Singles
from demdx.json_files import read_json
from demdx.models.dsi.curves import MINIMUM
from demdx.models.dsi.hierarchy import Node
from demdx.models.interface import People
from demdx.morphometry.inputs import GROUP, head_size
from demdx.morphometry.norms import AGE, SEX
from demdx.tables.categories import as_numbers

SCANNER = "scanner"  # A table's own variable, or else what a person's first scan says.
AGE_AND_SEX, EDUCATION = (AGE, SEX), ("EDUC", "education_level")
REMOVED = {
    "tests": (*AGE_AND_SEX, *EDUCATION),
    "csf": AGE_AND_SEX,
    "structure": (*AGE_AND_SEX, SCANNER),
    "lesions": (*AGE_AND_SEX, SCANNER),
}


class Covariates(BaseModel, frozen=True):
    """What is removed from measures, and is no measure itself."""

    variables: list[str]
    head_sizes: dict[str, str]  # For each volume, the variable that holds its head's size.
    scanners: list[float]  # The codes of those that enough controls were scanned on.

    @classmethod
    def find(cls, controls: People) -> Self:
        measured = [variable for variable in controls.variables if variable.group == GROUP]
        sizes = {one.name: head_size(one, measured) for one in measured}
        sizes = {name: size for name, size in sizes.items() if size in controls.table}
        names = dict.fromkeys([*AGE_AND_SEX, *EDUCATION, *sizes.values()])
        counts = pd.Series(_scanners(controls)).value_counts()
        return cls(
            variables=[name for name in names if name in controls.table],
            head_sizes=sizes,
            scanners=sorted(counts.index[counts >= MINIMUM]),
        )

    def of(self, people: People) -> Floats:
        """Return covariates x people: `variables`, then a 1 or 0 for each scanner."""
        table = people.table[self.variables].to_numpy(float).T
        if not self.scanners:
            return table
        on = _scanners(people) == np.array(self.scanners)[:, None]
        return np.vstack([table, np.where(on.any(axis=0), on, np.nan)])

    def wanted(self, measures: Sequence[Node]) -> Marks:
        """Return measures x covariates. Codes cannot be corrected."""
        names = [*self.variables, *[SCANNER] * len(self.scanners)]
        removed = [
            () if one.category else (*REMOVED.get(one.kind, ()), self.head_sizes.get(one.name))
            for one in measures
        ]
        return np.array([[name in own for name in names] for own in removed], bool)


@dataclass(frozen=True)
class Nuisance:
    means: Floats  # covariates, in controls
    slopes: Floats  # features x covariates

    @classmethod
    def learn(cls, values: Singles, covariates: Floats, wanted: Marks) -> Self:
        """Regress controls' features x people on the covariates that each has `wanted`.

        A feature stays as it is unless `MINIMUM` controls have it for each coefficient.
        """
        known = np.count_nonzero(~np.isnan(covariates), axis=1)
        means = np.nansum(covariates, axis=1) * (known >= MINIMUM) / known.clip(1)
        design, slopes = np.nan_to_num(covariates - means[:, None]), np.zeros(wanted.shape)
        for row in np.flatnonzero(wanted.any(axis=1)):
            has = ~np.isnan(values[row])
            own = design[:, has]
            used = wanted[row] & (known >= MINIMUM) & (own != own[:, :1]).any(axis=1)
            if has.sum() >= MINIMUM * (1 + used.sum()):
                own = own[used] - own[used].mean(axis=1, keepdims=True)
                scale = own.std(axis=1)  # A head in cubic millimetres would swamp the others.
                own /= scale[:, None]
                target = values[row, has] - values[row, has].mean(dtype=float)
                slopes[row, used] = np.linalg.lstsq(own @ own.T, own @ target, 1e-10)[0] / scale
        return cls(means, slopes)

    def remove(self, values: Singles, covariates: Floats) -> Singles:
        """Bring values to the average control's covariates. An unknown covariate is average."""
        unusual, corrected = np.nan_to_num(covariates - self.means[:, None]), values.copy()
        for row in np.flatnonzero(self.slopes.any(axis=1)):
            corrected[row] -= self.slopes[row] @ unusual
        return corrected


def _scanners(people: People) -> Floats:
    if SCANNER in people.table:
        return people.table[SCANNER].to_numpy(float)
    first = [own[0] if own else None for own in people.scans]
    named = {scan: read_json(scan.measured)["scanner"] for scan in set(first) if scan}
    names = pd.Series([scan and named[scan] for scan in first], dtype="str")
    return as_numbers(names.to_frame(SCANNER))[SCANNER].to_numpy(float)
