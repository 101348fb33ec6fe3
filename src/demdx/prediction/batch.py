"""The rows to be scored, with their scans, and how each model is given them."""

from collections import defaultdict
from dataclasses import asdict, dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Self

import numpy as np
import pandas as pd

from demdx.errors import InputError
from demdx.models import Stage
from demdx.models.folder import ModelFolder
from demdx.models.interface import People
from demdx.models.manifest import Manifest
from demdx.morphometry import inputs as measurements
from demdx.morphometry.norms import AGE, SEX
from demdx.mri.files import ROOT, ScanFiles
from demdx.reports.case import Case, Subject
from demdx.storage import read_notes, write_table
from demdx.tables.categories import as_numbers
from demdx.tables.crosswalk import CROSSWALKS, cross_walk

KEYS = ["participant_id", "visit_date", "day"]
INPUTS = "inputs.parquet"
SCAN_STUDY = "scans"  # The folder, beside `INPUTS`, in which the scans' rules run.
MEASUREMENTS = [variable.name for variable in measurements.variables()]


@dataclass(frozen=True)
class Problem:
    """Something that the user should know of the table, or of one person in it."""

    text: str
    participant_id: str | None = None
    column: str | None = None


@dataclass(frozen=True)
class RowScan:
    row: int
    scan: str
    stages: list[Stage]  # Those that it is fit for.


@dataclass(frozen=True)
class Batch:
    table: pd.DataFrame  # `KEYS` and harmonized variables, with rows numbered from 0.
    problems: list[Problem] = field(default_factory=list)
    scans: list[RowScan] = field(default_factory=list)
    out: Path = Path()

    @classmethod
    def read(cls, out: Path) -> Self:
        try:
            notes = read_notes(out / INPUTS)
            problems = [Problem(**one) for one in notes["problems"]]
            scans = [RowScan(**one) for one in notes["scans"]]
            return cls(pd.read_parquet(out / INPUTS), problems, scans, out)
        except (OSError, ValueError, KeyError, TypeError):
            remedy = "Name the folder that was given to `demdx predict` as --out."
            raise InputError(f"{out} has no readable {INPUTS}. {remedy}") from None

    def write(self, out: Path) -> None:
        notes = {name: list(map(asdict, getattr(self, name))) for name in ("problems", "scans")}
        write_table(self.table, out / INPUTS, **notes)

    def only(self, row: int) -> Self:
        table = self.table.iloc[[row]].reset_index(drop=True)
        problems = self._problems_of[table.at[0, "participant_id"]]
        scans = [replace(one, row=0) for one in self.scans if one.row == row]
        return replace(self, table=table, problems=problems, scans=scans)

    def people(self, manifest: Manifest) -> People:
        """Give a model its own inputs and nothing else, so that no other model alters them."""
        names = [one.name for one in manifest.inputs]
        tests = [name for target, (source, _) in CROSSWALKS.items() for name in (target, source)]
        scores = {name: self.table[name] for name in tests if name in self.table}
        walked = cross_walk(scores) if manifest.crosswalk else {}
        table = as_numbers(self.table.reindex(columns=names))
        inputs = pd.DataFrame(table.to_numpy(float), columns=names, copy=False)
        for variable in (variable for variable in walked if variable.name in names):
            inputs.loc[:, variable.name] = walked[variable].to_numpy(float)
        scans: list[list[ScanFiles]] = [[] for _ in range(len(table))]
        stage = manifest.scans.stages[0] if manifest.scans and manifest.scans.read else None
        for one in (one for one in self.scans if stage in one.stages):
            scans[one.row].append(self.files(one))
        labels = pd.DataFrame(np.nan, table.index, manifest.task.labels)
        return People(manifest.task, manifest.variables, inputs, labels, scans)

    def files(self, scan: RowScan) -> ScanFiles:
        return ScanFiles(scan.scan, self.out / SCAN_STUDY / ROOT)

    def subject(
        self, folders: dict[str, ModelFolder], fields: dict[str, str] | None = None
    ) -> Subject:
        """Put the first row before each model. A live page has `fields`, which its panels set."""
        given = self.table.iloc[0].dropna()
        measured = given.filter([*MEASUREMENTS, AGE, SEX]).astype(float)
        cases = {}
        for name, folder in folders.items():
            person = self.people(folder.manifest)
            converted = person.table.iloc[0].dropna().index.difference(given.index)
            cases[name] = Case(
                folder, person, measured, fields is not None, fields or {}, converted
            )
        problems = [problem.text for problem in self.problems]
        return Subject(given, problems, [self.files(one) for one in self.scans], cases)

    @cached_property
    def _problems_of(self) -> dict[object, list[Problem]]:
        """A problem of the whole table is everyone's."""
        general = [problem for problem in self.problems if problem.participant_id is None]
        own: dict[object, list[Problem]] = defaultdict(lambda: list(general))
        for problem in self.problems:
            if problem.participant_id is not None:
                own[problem.participant_id].append(problem)
        return own
