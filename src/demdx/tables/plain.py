"""A table whose columns have the variables' own names. Each row stands alone, in its place."""

from collections.abc import Mapping
from dataclasses import replace
from functools import cache
from typing import Literal

import numpy as np
import pandas as pd

from demdx.sheets.sheet import Cells, Sheet
from demdx.tables.columns import DECLINED, ColumnReader
from demdx.tables.complete import STANDARD_FORMULAS, derive, times
from demdx.tables.crosswalk import CROSSWALKS
from demdx.tables.dictionary import definitions, uds_variables
from demdx.tables.exclusions import gather
from demdx.tables.formula import names_in
from demdx.tables.mapping import Table
from demdx.tables.sources import IdSource, Source

ID_COLUMNS = ("participant_id", "NACCID", "id")
UNNAMED = "line "  # With its number, the name of a row that has no identifier.
# Worth reading whatever the inputs are: they place a person, or give an input by a formula.
USEFUL = {
    *ID_COLUMNS,
    *("visit_date", "day", "NACCAGE", "SEX"),
    *(source for source, _ in CROSSWALKS.values()),
    *(name for formula in STANDARD_FORMULAS.values() for name in names_in(formula)),
}
FLAGS = {variable.name for variable in uds_variables() if variable.test}


def read_plain(
    sheet: Sheet, texts: Mapping[str, bool], decimal: Literal["."] | None = None
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Return the visits, and the values that were left out.

    `texts` names the variables, and says of each whether it is text. A row without an identifier
    is named after its line.
    """
    own = {n: [_source(n, text)] for n, text in texts.items() if n not in definitions()}
    key = next((name for name in ID_COLUMNS if name in sheet), None)
    if key is None:
        key, nobody = "id", Cells("id", [""], np.zeros(len(sheet.lines), np.intp))
        sheet = replace(sheet, columns=sheet.columns | {key: nobody})
    # Not validated, since the flags' names are not for a mapping to take.
    table = Table.model_construct(
        id=IdSource(column=[key]), uds_names=True, extra={"": own}, decimal=decimal
    )
    reader = ColumnReader(sheet, table, set())
    ids = reader.slips.ids
    ids[ids == ""] = [f"{UNNAMED}{line}" for line in sheet.lines[ids == ""]]
    keys = {"participant_id": ids, "day": reader.values("day", [_source("day", False)])}
    keys["visit_date"] = reader.dates(["visit_date"]) if "visit_date" in sheet else None
    when = times(pd.DataFrame({name: one for name, one in keys.items() if one is not None}))
    reader.read_variables()
    columns = {
        name: pd.Series(np.where(values == DECLINED, np.nan, values), when.index, copy=False)
        for name, values in reader.columns.items()
    }
    derive(columns, {}, when, reader.slips)
    visits = pd.concat([when, pd.DataFrame(columns, when.index)], axis=1)
    return visits, gather(reader.slips.exclusions)


@cache
def _source(name: str, text: bool) -> Source:
    if name in FLAGS:
        return Source(column=name, values={"1": 1, "0": None})
    return Source(column=name, kind="category" if text else "number")
