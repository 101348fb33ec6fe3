"""From a file to columns of text. The header is found by the columns that the caller needs."""

import csv
import io
import itertools
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, BinaryIO

import charset_normalizer
import numpy as np
import pyarrow as pa
import pyarrow.csv
import python_calamine
from numpy.typing import DTypeLike, NDArray

from demdx.errors import InputError
from demdx.sheets.names import WORKBOOKS, fold

SEPARATORS = ",;\t|"
HEADER_WITHIN_LINES = 50
HEADER_WITHIN_BYTES = 1 << 20


@dataclass(frozen=True)
class Cells:
    """A column, as its distinct texts and an index into them for each row.

    Cleaning works on the distinct texts, so it costs almost nothing for a row.
    """

    name: str
    texts: list[str]
    rows: NDArray[np.integer[Any]]

    def spread(self, values: Sequence[object], dtype: DTypeLike) -> NDArray[Any]:
        """Turn one value for each distinct text into one for each row."""
        return np.array(values, dtype).take(self.rows)

    def text(self, row: int) -> str:
        return self.texts[int(self.rows[row])]


@dataclass(frozen=True)
class Sheet:
    path: Path
    columns: dict[str, Cells]  # By folded name.
    lines: NDArray[np.intp]  # Each row's line in the file.

    def __contains__(self, name: str) -> bool:
        return fold(name) in self.columns

    def __getitem__(self, name: str) -> Cells:
        return self.columns[fold(name)]

    def fault(self, cells: Cells, text: int, problem: str) -> InputError:
        """Make the error for the first row that holds distinct text number `text`."""
        line = self.lines[np.argmax(cells.rows == text)]
        shown = cells.texts[text][:60]
        return InputError(f"{self.path}, line {line}, column {cells.name}: '{shown}' {problem}")


@dataclass(frozen=True)
class Header:
    """The line of a file that has the most of the needed columns."""

    path: Path
    names: list[str]
    lacking: list[str]
    line: int
    separator: str
    encoding: str
    converted: bytes | None  # A worksheet, as CSV.

    def open(self) -> BinaryIO:
        return self.path.open("rb") if self.converted is None else io.BytesIO(self.converted)


def find_header(path: Path, needed: Sequence[str]) -> Header:
    try:
        if path.suffix.casefold() in WORKBOOKS:
            headers = [_header(path, sheet, needed, sheet) for sheet in _worksheets(path)]
        else:
            with path.open("rb") as file:
                headers = [_header(path, file.read(HEADER_WITHIN_BYTES), needed, None)]
    except (OSError, python_calamine.CalamineError) as error:
        raise InputError(f"{path} cannot be read: {error}.") from None
    if sum(not header.lacking for header in headers) > 1:
        raise InputError(f"{path}: several sheets hold this table. Save the right one alone.")
    return min(headers, key=lambda header: len(header.lacking))


def read_sheet(header: Header, wanted: Callable[[str], bool]) -> Sheet:
    """Read the columns whose folded names are `wanted`, without the rows that are empty."""
    places = [place for place, name in enumerate(header.names) if wanted(fold(name))]
    names = [header.names[place] for place in places]
    folded = [fold(name) for name in names]
    for name, key in zip(names, folded, strict=True):
        if folded.count(key) > 1:
            raise InputError(f"{header.path} has two columns called {name}. Rename one.")
    table, skipped = _parse(header, places)
    columns = [_cells(name, column) for name, column in zip(names, table.columns, strict=True)]
    filled = np.zeros(table.num_rows, bool)
    repeats_header = np.ones(table.num_rows, bool)
    for cells in columns:
        filled |= cells.spread([text != "" for text in cells.texts], bool)
        repeats_header &= cells.spread([text == cells.name for text in cells.texts], bool)
    keep = filled & ~repeats_header
    if not keep.any():
        raise InputError(f"{header.path} has no rows under its header.")
    lines = np.arange(table.num_rows + len(skipped)) + header.line + 1
    lines = np.setdiff1d(lines, skipped, assume_unique=True)[keep]
    if not keep.all():
        columns = [_kept(cells, keep) for cells in columns]
    return Sheet(header.path, dict(zip(folded, columns, strict=True)), lines)


