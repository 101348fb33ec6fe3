"""Finding a table's header, and with it the separator, by the columns that the caller needs."""

import contextlib
import csv
import io
import itertools
import re
import zipfile
import zlib
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import IO

import charset_normalizer
import python_calamine

from demdx.errors import InputError
from demdx.sheets.files import TableFile, size_of
from demdx.sheets.names import WORKBOOKS, fold
from demdx.validation import suggest

SEPARATORS = ",;\t|"
HEADER_WITHIN_LINES = 50
HEADER_WITHIN_BYTES = 1 << 20
LARGEST_TEXT, LARGEST_WORKBOOK = 8e9, 2e8  # bytes


@dataclass(frozen=True)
class Header:
    """The line of a file that has the most of the needed columns."""

    path: TableFile
    names: list[str]
    lacking: list[str]
    line: int
    separator: str
    encoding: str
    converted: bytes | None = None  # The table as plain CSV, if the file is anything else.

    def open(self) -> IO[bytes]:
        return self.path.open("rb") if self.converted is None else io.BytesIO(self.converted)


def find_header(path: TableFile, needed: Sequence[str], sheet: str | None = None) -> Header:
    """Look in the file, or in the named `sheet` of a workbook, or else in each of its sheets."""
    workbook = path.suffix.casefold() in WORKBOOKS
    try:
        if size_of(path) > (limit := LARGEST_WORKBOOK if workbook else LARGEST_TEXT):
            raise InputError(
                f"{path} is over the limit of {limit / 1e9:g} GB for its kind of file."
            )
        texts = _worksheets(path, sheet) if workbook else _undoubled(path)
        if not texts:
            return _header(path, _start(path), needed)
    except (OSError, zipfile.BadZipFile, zlib.error, python_calamine.CalamineError) as error:
        raise InputError(f"{path} cannot be read: {error}.") from None
    headers = [replace(_header(path, text, needed), converted=text) for text in texts]
    if sum(not header.lacking for header in headers) > 1:
        raise InputError(f"{path}: several sheets could be this table. Name one with `sheet`.")
    return min(headers, key=lambda header: len(header.lacking))


def _start(path: TableFile) -> bytes:
    with path.open("rb") as file:
        return file.read(HEADER_WITHIN_BYTES)


def _undoubled(path: TableFile) -> list[bytes]:
    """Mend a download in which every quote is doubled, with or without one around each line."""
    first_line = _start(path).partition(b"\n")[0].removeprefix(b"\xef\xbb\xbf")
    if not re.search(rb'\w"",""\w', first_line):
        return []
    text = path.read_bytes().removeprefix(b"\xef\xbb\xbf")
    if not re.match(rb'""\w', first_line):
        text = re.sub(rb'(?m)^"(.*)"\r?$', rb"\1", text)
    return [text.replace(b'""', b'"')]


def _worksheets(path: TableFile, chosen: str | None) -> list[bytes]:
    book = python_calamine.CalamineWorkbook.from_filelike(io.BytesIO(path.read_bytes()))
    names = [name for name in book.sheet_names if chosen is None or fold(name) == fold(chosen)]
    if not names:
        raise InputError(
            f"{path} has no sheet '{chosen}'. {suggest(f'{chosen}', book.sheet_names)}"
        )
    sheets = []
    for name in names:
        text = io.StringIO()
        rows = book.get_sheet_by_name(name, load_merged_cells=False).to_python(
            skip_empty_area=False
        )
        csv.writer(text).writerows(
            [f"{cell:.15g}" if isinstance(cell, float) else cell for cell in row] for row in rows
        )
        sheets.append(text.getvalue().encode("utf-8-sig"))
    return sheets


def _header(path: TableFile, text: bytes, needed: Sequence[str]) -> Header:
    if len(text) >= HEADER_WITHIN_BYTES:  # End on a whole character, in UTF-16 too.
        text = text[: text.rfind(b"\n", 0, HEADER_WITHIN_BYTES) & ~1]
        text = text.rstrip(bytes(range(128, 256)))
    guess = charset_normalizer.from_bytes(
        text, cp_isolation=["utf_8", "utf_16", "cp1252"], threshold=1.0
    ).best()
    if guess is None:
        raise InputError(f"{path} is not a text table or a workbook. Unpack it, or save it as CSV.")
    headers = [Header(path, [], list(needed), 1, ",", guess.encoding)]
    for separator in SEPARATORS:
        records = csv.reader(io.StringIO(str(guess), newline=""), delimiter=separator)
        with contextlib.suppress(csv.Error):  # With the wrong separator, a cell may be endless.
            for cells in itertools.islice(records, HEADER_WITHIN_LINES):
                names = [cell.strip().strip('"') for cell in cells]
                present = set(map(fold, names))
                lacking = [name for name in needed if fold(name) not in present]
                line = records.line_num
                headers.append(Header(path, names, lacking, line, separator, guess.encoding))
                if not lacking and len(names) > 1:
                    return headers[-1]
    return min(headers, key=lambda header: (len(header.lacking), -len(header.names)))
