"""The parts of a mapping that say where one thing is found, and their short spellings."""

import re
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, BeforeValidator, Field, field_validator, model_validator

from demdx.sheets.numbers import code_key
from demdx.tables.dictionary import Kind
from demdx.tables.formula import names_in
from demdx.validation import Strict


def listed(given: Any) -> list[Any]:
    return given if isinstance(given, list) else [given]


def _column_alone(given: Any) -> Any:
    return given if isinstance(given, dict) else {"column": given}


def _alternatives(given: Any) -> list[Any]:
    return [_column_alone(one) for one in listed(given)]


def _named_after_columns(given: Any) -> Any:
    """Let `[a, {b: ...}]` stand for `{a: a, b: ...}`, and a source's column default to its name."""
    parts = [one if isinstance(one, dict) else {str(one): one} for one in listed(given) if one]
    return {
        name: {"column": name} | one if isinstance(one, dict) and "formula" not in one else one
        for part in parts
        for name, one in part.items()
    }


def _parsed(formula: str) -> str:
    names_in(formula)
    return formula


Texts = Annotated[list[str], BeforeValidator(listed)]
Code = Annotated[float | None, BeforeValidator(lambda v: None if v in ("", "~", "null") else v)]
Formula = Annotated[str, AfterValidator(_parsed)]


class Source(Strict):
    """A column and how to turn its cells into values, or a formula on the cells of a row."""

    column: str = ""
    formula: Formula = ""
    pattern: re.Pattern[str] | None = None
    part: Literal["year", "month"] | None = None
    values: dict[str, Code] | None = None
    ranks: Texts = []
    several: float | None = None
    missing: Texts | None = None
    default: float | None = None
    scale: float = 1
    kind: Kind = "number"

    @field_validator("values", mode="before")
    @classmethod
    def _list_of_allowed(cls, given: Any) -> Any:
        return {str(code): code for code in given} if isinstance(given, list) else given

    @model_validator(mode="after")
    def _column_or_formula(self) -> Self:
        if bool(self.column) == bool(self.formula):
            raise ValueError("Give a `column` or a `formula`.")
        return self

    @property
    def uses(self) -> list[str]:
        return names_in(self.formula) if self.formula else [self.column]

    @property
    def codes(self) -> dict[str, float | None]:
        return {rank: float(n) for n, rank in enumerate(self.ranks)} | (self.values or {})

    @property
    def is_text(self) -> bool:
        return self.kind == "category" and bool(self.column) and not self.codes


class IdSource(Strict):
    """The column that names a person, or several whose cells are joined with a hyphen."""

    column: Texts = Field(min_length=1)
    pattern: re.Pattern[str] | None = None


class VisitSource(Strict):
    """The code of a visit, from the first column that has one."""

    column: Texts
    pattern: re.Pattern[str] | None = None
    same: dict[str, str] = {}
    order: Texts = []


class DateSource(Strict):
    """One column of dates, or the three columns of year, month and day."""

    column: Texts

    @model_validator(mode="after")
    def _one_or_three(self) -> Self:
        if len(self.column) not in (1, 3):
            raise ValueError("Name one column, or three: year, month and day.")
        return self


class LabelSource(Strict):
    """A label is 1 if any column is `positive`, else 0 if any is `negative`, else null."""

    column: Texts = []
    positive: Texts = []
    negative: Texts = []
    unknown: Texts = []
    primary: Texts = []
    otherwise: bool = False
    formula: Formula = ""

    @model_validator(mode="after")
    def _one_meaning(self) -> Self:
        if bool(self.formula) == bool(self.column and self.positive):
            raise ValueError("Give a `column` with its `positive` and `negative`, or a `formula`.")
        if both := [p for p in self.positive if code_key(p) in map(code_key, self.negative)]:
            raise ValueError(f"'{min(both)}' is both positive and negative.")
        return self


# A list of sources is read in order, each filling the gaps that those before it left.
Sources = Annotated[list[Source], BeforeValidator(_alternatives)]
NamedSources = Annotated[
    dict[str, Annotated[Sources, Field(min_length=1)]], BeforeValidator(_named_after_columns)
]
Dates = Annotated[list[DateSource], BeforeValidator(_alternatives)]
Id = Annotated[IdSource, BeforeValidator(_column_alone)]
Visit = Annotated[VisitSource, BeforeValidator(_column_alone)]
