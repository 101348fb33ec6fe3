"""Folds: by person and stratified, by site, by date, or around people who must be tested."""

import hashlib

import numpy as np
import pandas as pd

from demdx.errors import InputError
from demdx.selection.cohorts import PERSON
from demdx.selection.named import Person, Roster
from demdx.selection.plan import part_count
from demdx.selection.settings import SplitSettings
from demdx.selection.visits import meets
from demdx.sheets.sheet import read_list
from demdx.tables.labels import CAUSE_COLUMNS
from demdx.tables.task import EVERY_TASK

CROSS_VALIDATE_UNDER = 2000  # people


def assign_folds(
    people: pd.DataFrame, split: SplitSettings, folds: int | None, seed: int
) -> tuple["pd.Series[int]", int]:
    """Return everyone's fold, and the number of folds.

    The people marked `_main` decide the folds' sizes and balance; others are fitted around them.
    """
    if folds is None:
        folds = 5 if people["_main"].sum() < CROSS_VALIDATE_UNDER and not split.is_single else 1
    first = int(split.test is not None)
    parts, rest = part_count(folds) - first, people[~people["_tested"]]
    if split.by == "person":
        groups = [group for _, group in rest.groupby("_main")]
        fold = pd.concat([pd.Series(dtype=int), *(deal_folds(g, parts, seed) for g in groups)])
    else:
        column = {"site": "site", "date": "visit_date"}[split.by]
        if len(unknown := rest[rest.reindex(columns=[column])[column].isna() & rest["_main"]]):
            raise InputError(
                f"`split.by` is {split.by}, but {len(unknown)} people have none, such as "
                f"{unknown['participant_id'].iloc[0]} in {unknown['cohort'].iloc[0]}. Map it, or "
                "leave them out with `people.include`."
            )
        fold = _by_site(rest, parts) if split.by == "site" else _by_date(rest, parts)
    return (fold + first).reindex(people.index, fill_value=0), folds


def deal_folds(people: pd.DataFrame, parts: int, seed: int) -> "pd.Series[int]":
    """Sort people into strata, shuffle each, and deal them out like cards.

    Strata nest: cohort, stage, having a scan, then causes from the rarest. Every stratum is spread
    evenly to within one person, and the order of the rows plays no part.
    """
    causes = people.filter(CAUSE_COLUMNS).sum().sort_values(kind="stable").index
    stages = [f"label_{stage}" for stage in EVERY_TASK.stages]
    strata = people.filter(["cohort", *stages, "_scanned", *causes])
    lots = [
        hashlib.sha256(f"{seed}\n{cohort}\n{person}".encode()).hexdigest()
        for cohort, person in zip(people["cohort"], people["participant_id"], strict=True)
    ]
    order = strata.assign(lot=lots).sort_values([*strata.columns, "lot"]).index
    return pd.Series(np.arange(len(order)) % parts, order).reindex(people.index)


def _by_site(people: pd.DataFrame, parts: int) -> "pd.Series[int]":
    """Give each site, from the largest, to the fold that is smallest so far."""
    site = people["cohort"] + "\n" + people["site"].fillna("")
    sizes = people["_main"].groupby(site).sum().sort_values(ascending=False, kind="stable")
    if (sizes > 0).sum() < parts:
        raise InputError(
            f"`split.by` is site, but {(sizes > 0).sum()} sites cannot fill {parts} folds. Set "
            "`evaluation.folds`, or name the sites to test: `split: {test: {site: [...]}}`."
        )
    totals, fold_of = np.zeros(parts), {}
    for name, size in sizes.items():
        fold_of[name] = int(totals.argmin())
        totals[fold_of[name]] += size
    return site.map(fold_of).astype(int)


def _by_date(people: pd.DataFrame, parts: int) -> "pd.Series[int]":
    """Cut time into parts of equal size. Fold 0 is the latest, and a date is never cut."""
    dates = np.sort(people.loc[people["_main"], "visit_date"].to_numpy())
    later = len(dates) - np.searchsorted(dates, people["visit_date"].to_numpy(), side="right")
    folds = pd.Series(later * parts // max(len(dates), 1), people.index).astype(int)
    return folds.clip(upper=parts - 1)


def fixed_test(
    visits: pd.DataFrame, split: SplitSettings, same_people: list[set[Person]], roster: Roster
) -> "pd.Series[bool]":
    """Mark the visits of everyone whom `split.test` picks by any visit, in any cohort."""
    if split.test is None:
        return pd.Series(False, visits.index)
    if isinstance(split.test, dict):
        marks = [meets(visits, column, one, "split.test") for column, one in split.test.items()]
        picked = visits.loc[pd.concat(marks, axis=1).all(axis=1), PERSON]
        tested = set(picked.itertuples(index=False, name=None))
    else:
        sheet, tested = read_list(split.test, ["participant_id"], ["cohort"]), set()
        every = visits["cohort"].unique().tolist()
        for row in range(len(sheet.lines)):
            cohorts = [sheet["cohort"].text(row)] if "cohort" in sheet else every
            tested.update(roster.find(sheet, row, "participant_id", cohorts))
    if not tested:
        raise InputError("`split.test` matches nobody who is in the study. Check it.")
    tested.update(*(group for group in same_people if group & tested))
    return pd.Series(pd.MultiIndex.from_frame(visits[PERSON]).isin(tested), visits.index)
