"""An analysis's people as methods take them, and what each is to each fit."""

from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np
import pandas as pd

from demdx import layout
from demdx.models.interface import People
from demdx.mri.files import ScanFiles
from demdx.mri.manifest import read_scans
from demdx.selection.plan import Plan
from demdx.tables.categories import as_numbers
from demdx.tables.task import DIAGNOSIS


@dataclass(frozen=True)
class Folds:
    plan: Plan
    table: pd.DataFrame  # participants.parquet
    people: People  # The same rows.

    @classmethod
    def read(cls, files: layout.AnalysisFiles, with_scans: bool) -> Self:
        plan, table = Plan.read(files.plan), pd.read_parquet(files.participants)
        scans = read_scans(layout.GOOD_SCANS) if with_scans and plan.scans else []
        return cls(plan, table, _people(table, plan, {scan.id for scan in scans}))

    def sets(self, fit: str) -> "pd.Series[str]":
        """Say what each person is to this fit; null for those whom it has nothing to do with."""
        test, validation = self.plan.parts(fit)
        fold = self.table["fold"].to_numpy(float, na_value=np.nan)
        sets = pd.Series("train", self.table.index, dtype="str")
        sets[fold == validation] = "validation"
        sets[fold == test] = "test" if self.plan.folds == 1 else "cv"
        sets[np.isnan(fold)] = "external"
        return sets if fit == self.plan.fits[-1] else sets.mask(sets == "external")

    def train_and_validation(self, fit: str) -> tuple[People, People]:
        sets = self.sets(fit)
        train, validation = ((sets == name).to_numpy() for name in ("train", "validation"))
        return self.people.take(train), self.people.take(validation)

    def held_out(self, fit: str) -> People:
        return self.people.take(self.sets(fit).isin(["test", "cv", "external"]).to_numpy())

    def predictions(self, fit: str, people: People, chances: pd.DataFrame) -> pd.DataFrame:
        """Name the `people` whom a fit gave `chances`, keeping their rows' numbers as the index."""
        rows, sets = people.table.index, self.sets(fit)
        chances = chances.reindex(columns=people.task.labels).astype(float).set_axis(rows)
        named = self.table.loc[rows, ["cohort", "participant_id", "fold"]]
        named["set"] = sets.mask(sets == "external", self.table["cohort"])[rows]
        return named.join(chances.add_prefix("p_"))


def _people(table: pd.DataFrame, plan: Plan, good_scans: Collection[str]) -> People:
    embeddings: list[list[Path]] = [[] for _ in range(len(table))]
    for scan, row in plan.scans.items():
        if scan in good_scans:
            embeddings[row].append(ScanFiles(scan).embedding)
    labels = pd.DataFrame({label: table[f"label_{label}"] for label in DIAGNOSIS.labels})
    inputs = as_numbers(table[[variable.name for variable in plan.variables]])
    return People(DIAGNOSIS, plan.variables, inputs, labels, embeddings)
