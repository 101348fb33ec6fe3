"""Reading a table of clinicians' confidence scores."""

from pathlib import Path

import numpy as np
import pandas as pd

from demdx.errors import InputError
from demdx.sheets.header import find_header
from demdx.sheets.names import identifier
from demdx.sheets.numbers import is_gap, read_number
from demdx.sheets.sheet import Sheet, read_sheet
from demdx.tables.task import EVERY_TASK

NEEDED = ["reader", "participant_id"]
ONE_PANEL = "readers"


def read_ratings(path: Path, people: pd.DataFrame) -> pd.DataFrame:
    """Return `panel`, `reader`, `cohort`, `participant_id` and `rated_<LABEL>` from 0 to 1.

    Those who are not among `people` are kept, with a null cohort if the table names none.
    """
    header = find_header(path, NEEDED)
    if header.lacking:
        raise InputError(f"{path} has no column {header.lacking[0]}. Add it.")
    sheet = read_sheet(header, lambda _: True)
    labels = EVERY_TASK.labels
    scores = {f"rated_{name}": _scores(sheet, name) for name in labels if name in sheet}
    if not scores:
        raise InputError(f"{path} has no scores. Name their columns {', '.join(labels)}.")
    table = pd.DataFrame(scores)
    if table.max().max() <= 0.01:
        raise InputError(f"{path}: no score is above 1. Give confidence from 0 to 100.")
    for name in [*NEEDED, "cohort", "panel"]:
        if name in sheet:
            texts = [identifier(text) for text in sheet[name].texts]
            if "" in texts:
                raise sheet.fault(sheet[name], texts.index(""), "is empty. Fill it in.")
            table[name] = pd.Series(sheet[name].spread(texts, object), dtype="str")
    if "panel" not in table:
        table["panel"] = ONE_PANEL
    if "cohort" not in table:
        named = people[people["participant_id"].isin(table["participant_id"])]
        if named["participant_id"].duplicated().any():
            raise InputError(f"{path}: cohorts share identifiers. Add a column called cohort.")
        table = table.merge(named[["cohort", "participant_id"]], how="left", on="participant_id")
    if (again := table.duplicated([*NEEDED, "cohort", "panel"])).any():
        line = sheet.lines[int(again.argmax())]
        raise InputError(f"{path}, line {line}: this reader has rated this person already.")
    return table


def _scores(sheet: Sheet, label: str) -> "pd.Series[float]":
    cells = sheet[label]
    numbers = [np.nan if is_gap(text) else read_number(text, ".") for text in cells.texts]
    for index, (text, number) in enumerate(zip(cells.texts, numbers, strict=True)):
        if not is_gap(text) and not 0 <= number <= 100:
            raise sheet.fault(cells, index, "is not a confidence from 0 to 100.")
    return pd.Series(cells.spread(numbers, float) / 100)
