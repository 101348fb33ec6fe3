"""Reading a table of clinicians' confidence scores."""

from pathlib import Path

import pandas as pd

from demdx.errors import InputError
from demdx.sheets.header import find_header
from demdx.sheets.names import identifier
from demdx.sheets.sheet import read_sheet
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
    labels, problem = EVERY_TASK.labels, "is not a confidence from 0 to 100."
    scores = {f"rated_{n}": sheet.numbers(n, problem, 0, 100) / 100 for n in labels if n in sheet}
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
