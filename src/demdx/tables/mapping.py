"""The mapping file: which columns of which files hold what. Built-in formats are mappings too."""

import re
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import Any, Literal, Self

from pydantic import Field, field_validator, model_validator

from demdx.errors import InputError
from demdx.sheets.files import is_download, is_named, table_files
from demdx.tables.dictionary import definitions, uds_variables
from demdx.tables.formula import names_in
from demdx.tables.sources import (
    Dates,
    Formula,
    Id,
    LabelSource,
    NamedSources,
    Source,
    Sources,
    Texts,
    Visit,
)
from demdx.tables.task import DIAGNOSIS
from demdx.validation import Strict, read_yaml, suggest

FORMATS = {path.stem: path for path in sorted(Path(__file__).with_name("formats").glob("*.yaml"))}
TIME_NAMES = ("visit_year", "visit_month", "day")  # What formulas may ask about a visit.
RESERVED = {"cohort", "participant_id", "visit_date", "visit", "line", "fold", "split", *TIME_NAMES}
INHERITED = ("id", "partial", "missing", "date_order", "decimal")
LARGEST = 200_000  # bytes


class Table(Strict):
    """What one file holds."""

    file: Texts = []
    sheet: str | None = None
    stack: bool = False
    wide: re.Pattern[str] | None = None
    where: dict[str, Texts] = {}
    partial: bool = False
    needs: Texts = []
    missing: Texts = []
    date_order: Literal["dmy", "mdy", "ymd", "my"] | None = None
    decimal: Literal[".", ","] | None = None

    id: Id
    date: Dates = []
    day: Sources = []
    visit: Visit | None = None
    within: float = Field(0, ge=0)
    lasting: bool = False

    site: Sources = []
    uds_names: bool = False
    working: NamedSources = {}
    variables: NamedSources = {}
    extra: dict[str, NamedSources] = {}
    labels: dict[str, LabelSource] = {}

    @field_validator("variables")
    @classmethod
    def _in_the_uds(cls, variables: dict[str, Any]) -> dict[str, Any]:
        for name in variables.keys() - definitions().keys():
            hint = suggest(name, definitions())
            raise ValueError(f"'{name}' is no UDS variable; others go under `extra`. {hint}")
        for name in (
            name for name, sources in variables.items() if any(s.is_text for s in sources)
        ):
            raise ValueError(f"{name} has the UDS's codes, so give it `values` in place of `kind`.")
        return variables

    @field_validator("labels")
    @classmethod
    def _known_labels(cls, labels: dict[str, LabelSource]) -> dict[str, LabelSource]:
        for name in labels.keys() - set(DIAGNOSIS.labels):
            raise ValueError(f"'{name}' is not a label. {suggest(name, DIAGNOSIS.labels)}")
        return labels

    @model_validator(mode="after")
    def _own_names_are_free(self) -> Self:
        for name in [*self.working, *(name for group in self.extra.values() for name in group)]:
            check_own_name(name)
        return self

    def named_sources(self) -> dict[str, list[Source]]:
        """Return everything that is read or worked out for a row, in that order."""
        extra = {name: one for group in self.extra.values() for name, one in group.items()}
        return self.working | self.variables | extra

    def columns(self) -> Iterator[str]:
        """Yield every column that the table names, in its formulas too."""
        yield from (*self.id.column, *self.needs, *self.where)
        yield from (name for date in self.date for name in date.column)
        yield from self.visit.column if self.visit else ()
        yield from (name for label in self.labels.values() for name in label.column)
        earlier = set()
        for name, sources in {"day": self.day, "site": self.site, **self.named_sources()}.items():
            for source in sources:
                yield from (used for used in source.uses if source.column or used not in earlier)
            earlier.add(name)


