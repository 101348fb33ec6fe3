"""The columns of one file, turned into values as its mapping says."""

import datetime as dt
import math
from fnmatch import fnmatchcase
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from demdx.errors import InputError
from demdx.sheets.dates import not_dates, read_dates
from demdx.sheets.names import fold, identifier
from demdx.sheets.numbers import (
    AmbiguousNumberError,
    answers,
    code_key,
    decimal_mark,
    is_gap,
    read_number,
)
from demdx.sheets.sheet import Cells, Sheet
from demdx.tables.dictionary import NOT_COLLECTED, SITE, Definition, Variable, definitions
from demdx.tables.formula import evaluate
from demdx.tables.keys import picked, read_ids
from demdx.tables.mapping import Table, check_own_name
from demdx.tables.slips import Slips
from demdx.tables.sources import Source

ADULT = 18  # years
IMPOSSIBLE = math.inf
DECLINED = -math.inf  # Asked and not answered, so an earlier answer is not carried over it.


class ColumnReader:
    """Reads the variables of a sheet into `columns`, and describes them in `variables`."""

    def __init__(self, sheet: Sheet, table: Table, behind_labels: set[str]) -> None:
        self.sheet, self.table, self.behind_labels = sheet, table, behind_labels
        self.slips = Slips(sheet.path, read_ids(sheet, table.id), sheet.lines)
        self.columns: dict[str, NDArray[Any]] = {}
        self.variables: dict[str, Variable] = {}
        named = [one for sources in table.named_sources().values() for one in sources]
        words = [
            *table.id.column,
            *(one.column for one in [*table.site, *named] if one.is_text or one.several),
        ]
        words += [column for label in table.labels.values() for column in label.column]
        numeric = sheet.columns.keys() - set(map(fold, words))
        texts = {text for key in numeric for text in sheet.columns[key].texts}
        self.decimal = table.decimal or decimal_mark(texts, sheet.separator)

    def read_variables(self) -> None:
        table = self.table
        for name, sources in table.working.items():
            self._read(name, sources)
        self._read("site", [s.model_copy(update={"kind": "category"}) for s in table.site], SITE)
        for name in dict.fromkeys([*table.variables, *(definitions() if table.uds_names else ())]):
            sources = table.variables.get(name, [])
            used = {fold(column) for source in sources for column in source.uses}
            if table.uds_names and name in self.sheet and fold(name) not in used:
                sources = [*sources, Source(column=name)]
            self._read(name, sources, definitions()[name].variable)
        for group, members in table.extra.items():
            for name, sources in self._without_wildcards(members).items():
                assay = sources[0].kind == "number" and not sources[0].codes
                self._read(name, sources, Variable(name, group, sources[0].kind, assay=assay))

    def values(self, name: str, sources: list[Source]) -> NDArray[Any] | None:
        """Return the first value that the sources give for each row, or None if all are absent."""
        result = None
        for source in sources:
            if source.formula:
                found = self._worked_out(name, source)
            elif source.column not in self.sheet:
                continue
            else:
                found = self._texts(source) if source.is_text else self._numbers(name, source)
            if found is not None:
                result = found if result is None else np.where(pd.isna(result), found, result)
        return result

    def dates(self, columns: list[str]) -> NDArray[Any]:
        cells = self.sheet[columns[0]]
        if len(columns) == 1:
            remedy = "Write dates as 2024-01-31, or give a mapping `date_order: dmy` or `mdy`."
            dates = read_dates(self.sheet, cells, self.table.date_order, remedy)
            wrong = not_dates(cells, dates)
        else:
            parts = [self._numbers("", Source(column=name, missing=["-4"])) for name in columns]
            frame = pd.DataFrame(dict(zip(("year", "month", "day"), parts, strict=True)))
            dates = pd.to_datetime(frame, errors="coerce").to_numpy()
            wrong = np.isnat(dates) & frame.notna().all(axis=1).to_numpy()
        self.slips.drop(cells.name, cells.text, wrong, wrong | ~np.isnat(dates), "dates")
        return dates.astype("datetime64[ms]")

    def _read(self, name: str, sources: list[Source], variable: Variable | None = None) -> None:
        if (values := self.values(name, sources)) is None:
            return
        self.columns[name] = values
        if variable:
            self.variables[name] = variable

    def _without_wildcards(self, members: dict[str, list[Source]]) -> dict[str, list[Source]]:
        """Replace each pattern by the columns that match it and are not named elsewhere."""
        named, result = set(map(fold, self.table.columns())), {}
        for name, (source, *others) in members.items():
            if "*" not in source.column:
                result[name] = [source, *others]
                continue
            keys = [k for k in self.sheet.columns if fnmatchcase(k, fold(source.column))]
            found = [self.sheet.columns[key].name for key in keys if key not in named]
            if not found:
                raise InputError(f"{self.sheet.path} has no column that matches {source.column}.")
            for column in found:
                try:
                    check_own_name(column)
                except ValueError as error:
                    raise InputError(f"{self.sheet.path}, {source.column}: {error}") from None
                result[column] = [source.model_copy(update={"column": column})]
        return result

    def _gaps(self, source: Source) -> set[str]:
        return set(map(code_key, self.table.missing if source.missing is None else source.missing))

    def _texts(self, source: Source) -> NDArray[Any]:
        """Read categories, in lower case so that spellings of one agree across files."""
        gaps, texts = self._gaps(source), picked(self.sheet, source.column, source.pattern)
        spelt = [" ".join(identifier(text).lower().split()) for text in texts]
        absent = [text != "none" and (is_gap(text) or code_key(text) in gaps) for text in spelt]
        kept = [None if gone else text for text, gone in zip(spelt, absent, strict=True)]
        return self.sheet[source.column].spread(kept, object)

    def _worked_out(self, name: str, source: Source) -> NDArray[Any] | None:
        used = {n: self.columns.get(n) for n in source.uses}
        for column in (n for n, values in used.items() if values is None and n in self.sheet):
            used[column] = self._numbers("", Source(column=column, missing=source.missing))
        values = work_out(
            source.formula, {n: v for n, v in used.items() if v is not None}, len(self.sheet.lines)
        )
        if np.isnan(values).all():
            return None
        cells, distinct = as_cells(name, values * source.scale)
        return self._checked(name, cells, distinct, "numbers")

    def _numbers(self, name: str, source: Source) -> NDArray[Any]:
        if source.part:
            dates = pd.DatetimeIndex(self.dates([source.column]))
            parts = np.asarray(getattr(dates, source.part), float)
            if name == "BIRTHYR":  # A year of two digits is read a century late.
                parts = np.where(parts > dt.date.today().year - ADULT, parts - 100, parts)
            return self._checked(name, *as_cells(source.column, parts), "numbers")
        cells = self.sheet[source.column]
        codes = {code_key(text): code for text, code in source.codes.items()}
        gaps, values = self._gaps(source), []
        for number, text in enumerate(picked(self.sheet, source.column, source.pattern)):
            try:
                values.append(self._value(text, source, codes, gaps))
            except AmbiguousNumberError:
                problem = "could have a decimal or a thousands mark. Set `decimal` in a mapping."
                raise self.sheet.fault(cells, number, problem) from None
        return self._checked(name, cells, values, ", ".join(source.codes) or "numbers")

    def _value(
        self, text: str, source: Source, codes: dict[str, float | None], gaps: set[str]
    ) -> float:
        key = code_key(text) if codes or gaps else ""
        if key in codes:
            return math.nan if (code := codes[key]) is None else code * source.scale
        if key in gaps or is_gap(text):
            return math.nan if source.default is None else source.default
        if source.several is not None and set(listed := answers(text, codes)) <= codes.keys():
            meant = {code for key in listed if (code := codes[key]) is not None}
            return source.several if len(meant) > 1 else max(meant, default=math.nan)
        value = math.nan if codes else read_number(text, self.decimal)
        return IMPOSSIBLE if math.isnan(value) else value * source.scale

    def _checked(self, name: str, cells: Cells, values: list[float], allowed: str) -> NDArray[Any]:
        """Spread distinct `values` over the rows, less the missing codes and impossible ones."""
        definition = definitions().get(name)
        if (
            definition
            and (unable := [value in definition.unable for value in values])
            and any(unable)
        ):
            flag = definition.unable_flag
            self.variables[flag.name] = flag
            self.columns[flag.name] = cells.spread(np.where(unable, 1, np.nan), np.float32)
        diagnosis = fold(cells.name) in self.behind_labels
        return check_values(cells, values, definition, allowed, self.slips, diagnosis=diagnosis)


