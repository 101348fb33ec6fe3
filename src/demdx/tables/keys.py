"""The columns that say whose row it is and of which visit."""

import re
from typing import Any

import numpy as np
from numpy.typing import NDArray

from demdx.sheets.names import identifier
from demdx.sheets.numbers import code_key, is_gap
from demdx.sheets.sheet import Sheet
from demdx.tables.sources import IdSource, VisitSource


def picked(sheet: Sheet, column: str, pattern: re.Pattern[str] | None) -> list[str]:
    """Return the distinct texts of a column, or the part of each that `pattern` picks."""
    cells = sheet[column]
    if pattern is None:
        return cells.texts
    parts = []
    for number, text in enumerate(cells.texts):
        match = pattern.search(text)
        if not match and not _is_blank(text):
            problem = f"is not of the form {pattern.pattern}. Check the `format`."
            raise sheet.fault(cells, number, problem)
        parts.append(match[match.lastindex or 0] if match else "")
    return parts


def read_ids(sheet: Sheet, source: IdSource) -> NDArray[Any]:
    """Return each row's identifier, which is empty if any part of it is, or in a row of totals."""
    first, *others = (
        sheet[name].spread(list(map(_person, picked(sheet, name, source.pattern))), object)
        for name in source.column
    )
    for part in others:
        first = np.where((first == "") | (part == ""), "", first + "-" + part)
    return first


def _person(text: str) -> str:
    nobody = is_gap(text) or text.casefold() in ("total", "sum", "mean", "average")
    return "" if nobody else identifier(text)


def read_visit_codes(sheet: Sheet, source: VisitSource) -> tuple[NDArray[Any], NDArray[Any]]:
    """Return each row's visit code, and the code as written if it stands for another."""
    written = np.full(len(sheet.lines), "", object)
    for name in (name for name in source.column if name in sheet):
        texts = picked(sheet, name, source.pattern)
        keys = ["" if _is_blank(text) else code_key(text) for text in texts]
        written = np.where(written == "", sheet[name].spread(keys, object), written)
    same = {code_key(alias): code_key(code) for alias, code in source.same.items()}
    codes = np.array([same.get(code, code) for code in written], object)
    return codes, np.where(codes == written, "", written)


def _is_blank(text: str) -> bool:
    """Whether the text is a gap, or a cohort's code for one, such as -4."""
    return is_gap(text) or bool(re.fullmatch(r"-\d(\.0)?", text))
