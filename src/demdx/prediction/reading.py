"""New people's tables, read by the functions that read the training cohorts."""

import difflib
import tempfile
from collections.abc import Iterable, Iterator
from pathlib import Path

import pandas as pd

from demdx.errors import InputError
from demdx.models.folder import CARD, ModelFolder
from demdx.models.manifest import Input
from demdx.prediction.batch import KEYS, Batch, Problem
from demdx.sheets.files import is_download
from demdx.sheets.frames import sheet_of_frame
from demdx.sheets.header import find_header
from demdx.sheets.names import fold
from demdx.sheets.sheet import read_sheet
from demdx.tables.crosswalk import CROSSWALKS
from demdx.tables.dictionary import definitions
from demdx.tables.harmonize import harmonize
from demdx.tables.leaks import without_labels
from demdx.tables.mapping import load_mapping
from demdx.tables.plain import ID_COLUMNS, UNNAMED, USEFUL, read_plain
from demdx.validation import suggest

PLAIN = "inputs"  # The format of a table whose columns have the inputs' own names.
ALIKE = 0.8
# A column is doubted if, among its first values, there are a few and this share is out of range.
SAMPLED, FEWEST, MOSTLY = 1000, 5, 0.75


def read_batch(
    table: Path | pd.DataFrame, format: str, inputs: list[Input], cohort: str | None
) -> Batch:
    """`cohort` is the training cohort on whose scale the table's assays are."""
    apart = [one.variable for one in inputs if one.name != one.variable.base_name]
    own = {one.base_name: one.name for one in apart if one.name.endswith(f"@{cohort}")}
    if cohort and not own:
        cohorts = [one.name.rpartition("@")[2] for one in apart]
        hint = suggest(cohort, cohorts) if cohorts else "Leave `cohort` out."
        raise InputError(f"No assay is kept apart for a cohort '{cohort}'. {hint}")
    misspelt: list[Problem] = []
    if format == PLAIN:
        texts = {one.name: one.texts is not None for one in inputs} | dict.fromkeys(own, False)
        visits, left_out, unread = _read_plain(table, texts)
    elif isinstance(table, Path):
        visits, left_out, unread, misspelt = _read_mapped(table, format, inputs)
    else:
        with tempfile.TemporaryDirectory() as folder:  # Mappings read files.
            table.to_csv(path := Path(folder, "table.csv"), index=bool(table.index.name))
            return read_batch(path, format, inputs, cohort)
    visits = visits.rename(columns=own)
    _check_kinds(visits, inputs, format)
    absent = [one for one in inputs if one.used and one.name not in visits]
    names = {name: one.name for one in absent for name in (one.title, one.variable.base_name)}
    known = {*KEYS, *definitions(), *(one.name for one in inputs)}
    misspelt += _misspelt([name for name in (*unread, *visits) if name not in known], names)
    of_rows = [*_left_out(left_out), *_nameless(visits["participant_id"])]
    return Batch(visits, [*misspelt, *_out_of_range(visits, inputs), *of_rows])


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


def _read_plain(
    table: Path | pd.DataFrame, texts: dict[str, bool]
) -> tuple[pd.DataFrame, pd.DataFrame, list[str]]:
    """Return the visits, what was left out, and the columns that were not read."""
    wanted = {fold(name) for name in (*texts, *USEFUL)}.__contains__
    if isinstance(table, Path) and table.suffix.casefold() != ".parquet":
        header = find_header(table, [*ID_COLUMNS, *texts])
        if not (names := header.names):
            raise InputError(f"{table} is empty.")
        # With no known column, the first shows how many rows there are.
        known = any(wanted(fold(name)) for name in names)
        read = read_plain(read_sheet(header, wanted if known else fold(names[0]).__eq__), texts)
    else:
        frame = _read_parquet(table) if isinstance(table, Path) else table
        frame = frame.reset_index() if frame.index.name and frame.index.name not in frame else frame
        names, source = list(map(str, frame)), table if isinstance(table, Path) else Path("table")
        read = read_plain(sheet_of_frame(frame, source, wanted), texts, ".")
    return *read, [name for name in names if not wanted(fold(name))]


def _read_parquet(path: Path) -> pd.DataFrame:
    try:
        return pd.read_parquet(path)
    except ValueError:
        raise InputError(f"{path} is not a whole Parquet file. Save it again.") from None


