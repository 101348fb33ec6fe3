"""From a file to columns of text."""

import re
import zipfile
import zlib
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.csv
from numpy.typing import DTypeLike, NDArray

from demdx.arrays import Floats
from demdx.errors import InputError
from demdx.sheets.files import TableFile
from demdx.sheets.header import Header, find_header
from demdx.sheets.names import fold
from demdx.sheets.numbers import decimal_mark, is_gap, read_number
from demdx.sheets.quotes import refuse_stray_quotes


class NoRowsError(InputError):
    """The table has a header and nothing else."""


@dataclass(frozen=True)
class Cells:
    """A column, as its distinct texts and an index into them for each row.

    Cleaning works on the distinct texts, so it costs almost nothing for a row.
    """

    name: str
    texts: list[str]
    rows: NDArray[np.integer[Any]]

    def spread(self, values: Sequence[object] | NDArray[Any], dtype: DTypeLike) -> NDArray[Any]:
        """Turn one value for each distinct text into one for each row."""
        return np.array(values, dtype).take(self.rows)

    def text(self, row: int) -> str:
        return self.texts[int(self.rows[row])]

    def take(self, rows: NDArray[Any]) -> "Cells":
        """Keep some rows, and blank the texts that only the others held."""
        kept = self.rows[rows]
        used = np.bincount(kept, minlength=len(self.texts))
        return Cells(
            self.name, [t if n else "" for t, n in zip(self.texts, used, strict=True)], kept
        )


@dataclass(frozen=True)
class Sheet:
    path: TableFile
    columns: dict[str, Cells]  # By folded name.
    lines: NDArray[np.intp]  # Each row's line in the file.
    separator: str = ","

    def __contains__(self, name: str) -> bool:
        return fold(name) in self.columns

    def __getitem__(self, name: str) -> Cells:
        return self.columns[fold(name)]

    def rows(self, *names: str) -> list[tuple[str, ...]]:
        """Return each row's texts in these columns. One that the sheet lacks is empty."""
        columns = (
            self[name].spread(self[name].texts, object) if name in self else [""] * len(self.lines)
            for name in names
        )
        return list(zip(*columns, strict=True))

    def numbers(
        self, name: str, problem: str, low: float = -np.inf, high: float = np.inf
    ) -> Floats:
        """Read a column of numbers, NaN for a gap. Any other cell is an error, with `problem`."""
        cells = self[name]
        mark = decimal_mark(cells.texts, self.separator) or "."
        values = [np.nan if is_gap(text) else read_number(text, mark) for text in cells.texts]
        for number, (text, value) in enumerate(zip(cells.texts, values, strict=True)):
            if not is_gap(text) and not low <= value <= high:
                raise self.fault(cells, number, problem)
        return cells.spread(values, float)

    def take(self, rows: NDArray[Any]) -> "Sheet":
        columns = {key: cells.take(rows) for key, cells in self.columns.items()}
        return replace(self, columns=columns, lines=self.lines[rows])

    def fault(self, cells: Cells, text: int, problem: str) -> InputError:
        """Make the error for the first row that holds distinct text number `text`."""
        line = self.lines[np.argmax(cells.rows == text)]
        shown = cells.texts[text][:60]
        return InputError(f"{self.path}, line {line}, column {cells.name}: '{shown}' {problem}")


def read_list(path: Path, needed: Sequence[str], optional: Sequence[str] = ()) -> Sheet:
    """Read a table whose columns are fixed, such as a list of scans or of people."""
    header = find_header(path, needed)
    if header.lacking:
        others = f", and may have {' or '.join(optional)}" if optional else ""
        raise InputError(
            f"{path} has no column {', '.join(header.lacking)}. "
            f"It needs {', '.join(needed)}{others}."
        )
    return read_sheet(header, {fold(name) for name in (*needed, *optional)}.__contains__)


def read_sheet(header: Header, wanted: Callable[[str], bool]) -> Sheet:
    """Read the columns whose folded names are `wanted`, without the rows that are empty."""
    places = [place for place, name in enumerate(header.names) if wanted(fold(name))]
    names = [header.names[place] for place in places]
    refuse_twins(header.path, names)
    columns, skipped = _parse(header, places)
    keep = ~(_all_cells(columns, lambda _: "") | _all_cells(columns, lambda cells: cells.name))
    refuse_stray_quotes(header, len(keep) + len(skipped))
    if not keep.any():
        raise NoRowsError(f"{header.path} has no rows under its header.")
    lines = np.arange(len(keep) + len(skipped)) + header.line + 1
    lines = np.setdiff1d(lines, skipped, assume_unique=True)
    sheet = Sheet(header.path, {fold(one.name): one for one in columns}, lines, header.separator)
    return sheet if keep.all() else sheet.take(keep)


def refuse_twins(path: TableFile, names: list[str]) -> None:
    folded = [fold(name) for name in names]
    for name, key in zip(names, folded, strict=True):
        if folded.count(key) > 1:
            twin = names[folded.index(key, folded.index(key) + 1)]
            raise InputError(f"{path} has two columns called {name} and {twin}. Rename one.")


def _all_cells(columns: list[Cells], text_of: Callable[[Cells], str]) -> NDArray[np.bool_]:
    """Mark the rows in which every column holds the text that is given for it."""
    marks = np.ones(len(columns[0].rows), bool)
    for cells in columns:
        if marks.any():
            marks &= cells.spread([text == text_of(cells) for text in cells.texts], bool)
    return marks


def _parse(header: Header, places: list[int]) -> tuple[list[Cells], list[int]]:
    """Return the chosen columns, and the lines that were skipped for being blank."""
    uneven: list[Any] = []

    def is_blank(row: Any) -> bool:
        return not row.text.strip(header.separator + ' \t"\x1a')

    def on_uneven(row: Any) -> str:
        uneven.append(row)
        return "skip" if is_blank(row) else "error"

    try:
        table = _read_csv(header, places, on_uneven)
    except (pa.ArrowInvalid, UnicodeError, zipfile.BadZipFile, zlib.error) as error:
        if uneven and not is_blank(row := uneven[-1]):
            raise InputError(
                f"{header.path}, line {row.number}: {row.actual_columns} cells where the header "
                f"has {row.expected_columns}. The file may be cut off, or a cell may hold an "
                f"unquoted {header.separator!r}. Mend or remove that line."
            ) from None
        cause = "it is not all in one encoding" if re.search("UTF8|codec", str(error)) else error
        raise InputError(f"{header.path} cannot be read: {cause}. Save it as CSV UTF-8.") from None
    columns = [_cells(header.names[place], table[str(place)]) for place in places]
    del table
    pa.default_memory_pool().release_unused()
    return columns, [row.number for row in uneven]


def _read_csv(header: Header, places: list[int], on_uneven: Callable[[Any], str]) -> pa.Table:
    keys = [str(place) for place in range(len(header.names))]
    with header.open() as file:
        return pyarrow.csv.read_csv(
            file,
            pyarrow.csv.ReadOptions(
                use_threads=False,  # Threads lose the line numbers, and read far ahead.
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


def _cells(name: str, column: pa.ChunkedArray) -> Cells:
    joined = column.combine_chunks()
    texts = [text.strip().strip('"') for text in joined.dictionary.to_pylist()]
    return Cells(name, texts, joined.indices.to_numpy().astype(np.min_scalar_type(len(texts))))
