"""From a cohort's diagnosis columns to the 13 labels. A label that was not asked is null."""

from collections import defaultdict
from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from demdx.errors import InputError
from demdx.sheets.names import fold
from demdx.sheets.numbers import answers, code_key, is_gap
from demdx.sheets.sheet import Sheet
from demdx.tables.sources import LabelSource
from demdx.tables.task import DIAGNOSIS

STAGE_COLUMNS = [f"label_{stage}" for stage in DIAGNOSIS.stages]
CAUSE_COLUMNS = [f"label_{cause}" for cause in DIAGNOSIS.causes]


def read_labels(
    sheet: Sheet, sources: dict[str, LabelSource], gaps: list[str]
) -> dict[str, NDArray[Any]]:
    """Return what one file's columns say: `label_X` as 1, 0 or NaN, and `primary_X`."""
    listed = _diagnoses(sheet, sources, gaps)

    def holds(names: list[str], codes: list[str], how: Callable[..., bool]) -> NDArray[np.bool_]:
        keys = set(map(code_key, codes))
        marks = [
            sheet[n].spread(
                [bool(cell) and how(k in keys for k in cell) for cell in listed[fold(n)]], bool
            )
            for n in names
        ]
        return np.asarray(np.any(marks, axis=0))

    columns: dict[str, NDArray[Any]] = {}
    for label, source in sources.items():
        if names := [name for name in source.column if name in sheet]:
            verdicts = [holds(names, source.positive, any), holds(names, source.negative, all)]
            columns[f"label_{label}"] = np.select(verdicts, [1.0, 0.0], np.nan)
            columns[f"primary_{label}"] = holds(names, source.primary, any).astype(np.float32)
    return columns


def settle_labels(
    visits: pd.DataFrame, fallbacks: list[str], place: Callable[[int], str]
) -> pd.DataFrame:
    """Apply the rules between labels, and name the primary diagnosis.

    The causes in `fallbacks` also stand for dementia in which every other cause was denied.
    """
    stages = visits.reindex(columns=STAGE_COLUMNS)
    stage_count = stages.sum(axis=1)
    if (stage_count > 1).any():
        raise InputError(
            f"{place(int((stage_count > 1).argmax()))} has more than one of NC, MCI and DE. "
            "Check that row, and the mapping's `labels`."
        )
    asked = visits.columns.intersection(STAGE_COLUMNS)
    stages.loc[stage_count == 1, asked] = stages.loc[stage_count == 1, asked].fillna(0)
    dementia = stages["label_DE"]
    causes = visits.reindex(columns=CAUSE_COLUMNS)
    for cause in fallbacks:
        others = causes.drop(columns=f"label_{cause}")
        causes.loc[(others == 0).all(axis=1) & (dementia == 1), f"label_{cause}"] = 1
    for column in visits.columns.intersection(CAUSE_COLUMNS):
        causes[column] = causes[column].mask(dementia == 0, 0)
        causes[column] = causes[column].mask(dementia.isna() & (causes[column] == 1))
    labels = pd.concat([stages, causes], axis=1).astype(np.float32)
    return labels.assign(primary_diagnosis=_primary(visits, labels))


def is_diagnosed(visits: pd.DataFrame) -> "pd.Series[bool]":
    """Mark the visits that say something of the stage, short of denying all three."""
    stages = visits[STAGE_COLUMNS]
    return stages.notna().any(axis=1) & ~(stages == 0).all(axis=1)


def _primary(visits: pd.DataFrame, labels: pd.DataFrame) -> "pd.Series[str]":
    """Name NC, MCI, or the cause that is marked as primary or is the only one."""
    names = [name for name in DIAGNOSIS.labels if name != "DE"]
    present = labels[[f"label_{name}" for name in names]].to_numpy() == 1
    marked = present & (visits.reindex(columns=[f"primary_{n}" for n in names]).to_numpy() == 1)
    chosen = np.where(marked.any(axis=1, keepdims=True), marked, present)
    primary = pd.Series(np.array(names)[chosen.argmax(axis=1)], visits.index, dtype="str")
    return primary.where(chosen.sum(axis=1) == 1)


def _diagnoses(
    sheet: Sheet, sources: dict[str, LabelSource], gaps: list[str]
) -> dict[str, list[list[str]]]:
    """Return the codes in each distinct cell of each column. An unknown code is an error."""
    known: dict[str, dict[str, str]] = defaultdict(dict)
    for source in sources.values():
        for name in (name for name in source.column if name in sheet):
            codes = source.positive + source.negative + source.unknown + gaps
            known[fold(name)] |= {code_key(code): code for code in codes}
    listed = {name: [answers(text, known[name]) for text in sheet[name].texts] for name in known}
    for name, cells in listed.items():
        for number, (text, keys) in enumerate(zip(sheet[name].texts, cells, strict=True)):
            if not is_gap(text) and not set(keys) <= known[name].keys():
                raise sheet.fault(
                    sheet[name],
                    number,
                    f"is not a known diagnosis code ({', '.join(known[name].values())}). Mend the "
                    "file, or list the code in a mapping as `positive`, `negative` or `unknown`.",
                )
    return listed
