"""Folds: by person and stratified, by site, by date, or around people who must be tested."""

import hashlib

import numpy as np
import pandas as pd

from demdx.errors import InputError
from demdx.selection.cohorts import PERSON
from demdx.selection.plan import part_count
from demdx.selection.settings import SplitSettings
from demdx.selection.visits import meets
from demdx.sheets.names import identifier
from demdx.sheets.sheet import read_list
from demdx.tables.labels import CAUSE_COLUMNS, STAGE_COLUMNS

CROSS_VALIDATE_UNDER = 2000  # people


def assign_folds(
    people: pd.DataFrame, split: SplitSettings, folds: int | None, seed: int
) -> tuple["pd.Series[int]", int]:
    """Return everyone's fold, and the number of folds.

    The people marked `main` decide the folds' sizes and balance; the others are fitted around them.
    """
    if folds is None:
        folds = 5 if people["main"].sum() < CROSS_VALIDATE_UNDER and not split.is_single else 1
    tested = _fixed_test(people, split)
    first = int(split.test is not None)
    parts, rest = part_count(folds) - first, people[~tested]
    if split.by == "person":
        groups = [group for _, group in rest.groupby("main")]
        fold = pd.concat([pd.Series(dtype=int), *(deal_folds(g, parts, seed) for g in groups)])
    else:
        column = {"site": "site", "date": "visit_date"}[split.by]
        if len(unknown := rest[rest.reindex(columns=[column])[column].isna() & rest["main"]]):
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
    causes = people[CAUSE_COLUMNS].sum().sort_values(kind="stable").index
    strata = people[["cohort", *STAGE_COLUMNS, "scanned", *causes]]
    lots = [
        hashlib.sha256(f"{seed}\n{cohort}\n{person}".encode()).hexdigest()
        for cohort, person in zip(people["cohort"], people["participant_id"], strict=True)
    ]
    order = strata.assign(lot=lots).sort_values([*strata.columns, "lot"]).index
    return pd.Series(np.arange(len(order)) % parts, order).reindex(people.index)


def _by_site(people: pd.DataFrame, parts: int) -> "pd.Series[int]":
    """Give each site, from the largest, to the fold that is smallest so far."""
    site = people["cohort"] + "\n" + people["site"].fillna("")
    sizes = people["main"].groupby(site).sum().sort_values(ascending=False, kind="stable")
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
    dates = np.sort(people.loc[people["main"], "visit_date"].to_numpy())
    later = len(dates) - np.searchsorted(dates, people["visit_date"].to_numpy(), side="right")
    folds = pd.Series(later * parts // max(len(dates), 1), people.index).astype(int)
    return folds.clip(upper=parts - 1)


def _fixed_test(people: pd.DataFrame, split: SplitSettings) -> "pd.Series[bool]":
    if split.test is None:
        return pd.Series(False, people.index)
    if isinstance(split.test, dict):
        marks = [meets(people, column, one, "split.test") for column, one in split.test.items()]
        tested = pd.concat(marks, axis=1).all(axis=1)
    else:
        sheet = read_list(split.test, ["participant_id"], ["cohort"])
        keys = [key for key in PERSON if key in sheet]
        listed = [
            sheet[key].spread(list(map(identifier, sheet[key].texts)), object) for key in keys
        ]
        tested = pd.Series(
            pd.MultiIndex.from_frame(people[keys]).isin(list(zip(*listed, strict=True))),
            people.index,
        )
        if len(twice := people.loc[tested, keys][people.loc[tested].duplicated(keys)]):
            raise InputError(
                f"{split.test}: {twice.iloc[0, -1]!s} is in two cohorts. Add a `cohort` column."
            )
    if not (tested & people["main"]).any():
        raise InputError("`split.test` matches nobody who is in the study. Check it.")
    return tested
