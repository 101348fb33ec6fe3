"""The one engine that reads every cohort: its files and its mapping in, UDS visits out."""

import logging
from dataclasses import asdict, dataclass
from pathlib import Path

import pandas as pd

from demdx import layout
from demdx.errors import InputError
from demdx.sheets.names import fold
from demdx.storage import write_table
from demdx.tables.columns import ColumnReader, open_table
from demdx.tables.dictionary import Variable
from demdx.tables.exclusions import gather, left_out
from demdx.tables.labels import read_labels, settle_labels
from demdx.tables.mapping import Mapping, Table, load_mapping

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Harmonized:
    visits: pd.DataFrame  # By person, then time.
    variables: list[Variable]
    label_sources: list[str]  # Variables from the very columns that gave the labels.
    exclusions: pd.DataFrame


@dataclass(frozen=True)
class _File:
    path: Path
    rows: pd.DataFrame  # Indexed by line.
    keys: list[str]
    variables: list[Variable]
    label_sources: list[str]
    exclusions: list[pd.DataFrame]


def harmonize_cohort(cohort: str, format: str, tables: Path) -> None:
    """Write a cohort's `visits.parquet`, and what was left out of it."""
    result = harmonize(load_mapping(format), tables)
    write_table(
        result.visits,
        layout.visits(cohort),
        variables=[asdict(variable) for variable in result.variables],
        label_sources=result.label_sources,
    )
    write_table(result.exclusions.assign(cohort=cohort), layout.cohort_exclusions(cohort))
    people = result.visits["participant_id"].nunique()
    log.info("%s: %d visits of %d people", cohort, len(result.visits), people)


def harmonize(mapping: Mapping, tables: Path) -> Harmonized:
    """Read the file or folder `tables` as `mapping` describes it."""
    main = _read_file(mapping, tables, joined=False)
    files = [main, *(_read_file(table, tables, joined=True) for table in mapping.join)]
    exclusions = [part for file in files for part in file.exclusions]
    rows = main.rows
    for file in files[1:]:
        rows, unmatched = _join(rows, file, main.path)
        exclusions.append(unmatched)
    rows = rows.sort_values(main.keys, kind="stable")
    sources = [item for table in mapping.tables for item in table.labels.items()]
    labels = settle_labels(
        rows,
        fallbacks=[label for label, source in sources if source.otherwise],
        place=lambda row: f"{main.path}, line {rows.index[row]}",
    )
    variables = {variable.name: variable for file in files for variable in file.variables}
    visits = pd.concat([_times(rows), rows[list(variables)], labels], axis=1)
    return Harmonized(
        visits.reset_index(drop=True),
        list(variables.values()),
        [name for file in files for name in file.label_sources],
        gather(exclusions),
    )


def _read_file(table: Table, tables: Path, *, joined: bool) -> _File:
    sheet = open_table(table, tables, joined=joined)
    reader = ColumnReader(sheet, table)
    keys, variables = reader.keys(), reader.variables()
    columns = keys | {variable.name: values for variable, values in variables.items()}
    rows = pd.DataFrame(columns | read_labels(sheet, table.labels), sheet.lines, copy=False)
    nameless = rows["participant_id"] == ""
    repeated = _repeated_rows(rows, list(keys), ~nameless, sheet.path)
    exclusions = [
        *reader.exclusions,
        _rows_left_out(rows[nameless], "no participant identifier", sheet.path),
        _rows_left_out(rows[repeated], "repeats an earlier row", sheet.path),
    ]
    if (nameless | repeated).any():
        rows = rows[~(nameless | repeated)]
    label_columns = {fold(name) for label in table.labels.values() for name in label.column}
    label_sources = [v.name for v, s in reader.sources.items() if fold(s.column) in label_columns]
    return _File(sheet.path, rows, list(keys), list(variables), label_sources, exclusions)


def _repeated_rows(
    rows: pd.DataFrame, keys: list[str], named: "pd.Series[bool]", path: Path
) -> "pd.Series[bool]":
    """Mark the copies of earlier rows. Two rows for one visit that disagree are an error."""
    twins = rows[rows.duplicated(keys, keep=False) & named]
    copies = twins.duplicated()
    distinct = twins[~copies]
    clashing = distinct[distinct.duplicated(keys, keep=False)].sort_values(keys, kind="stable")
    if len(clashing):
        remedy = "Keep one." if keys[1:] else "Keep one, or give the mapping a `date` or a `day`."
        raise InputError(
            f"{path}, lines {clashing.index[0]} and {clashing.index[1]}: two different rows for "
            f"one visit of {clashing['participant_id'].iloc[0]}. {remedy}"
        )
    return copies.reindex(rows.index, fill_value=False)


def _join(rows: pd.DataFrame, file: _File, main: Path) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Add a file's columns to the visits with the same keys; it only fills gaps."""
    ours = pd.MultiIndex.from_frame(rows[file.keys])
    theirs = pd.MultiIndex.from_frame(file.rows[file.keys])
    unmatched = file.rows[~theirs.isin(ours)]
    if len(unmatched) == len(file.rows):
        raise InputError(
            f"No row of {file.path} matches a visit in {main} on {', '.join(file.keys)}: it has "
            f"'{theirs[0][0]}' where that has '{ours[0][0]}'. Check the keys under `join`."
        )
    added = file.rows.drop(columns=file.keys).set_axis(theirs).reindex(ours).set_axis(rows.index)
    shared = added.columns.intersection(rows.columns)
    joined = pd.concat([rows.fillna(added[shared]), added.drop(columns=shared)], axis=1)
    return joined, _rows_left_out(unmatched, f"matches no visit in {main.name}", file.path)


def _times(rows: pd.DataFrame) -> pd.DataFrame:
    """Return the identifier, the date and the day, which is counted from the first date."""
    times = rows.reindex(columns=["participant_id", "visit_date", "day"])
    times = times.astype({"participant_id": "str", "visit_date": "datetime64[ms]"})
    if "day" not in rows:
        first = times.groupby("participant_id")["visit_date"].transform("min")
        times["day"] = (times["visit_date"] - first).dt.days.astype(float)
    return times


def _rows_left_out(rows: pd.DataFrame, reason: str, path: Path) -> pd.DataFrame:
    people = rows["participant_id"].replace("", None).to_numpy()
    return left_out("row", reason, participant_id=people, file=path.name, line=rows.index)