def _read_mapped(
    table: Path, format: str, inputs: list[Input]
) -> tuple[pd.DataFrame, pd.DataFrame, list[str], list[Problem]]:
    """Do as `_read_plain`, and also name the mapping's columns that are absent or misspelt."""
    mapping = load_mapping(format)
    # New people may lack a test, unless the columns are what tell files or layouts apart.
    relaxed = not (mapping.partial or mapping.otherwise or is_download(table))
    lenient = without_labels(mapping).model_copy(update={"partial": mapping.partial or relaxed})
    found = harmonize(lenient, table, crosswalk=False)
    kept = [v.name for v in found.variables if v.name not in found.label_sources]
    absent = {one.variable.base_name for one in inputs if one.used}.difference(found.visits)
    sources = (pair for one in lenient.tables for pair in one.named_sources().items())
    awaited = {s.column: s.column for name, some in sources if name in absent for s in some}
    named = {fold(column) for one in mapping.tables for column in one.columns()}
    unread = [name for file in found.files for name in file.unread if fold(name) not in named]
    visits, misspelt = found.visits[[*KEYS, *kept]], list(_misspelt(unread, awaited))
    if relaxed and misspelt:
        raise InputError(f"{table}: {misspelt[0].text} Rename it, or remove it.")
    if relaxed and (lacking := ", ".join(filter(None, awaited))):
        misspelt.append(Problem(f"The table has no column {lacking}, so nobody has a value."))
    return visits, found.exclusions, unread if mapping.uds_names else [], misspelt


def _check_kinds(visits: pd.DataFrame, inputs: list[Input], format: str) -> None:
    texts = {name for name, kind in visits.dtypes.items() if kind.kind == "O"}
    for one in (one for one in inputs if one.used and one.name in visits):
        if (one.name in texts) != (one.texts is not None) and visits[one.name].count():
            kind = "numbers" if one.texts is None else "text, with `kind: category`"
            raise InputError(f"{format}: the model has {one.name} as {kind}. Read it likewise.")


def _misspelt(unused: Iterable[str], awaited: dict[str, str]) -> Iterator[Problem]:
    """`awaited` maps spellings of the columns that are absent to their right names."""

    def key(name: str) -> str:
        return fold(name).removeprefix("nacc")

    spellings = {key(spelling): name for spelling, name in awaited.items() if spelling}
    for column in dict.fromkeys(filter(None, unused)):
        if close := difflib.get_close_matches(key(column), spellings, n=1, cutoff=ALIKE):
            name = spellings[close[0]]
            remedy = f"Did you mean {name}?"
            if name.startswith(f"{column}@"):
                remedy = f"It was kept apart by cohort, as in {name}. Give its scale as `cohort`."
            yield Problem(f"The column {column} was not used. {remedy}", column=column)


def _out_of_range(visits: pd.DataFrame, inputs: list[Input]) -> Iterator[Problem]:
    """A case page names one person's odd value. A whole column may be in another unit."""
    first = visits[:SAMPLED]
    for one in (one for one in inputs if one.used and one.name in first):
        if one.overall and one.overall.range:
            (low, high), values = one.overall.range, first[one.name].dropna().to_numpy(float)
            if len(values) >= FEWEST and ((values < low) | (values > high)).mean() > MOSTLY:
                text = f"Most values of {one.name} are outside the training range"
                yield Problem(f"{text}, {low:g} to {high:g}. Check its unit.", column=one.name)


def _left_out(exclusions: pd.DataFrame) -> Iterator[Problem]:
    for row in exclusions.astype(object).where(exclusions.notna(), None).itertuples():
        what = f"'{row.value!s:.60}' for {row.item!s}" if row.value else row.item or "a row"
        text = f"{row.file!s}, line {row.line!s}: {what!s} was left out: {row.reason!s}."
        yield Problem(text, str(row.participant_id or ""), str(row.item or ""))


def _nameless(people: "pd.Series[str]") -> list[Problem]:
    """Among named rows, one that is called after its line may hold totals or units."""
    lines = people[people.str.startswith(UNNAMED)]
    doubts = (Problem(f"The row on {line} names nobody. Is it a person?", line) for line in lines)
    return list(doubts) if len(lines) < len(people) else []
