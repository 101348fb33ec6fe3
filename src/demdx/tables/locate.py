"""Finding the files of a mapping's tables in a download, and reading the columns that it names."""

from collections.abc import Callable
from dataclasses import replace
from fnmatch import fnmatchcase
from pathlib import Path

import numpy as np

from demdx.errors import InputError
from demdx.sheets.files import TableFile, is_download, is_named, table_files
from demdx.sheets.header import Header, find_header
from demdx.sheets.names import fold
from demdx.sheets.numbers import code_key
from demdx.sheets.sheet import NoRowsError, Sheet, read_sheet
from demdx.sheets.wide import TIME, lengthen, name_pattern
from demdx.tables.dictionary import definitions
from demdx.tables.mapping import Mapping, Table
from demdx.validation import suggest


class NotFoundError(InputError):
    """No file holds the table."""


def find_main(mapping: Mapping, tables: Path) -> tuple[Mapping, list[Header]]:
    """Return the layout that `tables` is in, and the headers of its table of visits."""
    files: list[TableFile] = [tables]
    if is_download(tables):
        files = [file for file in table_files(tables) if is_named(file, mapping.file)]
    try:
        return mapping, _fitting(mapping, files, tables)
    except NotFoundError as error:
        if mapping.otherwise is None:
            raise
        try:
            return find_main(mapping.otherwise, tables)
        except NotFoundError:
            raise error from None


def find_joined(table: Table, tables: Path, main: TableFile) -> list[Header]:
    """Return the headers of a joined table; none, if it is absent from a partial download."""
    files = [f for f in table_files(tables) if is_named(f, table.file)] if table.file else [main]
    if table.stack and not is_download(tables):
        files = [main]
    return [] if table.partial and not files else _fitting(table, files, tables)


def wanted_by(table: Table) -> Callable[[str], bool]:
    """Return the test of whether `table` reads the column with a folded name."""
    columns = list(table.columns())
    exact = {fold(name) for name in [*columns, *(definitions() if table.uds_names else ())]}
    wild = [fold(name) for name in columns if "*" in name]
    times = table.wide.pattern if table.wide else ""
    wide = [name_pattern(name, times) for name in columns if TIME in name and name != TIME]
    return lambda key: (
        key in exact
        or any(fnmatchcase(key, pattern) for pattern in wild)
        or any(pattern.fullmatch(key) for pattern in wide)
    )


def read_table(table: Table, header: Header) -> Sheet:
    """Read a file's columns, one row a time point, keeping the rows that `where` asks for."""
    sheet = read_sheet(header, wanted_by(table))
    if table.wide:
        templates = [name for name in table.columns() if TIME in name and name != TIME]
        sheet = lengthen(sheet, templates, table.wide.pattern, table.missing)
        for template in (name for name in templates if name not in sheet and not table.partial):
            raise InputError(f"{header.path} has no column of the form {template}.")
    for name, texts in table.where.items():
        keys, cells = set(map(code_key, texts)), sheet[name]
        kept = cells.spread([code_key(text) in keys for text in cells.texts], bool)
        if not kept.any():
            raise NoRowsError(f"{header.path} has no row whose {name} is {' or '.join(texts)}.")
        sheet = sheet.take(np.flatnonzero(kept))
    return sheet


def _fitting(table: Table, files: list[TableFile], tables: Path) -> list[Header]:
    if not files:
        folder = tables if is_download(tables) else tables.parent
        name = f" named {' or '.join(table.file)}" if table.file else ""
        raise NotFoundError(f"{folder} holds no table{name}. Check the download and its `format`.")
    named = [*table.id.column, *table.needs, *table.where] if table.partial else table.columns()
    needed = [name for name in dict.fromkeys(named) if "*" not in name and TIME not in name]
    headers = [_header(file, needed, table) for file in files]
    fitting = [header for header in headers if not header.lacking]
    if not fitting:
        raise _wrong_format(min(headers, key=lambda header: len(header.lacking)), needed)
    if len(fitting) > 1 and not table.stack:
        names = " and ".join(str(header.path) for header in fitting)
        raise InputError(f"{names} could each be the same table. Keep one version.")
    return fitting


def _header(file: TableFile, needed: list[str], table: Table) -> Header:
    """Find the header. Of an entry `A or B` under `needs`, either column will do."""
    choices = [entry for entry in table.needs if " or " in entry]
    header = find_header(file, [name for name in needed if name not in choices], table.sheet)
    present = set(map(fold, header.names))
    unmet = [entry for entry in choices if present.isdisjoint(map(fold, entry.split(" or ")))]
    return replace(header, lacking=[*header.lacking, *unmet])


def _wrong_format(header: Header, needed: list[str]) -> NotFoundError:
    lacking = (
        f"{header.path} has no column {', '.join(header.lacking)}. Check the cohort's `format`"
    )
    if len(header.lacking) > len(needed) / 2:
        return NotFoundError(f"{lacking}, and that there is a header row.")
    return NotFoundError(f"{lacking} or mapping. {suggest(header.lacking[0], header.names)}")
