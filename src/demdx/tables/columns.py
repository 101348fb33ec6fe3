"""One file of a cohort, turned into harmonized columns as its mapping says."""

import math
from collections.abc import Iterator
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from demdx.errors import InputError
from demdx.sheets.dates import not_dates, read_dates
from demdx.sheets.names import fold, identifier
from demdx.sheets.numbers import AmbiguousNumberError, code_key, decimal_mark, is_gap, read_number
from demdx.sheets.sheet import Cells, Header, Sheet, find_header, read_sheet
from demdx.tables.dictionary import Definition, Variable, definitions
from demdx.tables.exclusions import left_out
from demdx.tables.mapping import DateSource, Source, Table, check_extra_name
from demdx.tables.task import DIAGNOSIS
from demdx.validation import suggest

# Impossible values are slips if there are few. More point to a wrong column, unit or code.
SLIPS, SLIP_SHARE = 2, 0.1
IMPOSSIBLE = math.inf


def open_table(table: Table, tables: Path, *, joined: bool) -> Sheet:
    """Find the one file that holds `table`, and read the columns that it maps."""
    needed = list(dict.fromkeys(_needed_columns(table)))
    headers = [find_header(path, needed) for path in table.candidates(tables, joined=joined)]
    if not headers:
        folder = tables if tables.is_dir() else tables.parent
        raise InputError(f"{folder} holds no table{f' named {table.file}' if table.file else ''}.")
    fitting = [header for header in headers if not header.lacking]
    if not fitting:
        raise _wrong_format(min(headers, key=lambda header: len(header.lacking)), needed)
    if len(fitting) > 1:
        files = " and ".join(str(header.path) for header in fitting)
        raise InputError(f"{files} could each be the same table. Keep one, or name it.")
    wanted = {fold(name) for name in needed}
    wanted |= {fold(name) for label in table.labels.values() for name in label.column}
    wanted |= {fold(name) for name in definitions() if table.uds_names}
    patterns = [fold(source.column) for _, _, source in _extras(table) if "*" in source.column]
    return read_sheet(
        fitting[0], lambda name: name in wanted or any(fnmatchcase(name, p) for p in patterns)
    )


def _needed_columns(table: Table) -> Iterator[str]:
    sources = [table.id, table.day, table.visit, *table.variables.values()]
    sources += [source for _, _, source in _extras(table) if "*" not in source.column]
    yield from (source.column for source in sources if source)
    yield from table.date.column if table.date else ()
    for name, label in table.labels.items():
        if name in DIAGNOSIS.stages or not table.uds_names:
            yield from label.column


def _extras(table: Table) -> list[tuple[str, str, Source]]:
    return [(group, *item) for group, items in table.extra.items() for item in items.items()]


def _wrong_format(header: Header, needed: list[str]) -> InputError:
    lacking = f"{header.path} has no column {', '.join(header.lacking)}."
    if len(header.lacking) > len(needed) / 2:
        return InputError(f"{lacking} Check the cohort's `format`, and that there is a header row.")
    hint = suggest(header.lacking[0], header.names)
    return InputError(f"{lacking} Check the cohort's `format` or mapping. {hint}")


