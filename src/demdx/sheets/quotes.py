"""Catching the stray quotation mark that makes a CSV reader take whole rows for one cell."""

import csv
import io
import itertools

from demdx.errors import InputError
from demdx.sheets.header import Header


def refuse_stray_quotes(header: Header, rows_read: int) -> None:
    """Stop at a quote that never closes, or that opens in a whole row and takes in the next."""
    with header.open() as file:
        lines, last = 0, b""
        while block := file.read(1 << 20):
            lines, last = lines + block.count(b"\n"), block
    last_line = last.rstrip().rpartition(b"\n")[2]
    if (
        lines + (not last.endswith(b"\n")) == header.line + rows_read
        and last_line.count(b'"') % 2 == 0
    ):
        return  # A row for each line.
    with io.TextIOWrapper(header.open(), header.encoding, "replace") as text:
        rows = itertools.islice(enumerate(text, 1), header.line, None)
        filled = itertools.chain((row for row in rows if row[1].strip()), [(0, "")])
        inside = False  # A cell that began on an earlier line.
        for (number, line), (_, following) in itertools.pairwise(filled):
            opens = not inside and line.count(header.separator) >= len(header.names) - 1
            inside = _ends_inside('"' * inside + line, header.separator)
            if inside and (not following or (opens and _is_row(following, header))):
                raise InputError(
                    f"{header.path}, line {number}: a quotation mark opens a cell that does not "
                    "end there. The file may be cut off. Close the quote, or remove it."
                )


def _ends_inside(line: str, separator: str) -> bool:
    return '"' in line and len(list(csv.reader([line, "next"], delimiter=separator))) == 1


def _is_row(line: str, header: Header) -> bool:
    """Whether the line is a row by itself, and not the end of a cell."""
    cells = next(csv.reader([line], delimiter=header.separator))
    return len(cells) == len(header.names) > 2
