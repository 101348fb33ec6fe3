"""Who converts from MCI to Alzheimer's dementia, and who stays as they were."""

from dataclasses import replace

import numpy as np
import pandas as pd

from demdx.errors import InputError
from demdx.selection.cohorts import PERSON
from demdx.selection.settings import ConversionSettings
from demdx.tables.dictionary import Variable
from demdx.tables.labels import CAUSE_COLUMNS, STAGE_COLUMNS
from demdx.tables.task import CONVERSION

# NACC gives the family's history once for a person, from what was said at any of their visits.
HINDSIGHT = (
    *("NACCFAM", "NACCMOM", "NACCDAD", "NACCFADM", "NACCAM", "NACCAMS"),
    *("NACCFFTD", "NACCFM", "NACCFMS", "NACCOM", "NACCOMS"),
)
UNKNOWN_CAUSE = "converted to a dementia of unknown cause"


def follow_up(visits: pd.DataFrame, settings: ConversionSettings) -> pd.DataFrame:
    """Return a row for each person's first MCI visit, under its index in `visits`.

    It has `outcome` (STABLE, CONVERTER, or why the person is neither), and `dementia_after`,
    the days until dementia was first seen. `visits` is in order of person and time.
    """
    told = visits["label_MCI"].notna() | (visits["label_DE"] == 1)
    seen = visits.loc[told, [*PERSON, "label_MCI", "label_DE", "label_AD"]]
    person = seen.groupby(PERSON, sort=False).ngroup()
    mci, dementia = seen["label_MCI"] == 1, seen["label_DE"] == 1
    baseline = mci & (mci.groupby(person).cumsum() == 1)
    since = baseline.groupby(person).cummax()

    def first(values: "pd.Series[float]", where: "pd.Series[bool]") -> "pd.Series[float]":
        return values.where(where).groupby(person).transform("first")

    def ever(marks: "pd.Series[bool]") -> "pd.Series[bool]":
        return marks.groupby(person).transform("any")

    dates = (visits["visit_date"] - pd.Timestamp(0)).dt.days[seen.index].astype(float)
    days = (dates - first(dates, baseline)).fillna(visits["day"] - first(visits["day"], baseline))
    days = days[seen.index]
    changed, demented = first(days, since & ~mci), first(days, since & dementia)
    lasted = days.where(since & mci & ~(days > changed)).groupby(person).transform("max")
    in_time = since & dementia & (days <= settings.within_days)
    reverted = ever(in_time) & ((changed < demented) | ever(~dementia & (days > demented)))
    unchanged = changed.isna() | (settings.late_changes & (changed > settings.within_days))
    due_to_ad = seen["label_AD"].fillna(1) if settings.assume_ad else seen["label_AD"]
    outcomes = {
        "dementia came before the first MCI visit": ever(dementia & ~since),
        "no visit with a diagnosis after the first MCI visit": ~ever(since & ~baseline),
        "visits have no date or day": days.isna() | ~ever((days > 0) | (days < 0)),
        "the diagnosis changed more than once": reverted,
        "CONVERTER": ever(in_time & (due_to_ad == 1)),
        "converted to a dementia that is not due to AD": ever(in_time & (due_to_ad == 0)),
        UNKNOWN_CAUSE: ever(in_time),
        "a visit without MCI has no date or day": ever(~mci & days.isna()),
        "STABLE": unchanged & (lasted >= settings.stable_days),
        f"dementia was first seen after {settings.within_days} days": changed == demented,
        "no longer had MCI, and had no dementia": changed.notna(),
    }
    short = f"followed for less than {settings.stable_days} days"
    outcome = np.select([marks[baseline] for marks in outcomes.values()], list(outcomes), short)
    return pd.DataFrame({"outcome": outcome, "dementia_after": demented[baseline]})


def check_outcomes(outcome: "pd.Series[str]", reasons: "pd.Series[str]") -> None:
    """`outcome` is that of the people to learn from, and `reasons` say why the others are out."""
    if absent := [name for name in CONVERSION.stages if not (outcome == name).any()]:
        counts = "; ".join(f"{why} ({n:,})" for why, n in reasons.value_counts().items())
        remedy = "It needs visits with MCI and dated ones after them, as set under `conversion`"
        if (reasons == UNKNOWN_CAUSE).any():
            remedy = "If such dementia may count as AD, set `conversion.assume_ad: true`"
        raise InputError(
            f"Conversion cannot be learnt: no training person is {' or '.join(absent)}. "
            f"Left out: {counts or 'nobody'}. {remedy}."
        )


def at_baseline(variable: Variable) -> Variable:
    """Turn off by default what may have been told only at a later visit."""
    return replace(variable, caution="hindsight") if variable.name in HINDSIGHT else variable


def relabel(baselines: pd.DataFrame, outcome: "pd.Series[str]") -> pd.DataFrame:
    """Put the labels of conversion in place of those of the visit, which are the same for all."""
    known = outcome.where(outcome.isin(CONVERSION.stages))
    labels = {
        f"label_{name}": (known == name).astype(np.float32).where(known.notna())
        for name in CONVERSION.stages
    }
    return baselines.drop(columns=STAGE_COLUMNS + CAUSE_COLUMNS).assign(
        **labels, primary_diagnosis=known
    )