class ColumnReader:
    """Converts the columns of a sheet, and keeps the record of the values that it drops."""

    def __init__(self, sheet: Sheet, table: Table) -> None:
        self.sheet, self.table = sheet, table
        self.exclusions: list[pd.DataFrame] = []
        self.sources = self._sources()
        numbers = (self.sheet[source.column].texts for source in self.sources.values())
        self.decimal = table.decimal or decimal_mark({text for texts in numbers for text in texts})
        self.ids = self._identifiers(table.id)

    def keys(self) -> dict[str, NDArray[Any]]:
        """Return the columns that tell visits apart."""
        keys = {"participant_id": self.ids}
        if self.table.date:
            keys["visit_date"] = self._dates(self.table.date).astype("datetime64[ms]")
        for name, source in (("day", self.table.day), ("visit", self.table.visit)):
            if source:
                keys[name] = self._numbers(source, None)[0]
        return keys

    def variables(self) -> dict[Variable, NDArray[Any]]:
        columns = {}
        for variable, source in self.sources.items():
            definition = definitions().get(variable.name)
            columns[variable], unable = self._numbers(source, definition)
            if definition and unable.any():
                columns[definition.unable_flag] = np.where(unable, 1, np.nan).astype(np.float32)
        return columns

    def _sources(self) -> dict[Variable, Source]:
        named = [name for name in definitions() if self.table.uds_names and name in self.sheet]
        uds = {name: Source(column=name) for name in named} | self.table.variables
        sources = {definitions()[name].variable: source for name, source in uds.items()}
        for group, name, source in _extras(self.table):
            if "*" not in source.column:
                sources[Variable(name, group)] = source
                continue
            for column in self._matching(source.column):
                sources[Variable(column, group)] = source.model_copy(update={"column": column})
        return sources

    def _matching(self, pattern: str) -> list[str]:
        keys = {fold(name) for name in _needed_columns(self.table)}
        found = [
            cells.name
            for key, cells in self.sheet.columns.items()
            if fnmatchcase(key, fold(pattern)) and key not in keys
        ]
        if not found:
            raise InputError(f"{self.sheet.path} has no column that matches {pattern}.")
        try:
            for name in found:
                check_extra_name(name)
        except ValueError as error:
            raise InputError(f"{self.sheet.path}, columns {pattern}: {error}") from None
        return found

    def _identifiers(self, source: Source) -> NDArray[Any]:
        cells = self.sheet[source.column]
        return cells.spread([identifier(text) for text in self._texts(source)], object)

    def _texts(self, source: Source) -> list[str]:
        """Return the distinct texts of a column, or the part of each that `pattern` picks."""
        cells = self.sheet[source.column]
        if source.pattern is None:
            return cells.texts
        parts = []
        for number, text in enumerate(cells.texts):
            match = source.pattern.search(text)
            if text and not match:
                problem = f"is not of the form {source.pattern.pattern}. Check the `format`."
                raise self.sheet.fault(cells, number, problem)
            parts.append(match[match.lastindex or 0] if match else "")
        return parts

    def _numbers(
        self, source: Source, definition: Definition | None
    ) -> tuple[NDArray[Any], NDArray[np.bool_]]:
        """Return a column's values, and the rows where the test was too hard to do."""
        cells = self.sheet[source.column]
        values = self._distinct_values(source, cells)
        unable = [bool(definition and value in definition.unable) for value in values]
        if definition:
            values = [_checked(value, definition) for value in values]
        exact = definition and definition.variable.kind == "category"
        column = cells.spread(values, np.float32 if exact else np.float64)
        if IMPOSSIBLE in values:
            allowed = ", ".join(source.values or ())
            allowed = allowed or (definition.allowed if definition else "numbers")
            self._drop(cells, column == IMPOSSIBLE, ~np.isnan(column), allowed)
            column[column == IMPOSSIBLE] = np.nan
        return column, cells.spread(unable, bool)

    def _distinct_values(self, source: Source, cells: Cells) -> list[float]:
        gap = math.nan if source.default is None else source.default
        named = {code_key(text): code for text, code in (source.values or {}).items()}
        named |= dict.fromkeys(map(code_key, source.missing))
        values = []
        for number, text in enumerate(self._texts(source)):
            if named and code_key(text) in named:
                code = named[code_key(text)]
                values.append(math.nan if code is None else code)
            elif is_gap(text):
                values.append(gap)
            else:
                try:
                    value = math.nan if source.values else read_number(text, self.decimal)
                except AmbiguousNumberError:
                    problem = (
                        "could have a decimal or a thousands mark. Set `decimal` in a mapping."
                    )
                    raise self.sheet.fault(cells, number, problem) from None
                values.append(IMPOSSIBLE if math.isnan(value) else value)
        return values

    def _dates(self, source: DateSource) -> NDArray[Any]:
        cells = self.sheet[source.column[0]]
        if len(source.column) == 1:
            remedy = f"Say which in the mapping: date: {{column: {cells.name}, order: dmy}} or mdy."
            dates = read_dates(self.sheet, cells, source.order, remedy)
            wrong = not_dates(cells, dates)
        else:
            parts = [self._numbers(Source(column=name), None)[0] for name in source.column]
            frame = pd.DataFrame(dict(zip(("year", "month", "day"), parts, strict=True)))
            dates = pd.to_datetime(frame, errors="coerce").to_numpy()
            wrong = np.isnat(dates) & frame.notna().all(axis=1).to_numpy()
        self._drop(cells, wrong, wrong | ~np.isnat(dates), "dates")
        return dates

    def _drop(
        self, cells: Cells, wrong: NDArray[np.bool_], filled: NDArray[np.bool_], allowed: str
    ) -> None:
        rows, total = np.flatnonzero(wrong), int(filled.sum())
        if len(rows) > max(SLIPS, SLIP_SHARE * total):
            raise self.sheet.fault(
                cells,
                int(cells.rows[rows[0]]),
                f"is impossible, as are {len(rows) - 1} more of its {total} values (allowed: "
                f"{allowed}). Check the unit and the codes; a mapping can translate them with "
                "`values` or blank them with `missing`.",
            )
        self.exclusions.append(
            left_out(
                "value",
                f"impossible value (allowed: {allowed})",
                participant_id=self.ids[rows],
                item=cells.name,
                value=[cells.text(row) for row in rows.tolist()],
                file=self.sheet.path.name,
                line=self.sheet.lines[rows],
            )
        )


def _checked(value: float, definition: Definition) -> float:
    if math.isnan(value) or value in definition.missing:
        return math.nan
    return value if definition.accepts(value) else IMPOSSIBLE
