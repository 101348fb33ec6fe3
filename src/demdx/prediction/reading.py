"""New people's tables, read by the functions that read the training cohorts."""

import difflib
from collections.abc import Collection, Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from demdx.errors import InputError
from demdx.models.folder import CARD, ModelFolder
from demdx.models.manifest import Input
from demdx.prediction.batch import KEYS, Batch, Problem
from demdx.sheets.frames import sheet_of_frame
from demdx.sheets.header import find_header
from demdx.sheets.names import fold
from demdx.sheets.sheet import read_sheet
from demdx.tables.crosswalk import CROSSWALKS
from demdx.tables.dictionary import definitions
from demdx.tables.harmonize import harmonize
from demdx.tables.leaks import without_labels
from demdx.tables.mapping import load_mapping
from demdx.tables.plain import ID_COLUMNS, USEFUL, read_plain

PLAIN = "inputs"  # The format of a table whose columns have the inputs' own names.
ALIKE = 0.8


def read_batch(
    table: Path | pd.DataFrame, format: str, inputs: list[Input], cohort: str | None
) -> Batch:
    """`cohort` is the training cohort on whose scale the table's assays are."""
    own = {
        v.base_name: v.name
        for one in inputs
        if (v := one.variable).name == f"{v.base_name}@{cohort}"
    }
    source = table if isinstance(table, Path) else Path("The table")
    if cohort and not own:
        raise InputError(f"No input is kept apart for a cohort '{cohort}'. Leave `cohort` out.")
    if format == PLAIN:
        texts = {one.name: one.texts is not None for one in inputs}
        texts |= dict.fromkeys(own, False)
        visits, left_out, unread = _read_plain(table, source, texts)
    elif isinstance(table, Path):
        found = harmonize(without_labels(load_mapping(format)), table, crosswalk=False)
        kept = [v.name for v in found.variables if v.name not in found.label_sources]
        visits, left_out = found.visits[[*KEYS, *kept]], found.exclusions
        unread = [name for file in found.files for name in file.unread]
    else:
        raise InputError(f"A DataFrame must have the inputs' own names. For {format}, give a file.")
    visits = visits.rename(columns=own)
    _check_kinds(visits, inputs, source)
    batch = Batch(visits, list(_misnamed([*unread, *visits.columns], visits.columns, inputs)))
    return replace(batch, problems=[*batch.problems, *_problems_of(left_out)])


def check_has_inputs(batch: Batch, folder: ModelFolder, model: str, source: object) -> None:
    """For a model that is given no scans."""
    if not folder.method.tables:
        raise InputError(f"{model} works from scans. Give `scans`.")
    used = sorted((one for one in folder.manifest.inputs if one.used), key=lambda i: -i.strength)
    names = [one.name for one in used]
    newer = [CROSSWALKS[name][0] for name in names if name in CROSSWALKS]
    if batch.table.columns.intersection(names + newer).empty:
        hints = [problem.text for problem in batch.problems[:3]]
        raise InputError(
            f"{source} has no known input of {model}, such as {', '.join(names[:5])}. Check its "
            f"columns against {folder.path / CARD}, or give its `format`. {' '.join(hints)}".strip()
        )


def _problems_of(left_out: pd.DataFrame) -> Iterator[Problem]:
    for row in left_out.astype(object).where(left_out.notna(), None).itertuples():
        what = f"'{row.value!s:.60}' for {row.item!s}" if row.value else row.item or "a row"
        text = f"{row.file!s}, line {row.line!s}: {what!s} was left out: {row.reason!s}."
        yield Problem(text, str(row.participant_id or ""), str(row.item or ""))


def _read_plain(
    table: Path | pd.DataFrame, source: Path, texts: dict[str, bool]
) -> tuple[pd.DataFrame, pd.DataFrame, list[str]]:
    wanted = {fold(name) for name in (*texts, *USEFUL)}.__contains__
    if isinstance(table, Path) and table.suffix.casefold() != ".parquet":
        header = find_header(table, [*ID_COLUMNS, *texts])
        names, decimal = header.names, None
        # With no known column, the first shows how many rows there are.
        known = any(wanted(fold(name)) for name in names)
        if not names:
            raise InputError(f"{source} is empty.")
        sheet = read_sheet(header, wanted if known else fold(names[0]).__eq__)
    else:
        frame = _read_parquet(table) if isinstance(table, Path) else table
        frame = frame.reset_index() if frame.index.name and frame.index.name not in frame else frame
        names, decimal = list(map(str, frame.columns)), "."
        sheet = sheet_of_frame(frame, source, wanted)
    return *read_plain(sheet, texts, decimal), [name for name in names if not wanted(fold(name))]


def _read_parquet(path: Path) -> pd.DataFrame:
    try:
        return pd.read_parquet(path)
    except ValueError:
        raise InputError(f"{path} is not a whole Parquet file. Save it again.") from None


def _check_kinds(visits: pd.DataFrame, inputs: list[Input], source: Path) -> None:
    texts = set(visits.select_dtypes(exclude=np.number).columns)
    for one in (one for one in inputs if one.used and one.name in visits):
        if (one.name in texts) != (one.texts is not None) and visits[one.name].count():
            kind = "numbers" if one.texts is None else "text, with `kind: category`"
            raise InputError(f"{source}: the model has {one.name} as {kind}. Mend the mapping.")


def _misnamed(columns: list[str], read: Collection[str], inputs: list[Input]) -> Iterator[Problem]:
    """Name the columns that no model uses, and that look like an input which is absent."""

    def key(name: str) -> str:
        return fold(name).removeprefix("nacc")

    absent = [one for one in inputs if one.used and one.name not in read]
    spellings = {key(name): one for one in absent for name in (one.title, one.variable.base_name)}
    known = {*KEYS, *definitions(), *(one.name for one in inputs)}
    for column in dict.fromkeys(name for name in columns if name and name not in known):
        if close := difflib.get_close_matches(key(column), spellings, n=1, cutoff=ALIKE):
            variable = spellings[close[0]].variable
            remedy = f"Did you mean {variable.name}?"
            if variable.name != variable.base_name:
                remedy = f"If it is on the scale of {variable.name}, give that `cohort`."
            yield Problem(f"The column {column} was not used. {remedy}", column=column)
