"""An analysis's tables of results, and how their rows are put into words."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

import pandas as pd

from demdx.evaluation.estimates import MEANS
from demdx.evaluation.questions import Family, too_few
from demdx.evaluation.scored import INTERNAL_SETS
from demdx.layout import COMPARISONS, AnalysisFiles
from demdx.models import METHODS
from demdx.reports.privacy import show_count, show_counts, show_total
from demdx.selection.plan import Plan
from demdx.settings import Analysis, Study
from demdx.tables.task import LABEL_NAMES

Record = Any  # A row of a table, as a named tuple.
TO = "\N{NO-BREAK SPACE}to\N{NO-BREAK SPACE}"


@dataclass(frozen=True)
class Table:
    """Cells are text, whose second line is set small. A short row's last cell spans the rest."""

    columns: Sequence[str]
    rows: Sequence[Sequence[str]]
    headings: int = 1  # How many of the first columns name the row.
    notes: Sequence[str] = ()


@dataclass(frozen=True)
class Rows:
    """The rows of a table of results, to pick from by their keys."""

    records: list[Record]

    @classmethod
    def of(cls, table: pd.DataFrame) -> "Rows":
        return cls(list(table.astype(object).where(table.notna(), None).itertuples(index=False)))

    def where(self, **keys: Any) -> "Rows":
        records = self.records
        for name, value in keys.items():
            records = [row for row in records if getattr(row, name) == value]
        return Rows(records)

    def one(self, **keys: Any) -> Record:
        return next(iter(self.where(**keys).records), None)

    def column(self, name: str) -> list[Any]:
        return [getattr(row, name) for row in self.records]

    def by(self, name: str) -> dict[Any, "Rows"]:
        groups: dict[Any, Rows] = {}
        for row in self.records:
            groups.setdefault(getattr(row, name), Rows([])).records.append(row)
        return groups


@dataclass(frozen=True)
class Results:
    name: str
    analysis: Analysis
    study: Study
    _read: dict[Path, Rows] = field(default_factory=dict)

    @property
    def files(self) -> AnalysisFiles:
        return AnalysisFiles.named(self.name)

    @cached_property
    def plan(self) -> Plan:
        return Plan.read(self.files.plan)

    @property
    def models(self) -> list[str]:
        """The first leads the report. Leading with the best would flatter it."""
        return self.analysis.models

    @property
    def embeds(self) -> bool:
        stages = {method.scans for method in self.analysis.methods.values()}
        return bool(self.plan.scans) and "embed" in stages

    @property
    def stage_title(self) -> str:
        return "Stage" if self.plan.task.causes else "Conversion"

    @property
    def minimum(self) -> int:
        return self.study.evaluation.minimum_group

    @property
    def metrics(self) -> Rows:
        return self.read(self.files.metrics)

    @property
    def comparisons(self) -> Rows:
        return self.read(COMPARISONS)

    @cached_property
    def sets(self) -> list[str]:
        return list(self.metrics.by("set"))

    @cached_property
    def headcounts(self) -> dict[str, int]:
        return {
            cohort: sum(stage.records[0].people for stage in rows.by("stage").values())
            for cohort, rows in self.table("characteristics").by("cohort").items()
        }

    def read(self, path: Path) -> Rows:
        if path not in self._read:
            self._read[path] = Rows.of(pd.read_parquet(path)) if path.exists() else Rows([])
        return self._read[path]

    def table(self, name: str) -> Rows:
        return self.read(self.files.evaluation / f"{name}.parquet")

    def probed(self, model: str, name: str) -> Rows:
        return self.read(self.files.probes(model) / f"{name}.parquet")

    def shortcuts(self, name: str) -> Rows:
        return self.read(self.files.shortcuts / f"{name}.parquet")

    def set_title(self, name: str) -> str:
        if name not in INTERNAL_SETS:
            return f"External cohort {name}"
        return "Test people" if name == "test" else f"{self.plan.folds}-fold cross-validation"

    def obstacle(self, row: Record) -> str | None:
        """Say why a metric's row is not to be shown as a number, if it is not."""
        if row is None:
            return "not recorded"
        if row.positives is None:
            return str(row.note)
        return too_few(row.positives, row.negatives, self.minimum) or row.note or None

    def shown(self, rows: Iterable[Record]) -> list[Record]:
        return [row for row in rows if not self.obstacle(row)]

    def figure(self, row: Record, digits: int = 3) -> str:
        if obstacle := self.obstacle(row):
            return not_computed(obstacle)
        return with_interval(row.value, row.low, row.high, digits)

    def difference(self, row: Record) -> str:
        if obstacle := self.obstacle(row):
            return not_computed(obstacle)
        return f"{row.difference:+.3f}\n{row.difference_low:+.3f}{TO}{row.difference_high:+.3f}"

    def count(self, people: float) -> str:
        return show_count(people, self.minimum)

    def total(self, people: float) -> str:
        """Write a count that spans the cohorts."""
        return show_total(people, self.headcounts.values(), self.minimum)

    def classes(self, row: Record) -> list[str]:
        return show_counts([row.positives, row.negatives], self.minimum)

    def balance(self, row: Record) -> str:
        return "{} positive, {} negative".format(*self.classes(row))


def title(model: str) -> str:
    return METHODS[model].title if model in METHODS else ", ".join(model.rsplit("-", 1))


def label_name(label: str) -> str:
    """Spell out a label, a pair of labels or a mean."""
    kind, _, family = label.partition("_")
    if kind in MEANS:
        return f"{kind.capitalize()} mean of {family}"
    return (
        f"{LABEL_NAMES[label]} ({label})" if label in LABEL_NAMES else label.replace("+", " and ")
    )


def with_means(family: Family, kinds: Sequence[str] = MEANS) -> list[str]:
    return [*family.labels, *(f"{kind}_{family.name}" for kind in kinds)]


def among(family: Family) -> str:
    return "among people with dementia" if family.suffix else "among everyone"


def with_interval(value: float, low: float, high: float, digits: int = 3) -> str:
    between = TO if low < 0 else "\N{EN DASH}"
    return f"{value:.{digits}f}\n{low:.2f}{between}{high:.2f}"


def not_computed(reason: str) -> str:
    return f"not computed\n{reason}"


def p_value(p: float) -> str:
    return "<0.001" if p < 0.001 else f"{p:.3f}"


def span(row: Record) -> tuple[float, float, float]:
    return row.value, row.low, row.high


def auroc_limits(points: dict[str, dict[str, tuple[float, float, float]]]) -> tuple[float, float]:
    return min([0.47, *(low - 0.02 for some in points.values() for _, low, _ in some.values())]), 1
