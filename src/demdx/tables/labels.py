"""From a cohort's diagnosis columns to the 13 labels. A label that was not asked is null."""

from collections import defaultdict
from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from demdx.errors import InputError
from demdx.sheets.names import fold
from demdx.sheets.numbers import code_key, is_gap
from demdx.sheets.sheet import Sheet
from demdx.tables.mapping import LabelSource
from demdx.tables.task import DIAGNOSIS

STAGE_COLUMNS = [f"label_{stage}" for stage in DIAGNOSIS.stages]
CAUSE_COLUMNS = [f"label_{cause}" for cause in DIAGNOSIS.causes]


def read_labels(sheet: Sheet, sources: dict[str, LabelSource]) -> dict[str, NDArray[Any]]:
    """Return what one file says: `label_X` as 1, 0 or NaN, and `primary_X`."""
    _refuse_unknown_codes(sheet, sources)
    columns: dict[str, NDArray[Any]] = {}
    for label, source in sources.items():
        if names := [name for name in source.column if name in sheet]:
            answers = [_holds(sheet, names, source.positive), _holds(sheet, names, source.negative)]
            columns[f"label_{label}"] = np.select(answers, [1.0, 0.0], np.nan)
            columns[f"primary_{label}"] = _holds(sheet, names, source.primary).astype(float)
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
    for column in visits.columns.intersection(STAGE_COLUMNS):
        stages[column] = stages[column].mask(stages[column].isna() & (stage_count == 1), 0)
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


def _holds(sheet: Sheet, names: list[str], codes: list[str]) -> NDArray[np.bool_]:
    keys = set(map(code_key, codes))
    found = [sheet[n].spread([code_key(t) in keys for t in sheet[n].texts], bool) for n in names]
    return np.asarray(np.any(found, axis=0))


def _refuse_unknown_codes(sheet: Sheet, sources: dict[str, LabelSource]) -> None:
    known: dict[str, dict[str, str]] = defaultdict(dict)
    for source in sources.values():
        for name in source.column:
            codes = source.positive + source.negative + source.unknown
            known[fold(name)] |= {code_key(code): code for code in codes}
    for name, spellings in known.items():
        for number, text in enumerate(sheet[name].texts if name in sheet else ()):
            if code_key(text) not in spellings and not is_gap(text):
                raise sheet.fault(
                    sheet[name],
                    number,
                    f"is not a known diagnosis code ({', '.join(spellings.values())}). Mend the "
                    "file, or list the code in a mapping as `positive`, `negative` or `unknown`.",
                )
