"""An analysis's measurements beside its people, and their norms among its training controls."""

from dataclasses import dataclass
from typing import Self

import pandas as pd

from demdx.models.folds import Folds
from demdx.morphometry import inputs
from demdx.morphometry.norms import Norms
from demdx.tables.dictionary import Variable

CONTROL = "NC"


@dataclass(frozen=True)
class Measured:
    folds: Folds
    scans: dict[str, int]  # As in the plan.
    table: pd.DataFrame  # participants.parquet, with whatever those scans measure.
    variables: list[Variable]

    @classmethod
    def of(cls, folds: Folds, from_scans: bool) -> Self:
        """`from_scans` says that the scans are measured, for an input or for a method."""
        plan = folds.plan
        if not from_scans:
            return cls(folds, {}, folds.table, plan.variables)
        scans = plan.measured or plan.scans
        variables = {one.name: one for one in [*inputs.variables(), *plan.variables]}
        table = inputs.with_measurements(folds.table, scans)
        return cls(folds, scans, table, list(variables.values()))

    def norms(self, minimum: int) -> Norms:
        """Learn from the controls whom the saved model is trained on, and from nobody else."""
        training = self.folds.sets(self.folds.plan.fits[-1]) == "train"
        controls = self.table[training & (self.table["primary_diagnosis"] == CONTROL)]
        return Norms.fit(controls, self.variables, minimum)
