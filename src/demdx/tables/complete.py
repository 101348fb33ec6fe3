"""What follows from a person's visits once the tables are joined. Only gaps are ever filled."""

import numpy as np
import pandas as pd

from demdx.tables.columns import DECLINED, as_cells, check_values, work_out
from demdx.tables.dictionary import definitions
from demdx.tables.formula import names_in
from demdx.tables.labels import is_diagnosed
from demdx.tables.slips import Slips

SYMPTOMS = [d.variable.name for d in definitions().values() if d.variable.group == "npiq_presence"]
# Form B9 skips these where cognition is not impaired.
DOMAINS = ("COGMEM", "COGORI", "COGJUDG", "COGLANG", "COGVIS", "COGATTN", "COGOTHR", "COGMODE")
# For every cohort, after its own `derive`. An unknown month of birth is taken to be July.
STANDARD_FORMULAS = {
    "NACCAGE": "floor(visit_year - BIRTHYR + (visit_month - first(BIRTHMO, 7)) / 12)",
    "NACCMOCA": "min(MOCATOTS + (EDUC <= 12), 30)",
    "NACCNE4S": "(NACCAPOE in (2, 5)) + 2 * (NACCAPOE == 4)",
    **{f"{symptom}SEV": f"8 if {symptom} == 0 else null" for symptom in SYMPTOMS},
    **dict.fromkeys(DOMAINS, "0 if DECCLCOG == 0 else null"),
}

Columns = dict[str, "pd.Series[float]"]


def times(visits: pd.DataFrame) -> pd.DataFrame:
    """Return the identifier, the date and the day, by default counted from the first date."""
    result = visits.reindex(columns=["participant_id", "visit_date", "day"])
    result = result.astype({"participant_id": "str", "visit_date": "datetime64[ms]"})
    if "day" not in visits:
        first = result.groupby("participant_id")["visit_date"].transform("min")
        result["day"] = (result["visit_date"] - first).dt.days.astype(float)
    return result


def carry_forward(columns: Columns, when: pd.DataFrame) -> None:
    """Let an answer stand at the later visits that leave the question out."""
    person = when["participant_id"]
    # A visit without a time may have been the first, unless the order comes from visits' codes.
    dated = when["day"].notna()
    starts = (
        (person != person.shift()) | (~dated & dated.groupby(person).transform("any"))
    ).to_numpy()
    rows = np.arange(len(when))
    for name in [name for name in columns if name in definitions() and definitions()[name].carried]:
        values = columns[name].to_numpy()
        values = values[np.maximum.accumulate(np.where(starts | ~np.isnan(values), rows, 0))]
        values[values == DECLINED] = np.nan
        columns[name] = pd.Series(values, when.index, copy=False)


def derive(columns: Columns, formulas: dict[str, str], when: pd.DataFrame, slips: Slips) -> None:
    """Fill gaps by the mapping's formulas, and then by the standard ones."""
    dates = when["visit_date"].dt
    known = {"visit_year": dates.year, "visit_month": dates.month, "day": when["day"]}
    for name, formula in [*formulas.items(), *STANDARD_FORMULAS.items()]:
        used = {
            n: (known | columns)[n].to_numpy() for n in names_in(formula) if n in known | columns
        }
        values = work_out(formula, used, len(when))
        if name in columns:
            values[columns[name].notna()] = np.nan
        if np.isnan(values).all():
            continue
        values = check_values(*as_cells(name, values), definitions()[name], "numbers", slips)
        found = pd.Series(np.where(values == DECLINED, np.nan, values), when.index)
        columns[name] = columns[name].fillna(found) if name in columns else found


def follow_up(when: pd.DataFrame, labels: pd.DataFrame) -> Columns:
    """Return the days to the next visit with dementia, and to the last diagnosed one."""
    day, person = when["day"], when["participant_id"]
    last = day.where(is_diagnosed(labels)).groupby(person).transform("max") - day
    if not (last > 0).any():
        return {}
    onset = day.where(labels["label_DE"] == 1).groupby(person).bfill() - day
    return {"days_to_dementia": onset, "follow_up_days": last.where(last >= 0)}