def _worksheets(path: Path) -> list[bytes]:
    book = python_calamine.CalamineWorkbook.from_path(path)
    sheets = []
    for name in book.sheet_names:
        text = io.StringIO()
        rows = book.get_sheet_by_name(name, load_merged_cells=False).to_python(
            skip_empty_area=False
        )
        csv.writer(text).writerows(
            [f"{cell:.15g}" if isinstance(cell, float) else cell for cell in row] for row in rows
        )
        sheets.append(text.getvalue().encode())
    return sheets


def _header(path: Path, start: bytes, needed: Sequence[str], converted: bytes | None) -> Header:
    whole_lines = start[: start.rfind(b"\n") & ~1] if len(start) >= HEADER_WITHIN_BYTES else start
    guess = charset_normalizer.from_bytes(
        whole_lines, cp_isolation=["utf_8", "utf_16", "cp1252"], threshold=1.0
    ).best()
    if guess is None:
        raise InputError(f"{path} is not a text table or a workbook. Unpack it, or save it as CSV.")
    lines = re.split(r"\r\n|\r|\n", str(guess), maxsplit=HEADER_WITHIN_LINES)[:HEADER_WITHIN_LINES]
    headers = []
    for (number, line), separator in itertools.product(enumerate(lines, 1), SEPARATORS):
        cells = next(csv.reader([line[: csv.field_size_limit()]], delimiter=separator))
        names = [cell.strip().strip('"') for cell in cells]
        present = {fold(name) for name in names}
        lacking = [name for name in needed if fold(name) not in present]
        headers.append(Header(path, names, lacking, number, separator, guess.encoding, converted))
        if not lacking:
            break
    return min(headers, key=lambda header: (len(header.lacking), -len(header.names)))


def _parse(header: Header, places: list[int]) -> tuple[pa.Table, list[int]]:
    """Return the chosen columns, and the lines that were skipped for being blank."""
    uneven: list[Any] = []

    def is_blank(row: Any) -> bool:
        return not row.text.strip(header.separator + ' \t"\x1a')

    def on_uneven(row: Any) -> str:
        uneven.append(row)
        return "skip" if is_blank(row) else "error"

    keys = [str(place) for place in range(len(header.names))]
    try:
        with header.open() as file:
            table = pyarrow.csv.read_csv(
                file,
                pyarrow.csv.ReadOptions(
                    use_threads=False,  # Threads would lose the line numbers.
                    block_size=8 << 20,
                    skip_rows=header.line,
                    column_names=keys,
                    encoding=header.encoding,
                ),
                pyarrow.csv.ParseOptions(
                    delimiter=header.separator,
                    newlines_in_values=True,
                    ignore_empty_lines=False,
                    invalid_row_handler=on_uneven,
                ),
                pyarrow.csv.ConvertOptions(
                    include_columns=[keys[place] for place in places],
                    column_types=dict.fromkeys(keys, pa.dictionary(pa.int32(), pa.string())),
                ),
            )
    except (pa.ArrowInvalid, UnicodeError) as error:
        if uneven and not is_blank(row := uneven[-1]):
            raise InputError(
                f"{header.path}, line {row.number}: {row.actual_columns} cells where the header "
                f"has {row.expected_columns}. The file may be cut off, or a cell may hold an "
                f"unquoted {header.separator!r}. Mend or remove that line."
            ) from None
        raise InputError(f"{header.path} cannot be read ({error}). Save it as CSV UTF-8.") from None
    return table, [row.number for row in uneven]


def _cells(name: str, column: pa.ChunkedArray) -> Cells:
    joined = column.combine_chunks()
    texts = [text.strip() for text in joined.dictionary.to_pylist()]
    return Cells(name, texts, joined.indices.to_numpy().astype(np.min_scalar_type(len(texts))))


def _kept(cells: Cells, keep: NDArray[np.bool_]) -> Cells:
    """Keep some rows, and blank the texts that only the others held."""
    rows = cells.rows[keep]
    used = np.bincount(rows, minlength=len(cells.texts))
    return Cells(cells.name, [t if n else "" for t, n in zip(cells.texts, used, strict=True)], rows)
