"""Tables that people open in a spreadsheet, where no cell may turn into a formula."""

import codecs
import csv
import re
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import pyarrow as pa
import pyarrow.csv

if TYPE_CHECKING:
    import pandas as pd

_FORMULA = re.compile(r"'*\s*[=+@-]")


def write_list(path: Path, columns: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file, delimiter="\t", lineterminator="\n")
        writer.writerow(columns)
        writer.writerows([_as_text(cell) for cell in row] for row in rows)


def write_csv(table: "pd.DataFrame", path: Path) -> None:
    safe = table.copy()
    for name in table.columns[table.dtypes == "string"]:
        texts = table[name]
        safe[name] = texts.mask(texts.str.match(_FORMULA.pattern), "'" + texts)
    with path.open("wb") as file:
        file.write(codecs.BOM_UTF8)  # Without it, Excel takes the text for a local code page.
        pyarrow.csv.write_csv(pa.Table.from_pandas(safe, preserve_index=False), file)


def as_written(text: str) -> str:
    """Take off the apostrophe that `write_list` puts before what looks like a formula."""
    return text[1:] if text.startswith("'") and _FORMULA.match(text) else text


def _as_text(cell: object) -> object:
    return f"'{cell}" if isinstance(cell, str) and _FORMULA.match(cell) else cell
