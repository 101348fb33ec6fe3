"""The mapping file: which columns of which files hold what. Built-in formats are mappings too."""

import re
from fnmatch import fnmatch
from pathlib import Path
from typing import Annotated, Any, Literal, Self

import yaml
from pydantic import BeforeValidator, field_validator, model_validator

from demdx.errors import InputError
from demdx.sheets.names import TABLE_SUFFIXES
from demdx.tables.dictionary import definitions, uds_variables
from demdx.tables.task import DIAGNOSIS
from demdx.validation import Strict, suggest

FORMATS = {path.stem: path for path in sorted(Path(__file__).with_name("formats").glob("*.yaml"))}
RESERVED = {"cohort", "participant_id", "visit_date", "day", "visit", "line", "fold", "split"}


def _listed(given: Any) -> list[Any]:
    return given if isinstance(given, list) else [given]


DateOrder = Literal["dmy", "mdy", "ymd"]
Texts = Annotated[list[str], BeforeValidator(_listed)]
Code = Annotated[float | None, BeforeValidator(lambda v: None if v in ("", "~", "null") else v)]


class Source(Strict):
    """One column, and how to turn its cells into values."""

    column: str
    pattern: re.Pattern[str] | None = None
    values: dict[str, Code] | None = None
    missing: Texts = []
    default: float | None = None


class DateSource(Strict):
    """One column of dates, or the three columns of year, month and day."""

    column: Texts
    order: DateOrder | None = None

    @model_validator(mode="after")
    def _one_or_three(self) -> Self:
        if len(self.column) not in (1, 3):
            raise ValueError("Name one column, or three: year, month and day.")
        return self


def _column_alone(given: Any) -> Any:
    return given if isinstance(given, dict) else {"column": given}


def _named_after_columns(given: Any) -> Any:
    return given if isinstance(given, dict) else {name: name for name in _listed(given)}


Column = Annotated[Source, BeforeValidator(_column_alone)]
ExtraGroup = Annotated[dict[str, Column], BeforeValidator(_named_after_columns)]


class LabelSource(Strict):
    """A label is 1 if any column is `positive`, else 0 if any is `negative`, else null."""

    column: Texts
    positive: Texts
    negative: Texts
    unknown: Texts = []
    primary: Texts = []
    otherwise: bool = False

    @model_validator(mode="after")
    def _one_meaning(self) -> Self:
        if both := set(self.positive) & set(self.negative):
            raise ValueError(f"'{min(both)}' is both positive and negative.")
        return self


class Table(Strict):
    """What one file holds."""

    file: str | None = None
    id: Column
    date: Annotated[DateSource, BeforeValidator(_column_alone)] | None = None
    day: Column | None = None
    visit: Column | None = None
    variables: dict[str, Column] = {}
    extra: dict[str, ExtraGroup] = {}
    labels: dict[str, LabelSource] = {}
    uds_names: bool = False
    decimal: Literal[".", ","] | None = None

    @field_validator("variables")
    @classmethod
    def _in_the_uds(cls, variables: dict[str, Source]) -> dict[str, Source]:
        for name in variables.keys() - definitions().keys():
            hint = suggest(name, definitions())
            raise ValueError(f"'{name}' is no UDS variable; others go under `extra`. {hint}")
        return variables

    @field_validator("extra")
    @classmethod
    def _outside_the_uds(cls, extra: dict[str, ExtraGroup]) -> dict[str, ExtraGroup]:
        for group in extra.values():
            for name in group:
                check_extra_name(name)
        return extra

    @field_validator("labels")
    @classmethod
    def _known_labels(cls, labels: dict[str, LabelSource]) -> dict[str, LabelSource]:
        for name in labels.keys() - set(DIAGNOSIS.labels):
            raise ValueError(f"'{name}' is not a label. {suggest(name, DIAGNOSIS.labels)}")
        return labels

    def candidates(self, tables: Path, *, joined: bool) -> list[Path]:
        """List the files that could be this table, by their names alone."""
        if not tables.is_dir() and not joined:
            return [tables]
        files = tables.rglob("*") if tables.is_dir() else tables.parent.iterdir()
        return sorted(
            path
            for path in files
            if fnmatch(path.name.casefold(), (self.file or "*").casefold())
            and path.suffix.casefold() in TABLE_SUFFIXES
            and not path.name.startswith((".", "~$"))
        )


class Mapping(Table):
    """The table of visits, and the tables to join to it."""

    join: list[Table] = []

    @property
    def tables(self) -> list[Table]:
        return [self, *self.join]

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        labels = {label for table in self.tables for label in table.labels}
        if labels & set(DIAGNOSIS.causes) and "DE" not in labels:
            raise ValueError("A cause counts only with dementia, so `labels` needs DE too.")
        for table in self.join:
            if table.file is None:
                raise ValueError("Each table under `join` needs a `file`.")
            for key in ("date", "day", "visit"):
                if getattr(table, key) and not getattr(self, key):
                    raise ValueError(f"{table.file} joins by `{key}`, which the main table lacks.")
        return self

    def files(self, tables: Path) -> list[Path]:
        """List every file that reading `tables` may open."""
        joined = [path for table in self.join for path in table.candidates(tables, joined=True)]
        return sorted({*self.candidates(tables, joined=False), *joined})


def check_extra_name(name: str) -> None:
    taken = name in RESERVED or name.startswith(("label_", "primary_"))
    if taken or name in {variable.name for variable in uds_variables()}:
        raise ValueError(f"The name '{name}' is taken. Give it another: {{new_name: {name}}}.")


def load_mapping(name: str) -> Mapping:
    """Load a built-in format or a mapping file."""
    return Mapping.checked(_read(name), name)


def _read(name: str) -> Any:
    path = FORMATS.get(name, Path(name))
    if not path.is_file():
        raise InputError(f"'{name}' is no format and no mapping file. {suggest(name, FORMATS)}")
    try:
        # Everything is read as text, or YAML would turn a cell value such as No into False.
        given = yaml.load(path.read_bytes(), yaml.BaseLoader)
    except yaml.YAMLError as error:
        raise InputError(f"{path} is not valid YAML: {error}") from None
    if not isinstance(given, dict) or "extends" not in given:
        return given
    parent = str(given.pop("extends"))
    if parent not in FORMATS:
        raise InputError(f"{path}, at extends: '{parent}' is no format. {suggest(parent, FORMATS)}")
    base = _read(parent)
    for key in ("variables", "extra", "labels"):
        if isinstance(given.get(key), dict):
            given[key] = base.get(key, {}) | given[key]
    return base | given