class Mapping(Table):
    """The table of visits, the tables to join to it, and what is worked out from them all."""

    title: str = ""
    join: list[Table] = []
    derive: dict[str, Formula] = {}
    withhold: Texts = []
    otherwise: "Mapping | None" = None

    @model_validator(mode="before")
    @classmethod
    def _inherit(cls, given: Any) -> Any:
        if not isinstance(given, dict) or not isinstance(given.get("join"), list):
            return given
        shared = {key: given[key] for key in INHERITED if key in given}
        return given | {"join": [shared | t if isinstance(t, dict) else t for t in given["join"]]}

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if self.all_labels.keys() & set(DIAGNOSIS.causes) and "DE" not in self.all_labels:
            raise ValueError("A cause counts only with dementia, so `labels` needs DE too.")
        for table in self.join:
            if not table.file and not table.sheet:
                raise ValueError("Each table under `join` needs a `file` or a `sheet`.")
            times = [key for key in ("date", "day", "visit") if getattr(table, key)]
            if times and not any(getattr(self, key) for key in times):
                name = table.file[0] if table.file else table.sheet
                raise ValueError(f"{name} joins by `{times[0]}`, which the main table lacks.")
        known = {name for table in self.tables for name in table.named_sources()}
        known |= {*definitions(), *TIME_NAMES}
        for name, formula in [*self.derive.items(), *self.label_formulas.items()]:
            if name in self.derive and name not in definitions():
                raise ValueError(
                    f"`derive`: '{name}' is no UDS variable. {suggest(name, definitions())}"
                )
            for unknown in (used for used in names_in(formula) if used not in known):
                raise ValueError(
                    f"The formula for {name} uses '{unknown}', which is not under `variables`, "
                    f"`extra` or `working`. {suggest(unknown, known)}"
                )
        return self

    @property
    def tables(self) -> list[Table]:
        return [self, *self.join]

    @property
    def all_labels(self) -> dict[str, LabelSource]:
        return {name: one for table in reversed(self.tables) for name, one in table.labels.items()}

    @property
    def label_formulas(self) -> dict[str, str]:
        return {name: one.formula for name, one in self.all_labels.items() if one.formula}

    def files(self, tables: Path) -> list[Path]:
        """List every file that reading `tables` may open, without opening any."""
        if tables.is_dir():
            named = [
                table.file
                for table in self.tables + (self.otherwise.tables if self.otherwise else [])
            ]
        elif is_download(tables) or not any(table.file for table in self.join):
            return [tables]
        else:
            named = [[tables.name], *(table.file for table in self.join if table.file)]
        found = (file for file in table_files(tables) if any(is_named(file, n) for n in named))
        return sorted(
            {Path(str(file)) for file in found} | ({tables} if tables.is_file() else set())
        )


@cache
def _taken_names() -> set[str]:
    return RESERVED | {variable.name for variable in uds_variables()}


def check_own_name(name: str) -> None:
    if name in _taken_names() or name.startswith(("label_", "primary_", "_")):
        raise ValueError(f"The name '{name}' is taken. Give it another: {{new_name: {name}}}.")


def load_mapping(name: str) -> Mapping:
    """Load a built-in format or a mapping file."""
    return Mapping.checked(_read(name), name)


def _read(name: str) -> Any:
    path = FORMATS.get(name, Path(name))
    if not path.is_file():
        raise InputError(f"'{name}' is no format and no mapping file. {suggest(name, FORMATS)}")
    given = read_yaml(path, "mapping file", LARGEST)
    if not isinstance(given, dict) or "extends" not in given:
        return given
    parent = str(given.pop("extends"))
    if parent not in FORMATS:
        raise InputError(f"{path}, at extends: '{parent}' is no format. {suggest(parent, FORMATS)}")
    base = _read(parent)
    for key in ("working", "variables", "extra", "labels", "derive"):
        if isinstance(given.get(key), dict):
            given[key] = base.get(key, {}) | given[key]
    if isinstance(given.get("join"), list):
        # A table of the same name replaces the format's own.
        replaced = [table.get("file") for table in given["join"] if isinstance(table, dict)]
        given["join"] += [table for table in base.get("join", []) if table["file"] not in replaced]
    return base | given
