"""Tables that are already in memory, as sheets, so that they are read as files are."""

from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from demdx.errors import InputError
from demdx.sheets.names import fold
from demdx.sheets.sheet import Cells, NoRowsError, Sheet, refuse_twins


def sheet_of_frame(frame: pd.DataFrame, name: Path, wanted: Callable[[str], bool]) -> Sheet:
    """Take the columns whose folded names are `wanted`. Lines are counted from the first row."""
    if not len(frame):
        raise NoRowsError(f"{name} has no rows.")
    chosen = [(str(key), column) for key, column in frame.items() if wanted(fold(str(key)))]
    refuse_twins(name, [key for key, _ in chosen])
    columns = {fold(key): _cells(key, column, name) for key, column in chosen}
    return Sheet(name, columns, np.arange(len(frame)) + 1)


def sheet_of_row(texts: Mapping[str, str], name: Path) -> Sheet:
    first = np.zeros(1, np.intp)
    columns = {fold(key): Cells(key, [text.strip()], first) for key, text in texts.items()}
    return Sheet(name, columns, first + 1)


def _cells(key: str, column: "pd.Series[Any]", name: Path) -> Cells:
    try:
        rows, distinct = column.factorize()
    except TypeError:
        raise InputError(f"{name}, column {key}: each cell must be one number or text.") from None
    values = np.asarray(distinct)
    texts = [str(int(v) if isinstance(v, bool | np.bool_) else v).strip() for v in values]
    return Cells(key, [*texts, ""], rows % (len(texts) + 1))  # A gap was -1.