def work_out(formula: str, columns: dict[str, NDArray[Any]], rows: int) -> NDArray[Any]:
    """Evaluate `formula`, in which a column that is absent counts as missing."""

    def column(name: str) -> NDArray[Any]:
        values = columns.get(name, np.full(rows, np.nan))
        if values.dtype == object:
            raise InputError(
                f"The formula '{formula}' uses {name}, which is text. Give it `values`."
            )
        return np.where(values == DECLINED, np.nan, values)

    return evaluate(formula, column, rows)


def as_cells(name: str, values: NDArray[Any]) -> tuple[Cells, list[float]]:
    distinct, rows = np.unique(values.round(9), return_inverse=True)
    return Cells(name, [f"{value:g}" for value in distinct], rows), distinct.tolist()


def check_values(
    cells: Cells,
    values: list[float],
    definition: Definition | None,
    allowed: str,
    slips: Slips,
    *,
    diagnosis: bool = False,
) -> NDArray[Any]:
    if definition:
        allowed = definition.allowed if allowed == "numbers" else allowed
        values = [_meaning(value, definition) for value in values]
    exact = definition and definition.variable.kind == "category"
    column = cells.spread(values, np.float32 if exact else np.float64)
    if IMPOSSIBLE in values:
        wrong = column == IMPOSSIBLE
        slips.drop(cells.name, cells.text, wrong, column > DECLINED, allowed, diagnosis=diagnosis)
        column[wrong] = np.nan
    return column


def _meaning(value: float, definition: Definition) -> float:
    if definition.accepts(value):
        return value
    if math.isnan(value) or value in NOT_COLLECTED:
        return math.nan
    if value in definition.missing:
        return DECLINED if definition.carried else math.nan
    return IMPOSSIBLE
