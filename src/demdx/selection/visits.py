"""Choosing one visit a person, and the scans that belong to it."""

from collections.abc import Sequence

import pandas as pd

from demdx.errors import InputError
from demdx.mri.manifest import Scan
from demdx.selection.cohorts import PERSON
from demdx.selection.settings import Condition, PeopleSettings
from demdx.sheets.numbers import code_key
from demdx.tables.labels import is_diagnosed
from demdx.tables.task import CONVERSION
from demdx.validation import suggest

SIX_MONTHS = 183  # days
WORDS = {True: ["yes", "true", "on"], False: ["no", "false", "off"]}


def pair_scans(visits: pd.DataFrame, scans: Sequence[Scan]) -> pd.DataFrame:
    """Pair each scan with every visit of its person: `scan`, `row`, `days` later, `counts`.

    A pair whose distance is unknown counts only for someone with a single visit.
    """
    listed = pd.DataFrame(
        [(scan.id, scan.cohort, scan.participant_id, scan.date, scan.day) for scan in scans],
        columns=["scan", *PERSON, "scan_date", "scan_day"],
    ).astype({"scan_date": "datetime64[ms]", "scan_day": "float", **dict.fromkeys(PERSON, "str")})
    times = visits[[*PERSON, "visit_date", "day"]].assign(
        row=visits.index, only=~visits.duplicated(PERSON, keep=False)
    )
    pairs = listed.merge(times, on=PERSON)
    days = (pairs["scan_date"] - pairs["visit_date"]).dt.days
    days = days.fillna(pairs["scan_day"] - pairs["day"])
    counts = (days.abs() <= SIX_MONTHS) | (days.isna() & pairs["only"])
    return pairs[["scan", "row"]].assign(days=days, counts=counts)


def choose_people(
    visits: pd.DataFrame, settings: PeopleSettings, outcome: "pd.Series[str] | None" = None
) -> tuple[pd.Index, "pd.Series[str]"]:
    """Return the chosen rows of `visits`, and for one row of everyone else, why they are out.

    `visits` is in order of person and time, with `_scanned`, `_inputs_known` and `_recorded_in`.
    For conversion, `outcome` is that of each first MCI visit.
    """
    usable = is_diagnosed(visits) & visits["_recorded_in"].isna()
    why_not = pd.Series(
        "no visit with a diagnosis of normal cognition, MCI or dementia", visits.index
    )
    if outcome is not None:
        usable &= outcome.reindex(visits.index).isin(CONVERSION.stages)
        outcomes = outcome.reindex(visits.index).groupby([visits[key] for key in PERSON])
        why_not = outcomes.transform("first").fillna("no visit with a diagnosis of MCI")
    order = visits.loc[usable, [*PERSON, "label_DE", "_scanned", "_inputs_known"]]
    dated = visits[["visit_date", "day"]].notna().any(axis=1)
    order = order.assign(dementia=order["label_DE"] == 1, dated=dated[usable])
    order["late"], order["early"] = order.index, -order.index.to_numpy()
    priorities = {
        "first": ["_scanned", "dated", "early"],
        "last": ["_scanned", "dated", "late"],
        "xue": ["dementia", "_scanned", "_inputs_known", "dated", "late"],
    }[settings.visit]
    chosen = order.sort_values(priorities).drop_duplicates(PERSON, keep="last").index.sort_values()
    everyone = pd.concat([visits.loc[chosen, PERSON], visits[PERSON]]).drop_duplicates()
    elsewhere = visits.loc[everyone.index.difference(chosen), "_recorded_in"]
    reasons = ("the same person is in " + elsewhere).fillna(why_not)
    for column, condition in settings.include.items():
        fails = ~meets(visits, column, condition, "people.include").loc[chosen]
        values = visits.loc[chosen, column]
        wanted = "listed" if column == "participant_id" else condition  # Reasons name nobody.
        why = values[fails].isna().map({True: "is missing", False: f"is not {wanted}"})
        reasons = pd.concat([reasons, f"`people.include`: {column} " + why.astype("str")])
        chosen = chosen[~fails]
    return chosen, reasons.sort_index()


def meets(
    visits: pd.DataFrame, column: str, condition: Condition, setting: str
) -> "pd.Series[bool]":
    if column not in visits:
        hint = suggest(column, visits.columns)
        raise InputError(f"`{setting}` names '{column}', which no cohort has. {hint}")
    values = visits[column]

    def typed(limit: object) -> "pd.Series[float]":
        if values.dtype.kind == "M" and isinstance(limit, float):
            raise TypeError  # A year alone would be read as a moment in 1970.
        return pd.Series(limit, values.index).astype(values.dtype)

    try:
        passes = values.notna()
        if condition.min is not None:
            passes &= values >= typed(condition.min)
        if condition.max is not None:
            passes &= values <= typed(condition.max)
        if condition.values and values.dtype.kind == "O":
            # YAML reads yes and no as true and false.
            spelt = [
                WORDS[one] if isinstance(one, bool) else [str(one)] for one in condition.values
            ]
            keys = {code_key(word) for words in spelt for word in words}
            passes &= values.isin(
                [text for text in values.dropna().unique() if code_key(text) in keys]
            )
        elif condition.values:
            passes &= values.isin(pd.Series(condition.values).astype(values.dtype))
    except (TypeError, ValueError):
        kind = {"M": "dates such as 2021-01-31", "O": "text"}.get(values.dtype.kind, "numbers")
        raise InputError(
            f"`{setting}`: {column} holds {kind}, so it cannot be {condition}."
        ) from None
    return passes
