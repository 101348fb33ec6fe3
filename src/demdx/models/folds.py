"""An analysis's people as methods take them, and what each is to each fit."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import pandas as pd

from demdx import layout
from demdx.models import Stage
from demdx.models.borrowed import Borrowed
from demdx.models.interface import People
from demdx.morphometry.inputs import with_measurements
from demdx.mri.files import ScanFiles
from demdx.mri.manifest import read_scans
from demdx.mri.outcomes import embedded
from demdx.selection.plan import Plan
from demdx.tables.categories import as_numbers

USABLE = {"embed": layout.GOOD_SCANS, "measure": layout.MEASURED_SCANS}


@dataclass(frozen=True)
class Folds:
    plan: Plan
    table: pd.DataFrame  # participants.parquet
    people: People  # The same rows.

    @classmethod
    def read(
        cls,
        files: layout.AnalysisFiles,
        stage: Stage | None,
        learnt: Sequence[str] = (),
        parent: Borrowed | None = None,
        also: Sequence[str] = (),
    ) -> Self:
        """`stage` is the job whose files are wanted, and `learnt` goes in `People.record`.

        `also` is the method's `also_reads`. Inputs of `parent` that the analysis lacks are added,
        as missing for everyone.
        """
        plan, table = Plan.read(files.plan), pd.read_parquet(files.participants)
        known = with_measurements(table, plan.measured) if plan.measured else table
        variables = plan.variables + plan.spare_among(also)
        names = [variable.name for variable in variables]
        theirs = parent.folder.manifest.variables if parent else []
        lacking = [variable for variable in theirs if variable.name not in names]
        inputs = as_numbers(known.reindex(columns=names))
        inputs = inputs.reindex(columns=[*names, *(variable.name for variable in lacking)])
        labels = pd.DataFrame({label: table[f"label_{label}"] for label in plan.task.labels})
        record = table.reindex(columns=["primary_diagnosis", *learnt])
        scans = _scans(len(table), plan, stage)
        people = People(plan.task, variables + lacking, inputs, labels, scans, record)
        return cls(plan, table, people)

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
        chosen = self.sets(fit).isin(["test", "cv", "external"]).to_numpy()
        return replace(self.people, record=None).take(chosen)

    def predictions(self, fit: str, people: People, chances: pd.DataFrame) -> pd.DataFrame:
        """Name the `people` whom a fit gave `chances`, keeping their rows' numbers as the index."""
        rows, sets = people.table.index, self.sets(fit)
        scores = chances.filter(regex="^score_")
        chances = chances.reindex(columns=people.task.labels).add_prefix("p_").join(scores)
        named = self.table.loc[rows, ["cohort", "participant_id", "fold"]]
        named["set"] = sets.mask(sets == "external", self.table["cohort"])[rows]
        return named.join(chances.astype(float).set_axis(rows))


def _scans(count: int, plan: Plan, stage: Stage | None) -> list[list[ScanFiles]]:
    scans: list[list[ScanFiles]] = [[] for _ in range(count)]
    usable = {scan.id for scan in read_scans(USABLE[stage])} if stage and plan.scans else set()
    if stage == "embed":
        usable = embedded(scan for scan in plan.scans if scan in usable)
    for scan, row in plan.scans.items():
        if scan in usable and (stage == "embed" or ScanFiles(scan).sequence == "T1w"):
            scans[row].append(ScanFiles(scan))
    return scans
