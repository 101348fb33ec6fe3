"""One table of a mapping, read into rows with their keys."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from demdx.errors import InputError
from demdx.sheets.files import TableFile
from demdx.sheets.header import Header
from demdx.sheets.names import fold
from demdx.tables.columns import ColumnReader
from demdx.tables.dictionary import Variable
from demdx.tables.exclusions import left_out
from demdx.tables.keys import read_visit_codes
from demdx.tables.labels import read_labels
from demdx.tables.locate import read_table, wanted_by
from demdx.tables.mapping import Table

# `_alias` is the code that a row was filed under, if that is another name for its visit.
KEYS = ["participant_id", "visit_date", "day", "visit", "_alias"]
PLACE = ["_file", "line"]


@dataclass(frozen=True)
class FileRead:
    path: TableFile
    rows: int
    unread: list[str]  # The columns that the mapping does not use.


@dataclass(frozen=True)
class Rows:
    frame: pd.DataFrame  # Those of KEYS that the table has, PLACE, and the values.
    variables: dict[str, Variable]
    exclusions: list[pd.DataFrame]
    files: list[FileRead]


def read_rows(table: Table, headers: list[Header], behind_labels: set[str]) -> Rows:
    """Read the files of a table, less the rows that name nobody or repeat another."""
    frames, files, exclusions = [], [], []
    variables: dict[str, Variable] = {}
    for header in headers:
        sheet = read_table(table, header)
        reader = ColumnReader(sheet, table, behind_labels)
        keys = _keys(reader)
        reader.read_variables()
        columns = keys | reader.columns | read_labels(sheet, table.labels, table.missing)
        frame = pd.DataFrame(columns, copy=False)
        frames.append(
            pd.concat(
                [frame, pd.DataFrame({"_file": str(header.path), "line": sheet.lines})], axis=1
            )
        )
        wanted = wanted_by(table)
        unread = [name for name in header.names if name and not wanted(fold(name))]
        files.append(FileRead(header.path, len(frame), unread))
        variables |= reader.variables
        exclusions += reader.slips.exclusions
    frame = pd.concat(frames, ignore_index=True) if frames[1:] else frames[0]
    nameless = frame["participant_id"] == ""
    key_names = [key for key in KEYS if key in frame]
    repeated = frame.duplicated(key_names) & ~nameless
    if repeated.any():
        twins = frame[frame.duplicated(key_names, keep=False) & ~nameless]
        frame, dropped = _reconcile(frame, twins, table)
        exclusions += dropped
    for marked, reason in ((nameless, "no participant identifier"), (repeated, "repeats a row")):
        exclusions.append(rows_left_out(frame.loc[marked, ["participant_id", *PLACE]], reason))
    if (nameless | repeated).any():
        frame = frame[~(nameless | repeated)].reset_index(drop=True)
    return Rows(frame, variables, exclusions, files)


def rows_left_out(rows: pd.DataFrame, reason: str) -> pd.DataFrame:
    people = rows["participant_id"].replace("", None)
    names = rows["_file"].str.replace(r".*[/\\]", "", regex=True)
    return left_out("row", reason, participant_id=people, file=names, line=rows["line"])


def _keys(reader: ColumnReader) -> dict[str, NDArray[Any]]:
    table, sheet = reader.table, reader.sheet
    keys = {"participant_id": reader.slips.ids}
    for source in table.date:
        if all(name in sheet for name in source.column):
            dates, earlier = reader.dates(source.column), keys.get("visit_date")
            keys["visit_date"] = (
                dates if earlier is None else np.where(np.isnat(earlier), dates, earlier)
            )
    if (days := reader.values("day", table.day)) is not None:
        keys["day"] = days
    if table.visit and any(name in sheet for name in table.visit.column):
        keys["visit"], keys["_alias"] = read_visit_codes(sheet, table.visit)
    times = [c for source in table.date for c in source.column] + [s.column for s in table.day]
    times += table.visit.column if table.visit else []
    if times and len(keys) == 1 and len(sheet.lines) and not table.lasting:
        raise InputError(f"{sheet.path} has no column that tells visits apart: {', '.join(times)}.")
    return keys


def _reconcile(
    frame: pd.DataFrame, twins: pd.DataFrame, table: Table
) -> tuple[pd.DataFrame, list[pd.DataFrame]]:
    """Let the rows for one visit fill each other's gaps. Where they disagree, it is an error.

    Lasting answers can change, though. Without dates to order them, they are dropped and listed.
    """
    visit = twins.groupby([key for key in KEYS if key in twins], dropna=False).ngroup()
    values = twins.drop(columns=[*KEYS, *PLACE], errors="ignore")
    agreed = values.groupby(visit).transform("first")
    differs = values.notna() & (values != agreed)
    excused = twins.filter(["visit_date", "day"]).isna().all(axis=1) & table.lasting
    frame, dropped = frame.fillna(dict(agreed.items())), []
    for column in differs.columns[differs.any()]:
        if (clashing := differs[column] & ~excused).any():
            rows = twins[(visit == visit[clashing].iloc[0]) & values[column].notna()]
            raise _clash(rows.iloc[0], twins[clashing].iloc[0], column)
        frame.loc[twins.index[visit.isin(visit[differs[column]])], column] = np.nan
        listed = rows_left_out(twins[differs[column]], "undated answers disagree")
        dropped.append(listed.assign(kind="value", item=column))
    return frame, dropped


def _clash(first: "pd.Series[Any]", second: "pd.Series[Any]", column: str) -> InputError:
    elsewhere = "" if first["_file"] == second["_file"] else f" of {second['_file']}"
    timed = first.index.isin(KEYS[1:]).any()
    remedy = "Keep one." if timed else "Keep one, or give the mapping a `date` or a `day`."
    return InputError(
        f"{first['_file']}, lines {first['line']} and {second['line']}{elsewhere}: two rows "
        f"for one visit of {first['participant_id']} differ in {column}. {remedy}"
    )
