"""The one engine that reads every cohort: its files and its mapping in, UDS visits out."""

import logging
from dataclasses import asdict, dataclass
from pathlib import Path

import pandas as pd

from demdx import layout
from demdx.sheets.files import is_download, table_files
from demdx.sheets.sheet import NoRowsError
from demdx.storage import write_table
from demdx.tables.columns import work_out
from demdx.tables.complete import carry_forward, derive, follow_up, times
from demdx.tables.crosswalk import cross_walk
from demdx.tables.dictionary import Variable, definitions
from demdx.tables.exclusions import gather
from demdx.tables.formula import names_in
from demdx.tables.join import check_order, in_order, join, merge_aliases
from demdx.tables.labels import settle_labels
from demdx.tables.leaks import behind_labels, label_sources
from demdx.tables.locate import find_joined, find_main
from demdx.tables.mapping import Mapping, load_mapping
from demdx.tables.rows import FileRead, Rows, read_rows
from demdx.tables.slips import Slips

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Harmonized:
    visits: pd.DataFrame  # By person, then time.
    variables: list[Variable]
    label_sources: list[str]  # The variables that share their source with the labels.
    exclusions: pd.DataFrame
    title: str  # Of the layout that was recognized.
    files: list[FileRead]
    other_files: list[str]  # The tables of the download that the mapping does not know.


def harmonize_cohort(cohort: str, format: str, tables: Path, crosswalk: bool = True) -> None:
    """Write a cohort's `visits.parquet`, and what was left out of it."""
    result = harmonize(load_mapping(format), tables, crosswalk=crosswalk)
    write_table(
        result.visits,
        layout.visits(cohort),
        variables=[asdict(variable) for variable in result.variables],
        label_sources=result.label_sources,
    )
    write_table(result.exclusions.assign(cohort=cohort), layout.cohort_exclusions(cohort))
    people = result.visits["participant_id"].nunique()
    log.info("%s: %d visits of %d people", cohort, len(result.visits), people)


def harmonize(mapping: Mapping, tables: Path, *, crosswalk: bool = True) -> Harmonized:
    """Read the file, folder or zip `tables` as `mapping` describes it."""
    mapping, read = _read_and_join(mapping, tables)
    when = times(read.frame)
    columns = {str(name): column for name, column in read.frame.items()}
    slips = Slips(read.files[0].path, when["participant_id"].to_numpy(), columns["line"].to_numpy())
    carry_forward(columns, when)
    derive(columns, mapping.derive, when, slips)
    labels = _labels(mapping, columns, when)
    columns |= follow_up(when, labels)
    variables = {name: d.variable for name, d in definitions().items() if name in columns}
    variables |= read.variables
    for variable, column in cross_walk(columns).items() if crosswalk else ():
        variables[variable.name], columns[variable.name] = variable, column
    values = pd.DataFrame({name: columns[name] for name in variables}, when.index, copy=False)
    present = set(map(str, table_files(tables))) if is_download(tables) else set()
    return Harmonized(
        pd.concat([when, values, labels], axis=1),
        list(variables.values()),
        label_sources(mapping, list(variables.values())),
        gather([*read.exclusions, *slips.exclusions]),
        mapping.title,
        read.files,
        sorted(present - {str(file.path) for file in read.files}),
    )


def _read_and_join(mapping: Mapping, tables: Path) -> tuple[Mapping, Rows]:
    mapping, headers = find_main(mapping, tables)
    strict = behind_labels(mapping)
    main = read_rows(mapping, headers, strict)
    visits = in_order(merge_aliases(main.frame, mapping), mapping)
    variables = dict(main.variables)
    exclusions, files = list(main.exclusions), list(main.files)
    for table in mapping.join:
        if not (found := find_joined(table, tables, headers[0].path)):
            continue
        try:
            rows = read_rows(table, found, strict)
        except NoRowsError:
            if table.partial:
                continue
            raise
        visits, unused = join(visits, rows.frame, table)
        variables |= rows.variables
        exclusions += rows.exclusions + unused
        files += rows.files
    check_order(visits, mapping)
    return mapping, Rows(in_order(visits, mapping), variables, exclusions, files)


def _labels(
    mapping: Mapping, columns: dict[str, "pd.Series[float]"], when: pd.DataFrame
) -> pd.DataFrame:
    said = {n: c for n, c in columns.items() if n.startswith(("label_", "primary_"))}
    for label, formula in mapping.label_formulas.items():
        used = {name: columns[name].to_numpy() for name in names_in(formula) if name in columns}
        if used or not names_in(formula):
            values = pd.Series(work_out(formula, used, len(when)), when.index)
            said[f"label_{label}"] = (values != 0).astype(float).where(values.notna())
    return settle_labels(
        pd.DataFrame(said, when.index),
        fallbacks=[label for label, source in mapping.all_labels.items() if source.otherwise],
        place=lambda row: f"{columns['_file'][row]}, line {columns['line'][row]}",
    )
