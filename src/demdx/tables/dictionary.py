"""The variables of the Uniform Data Set (UDS 3), with the codes of each, from `uds.csv`.

The few with names in lower case are evidence that the UDS has no place for.
"""

import csv
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Literal, cast

Kind = Literal["number", "category"]

NOT_COLLECTED = (-4.0, -4.4)


@dataclass(frozen=True)
class Variable:
    """A harmonized column that a model could take as an input."""

    name: str
    group: str
    kind: Kind = "number"
    caution: str = ""  # Why it would flatter a model, if it would.
    test: str = ""  # For a "could not do the test" flag: that test.
    label: str = ""  # A readable name.
    assay: bool = False  # A number outside the UDS, whose scale may differ between cohorts.

    @property
    def title(self) -> str:
        return self.label or self.name

    @property
    def base_name(self) -> str:
        """The name without the `@cohort` of an assay that is kept apart."""
        return self.name.rsplit("@", 1)[0] if self.assay else self.name


SITE = Variable("site", "visit", "category", label="Site")


@dataclass(frozen=True)
class Definition:
    """What the cells of a UDS variable may hold: `codes`, or anything from `low` to `high`."""

    variable: Variable
    codes: tuple[float, ...]
    low: float
    high: float
    missing: tuple[float, ...]
    unable: tuple[float, ...]  # The missing codes that mean "for a cognitive reason".
    versions: tuple[float, ...]
    carried: bool  # Whether an answer stands at later visits that leave the question out.

    @property
    def allowed(self) -> str:
        return ", ".join(f"{code:g}" for code in self.codes) or f"{self.low:g} to {self.high:g}"

    @property
    def unable_flag(self) -> Variable:
        test = self.variable
        label = f"{test.label}: too impaired to do it"
        return Variable(
            f"{test.name}_unable", test.group, "category", test.caution, test.name, label
        )

    @property
    def derived_flag(self) -> Variable:
        label = f"{self.variable.label}: taken from its UDS 3 successor"
        return Variable(f"{self.variable.name}_derived", "visit", "category", label=label)

    def accepts(self, value: float) -> bool:
        if self.codes:
            return value in self.codes
        whole = self.variable.kind == "number" or value.is_integer()
        return whole and self.low <= value <= self.high


@cache
def definitions() -> dict[str, Definition]:
    with Path(__file__).with_name("uds.csv").open(encoding="utf-8") as file:
        return {row["name"]: _definition(row) for row in csv.DictReader(file)}


def uds_variables() -> list[Variable]:
    """List every UDS variable, and the flag of each test that can be too hard to do."""
    every = definitions().values()
    return [SITE, *(one.variable for one in every), *(d.unable_flag for d in every if d.unable)]


def _definition(row: dict[str, str]) -> Definition:
    def numbers(column: str) -> tuple[float, ...]:
        return tuple(map(float, row[column].split()))

    ends = numbers("codes") or numbers("low") + numbers("high")
    return Definition(
        Variable(
            row["name"], row["group"], cast(Kind, row["kind"]), row["caution"], label=row["label"]
        ),
        codes=numbers("codes"),
        low=min(ends),
        high=max(ends),
        missing=numbers("missing") + NOT_COLLECTED,
        unable=numbers("unable"),
        versions=numbers("versions"),
        carried=bool(row["carried"]),
    )
