"""Putting rows in order as visits, and giving each row of another table to one of them."""

import re

import numpy as np
import pandas as pd

from demdx.errors import InputError
from demdx.sheets.numbers import code_key
from demdx.tables.mapping import Table
from demdx.tables.rows import KEYS, PLACE, rows_left_out

SAME_CODE_WITHIN = 366  # days; further apart, a code was used twice
ENTRY_CODES = {"bl", "baseline", "sc", "screening", "initial", code_key("0")}


def merge_aliases(visits: pd.DataFrame, table: Table) -> pd.DataFrame:
    """Make one visit of rows such as screening and baseline, unless they are over a year apart.

    The visit's own code comes first.
    """
    if not table.visit or "visit" not in visits:
        return visits
    merged = visits["visit"].isin({code_key(code) for code in table.visit.same.values()})
    if not merged.any():
        return visits
    rows = in_order(visits[merged], table)
    keys = [rows["participant_id"], rows["visit"]]
    if "visit_date" in rows:
        again = rows["visit_date"].groupby(keys).diff().dt.days > SAME_CODE_WITHIN
        keys.append(again.groupby(keys).cumsum())
    rows = rows.sort_values("_alias", kind="stable").groupby(rows.groupby(keys).ngroup()).first()
    return pd.concat([visits[~merged], rows], ignore_index=True)


def in_order(visits: pd.DataFrame, table: Table) -> pd.DataFrame:
    """Sort by person and time, or by the visit's code. Undated visits come last."""
    keys = visits[[key for key in ("participant_id", "visit_date", "day") if key in visits]]
    if table.visit and "visit" in visits:
        listed = {code_key(code): place for place, code in enumerate(table.visit.order)}
        number = visits["visit"].str.extract(r"(\d+)")[0].astype(float).fillna(0)
        keys = keys.assign(place=visits["visit"].map(listed).astype(float), number=number)
    order = keys.sort_values(list(keys.columns), kind="stable").index
    return visits if order.equals(visits.index) else visits.loc[order].reset_index(drop=True)


def check_order(visits: pd.DataFrame, table: Table) -> None:
    """Without dates, codes must be listed in order, or be a baseline and one word with numbers."""
    if (
        not table.visit
        or "visit" not in visits
        or visits.filter(["visit_date", "day"]).count().any()
    ):
        return
    codes = set(visits.loc[visits["participant_id"].duplicated(keep=False), "visit"])
    later = {re.sub(r"[\d.]+", "#", code) for code in codes - ENTRY_CODES}
    numbered = (
        len(later) <= 1 and all("#" in form for form in later) and len(codes & ENTRY_CODES) <= 1
    )
    if not (codes <= set(map(code_key, table.visit.order)) if table.visit.order else numbered):
        raise InputError(
            f"{visits['_file'].iloc[0]}: the visits {', '.join(sorted(codes))} have no dates, so "
            "their order is unknown. List them all in a mapping, as the `order` of `visit`."
        )


def join(
    visits: pd.DataFrame, rows: pd.DataFrame, table: Table
) -> tuple[pd.DataFrame, list[pd.DataFrame]]:
    """Fill the gaps of `visits` from `rows`, and list the rows that were not used in full."""
    pairs = _pairs(visits, rows, table)
    values = rows.drop(columns=[*KEYS, *PLACE], errors="ignore")
    # A visit without a date borrows one.
    offered = pd.concat([values, rows.filter(["visit_date"])], axis=1).loc[pairs["row"]]
    added = offered.groupby(pairs["target"].to_numpy()).first().reindex(visits.index)
    shared = added.columns.intersection(visits.columns)
    # Column by column: a frame as the filler would turn the dates into objects if it lacks them.
    filled = visits.fillna({name: added[name] for name in shared})
    joined = pd.concat([filled, added.drop(columns=shared)], axis=1)

    compared = [
        n for n in values.columns if n not in table.working and not n.startswith("primary_")
    ]
    kept = joined.loc[pairs["target"], compared].set_axis(offered.index)
    overruled = offered[compared].notna() & (offered[compared] != kept)
    if (clashing := overruled.filter(regex="^label_").any(axis=1)).any():
        row = rows.loc[clashing.index[clashing][0]]
        raise InputError(
            f"{row['_file']}, line {row['line']}: another row or table gives "
            f"{row['participant_id']} a different diagnosis at that visit. Keep one."
        )
    reasons = {
        "matches no visit in the table of diagnoses": ~rows.index.isin(pairs["row"]),
        "a nearer row or an earlier table gives the visit other values": rows.index.isin(
            overruled.index[overruled.any(axis=1)]
        ),
    }
    return joined, [rows_left_out(rows[marked], reason) for reason, marked in reasons.items()]


def _pairs(visits: pd.DataFrame, rows: pd.DataFrame, table: Table) -> pd.DataFrame:
    """Return each `row` with the visit that is its `target`, the best matches first.

    A row goes to the visit with its code, else to the nearest that is close enough. A row without
    any time describes the person, and goes to every visit.
    """
    ours = visits.filter(KEYS).assign(target=visits.index)
    theirs = rows.filter(KEYS).assign(row=rows.index)
    pairs = ours.merge(theirs, on="participant_id", suffixes=("", "_row"))
    if pairs.empty and len(rows) > 2 and not table.partial:
        raise InputError(
            f"Nobody in {rows['_file'].iloc[0]} is in {visits['_file'].iloc[0]}: it has "
            f"'{rows['participant_id'].iloc[0]}' where that has "
            f"'{visits['participant_id'].iloc[0]}'. Check the `id` under `join`."
        )
    if len(theirs.columns) == 2:
        return pairs
    later = pd.Series(np.nan, pairs.index)  # Days from the row to the visit.
    if "visit_date_row" in pairs:
        later = (pairs["visit_date"] - pairs["visit_date_row"]).dt.days
    if "day_row" in pairs:
        later = later.fillna(pairs["day"] - pairs["day_row"])
    coded = pd.Series(False, pairs.index)
    if "visit_row" in pairs:
        coded = (pairs["visit"] == pairs["visit_row"]) & (pairs["visit"] != "")
        coded &= ~(later.abs() > SAME_CODE_WITHIN)
    close = ~(later < -table.within) if table.lasting else later.abs() <= table.within
    alias = rows.get("_alias", pd.Series("", rows.index)).loc[pairs["row"]].to_numpy()
    pairs = pairs.assign(uncoded=~coded, alias=alias, apart=later.abs())[coded | close]
    return pairs.sort_values(["uncoded", "alias", "apart", "target"]).drop_duplicates("row")
