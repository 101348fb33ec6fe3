"""People who are in more than one cohort. Identifiers are unique only within a cohort."""

import itertools
from collections.abc import Collection, Iterator
from pathlib import Path

import numpy as np
import pandas as pd

from demdx.errors import InputError
from demdx.selection.cohorts import Cohort
from demdx.sheets.header import find_header
from demdx.sheets.names import fold, identifier
from demdx.sheets.numbers import is_gap
from demdx.sheets.sheet import read_sheet

Person = tuple[str, str]  # Cohort and identifier.

# How many values two visits must share, with none that differs, to be taken for copies.
ENOUGH_FOR_AN_EXPORT, ENOUGH_FOR_A_PERSON = 2, 12


def same_people(cohorts: dict[str, Cohort], links: Path | None) -> list[set[Person]]:
    """Group the records that `links` or identical visits show to be one person's."""
    linked = _linked(links, cohorts) if links else []
    pairs = [pair for people in linked for pair in itertools.pairwise(people)]
    for names in itertools.combinations(sorted(cohorts), 2):
        pairs += _copies(names, cohorts, {person for people in linked for person in people})
    groups: dict[Person, set[Person]] = {}
    for one, other in pairs:
        group = groups.get(one, {one}) | groups.get(other, {other})
        groups |= dict.fromkeys(group, group)
    return list({id(group): group for group in groups.values()}.values())


def _linked(path: Path, cohorts: Collection[str]) -> list[list[Person]]:
    """Read a table with a column for each cohort, and a row for each person who is in several."""
    header = find_header(path, list(cohorts))
    names = [name for name in cohorts if name not in header.lacking]
    if len(names) < 2:
        raise InputError(f"{path} needs a column for two or more of {', '.join(cohorts)}.")
    sheet = read_sheet(header, set(map(fold, names)).__contains__)
    columns = [sheet[name].spread(sheet[name].texts, object) for name in names]
    return [
        [
            (name, identifier(text))
            for name, text in zip(names, row, strict=True)
            if not is_gap(text)
        ]
        for row in zip(*columns, strict=True)
    ]


def _copies(
    names: tuple[str, str], cohorts: dict[str, Cohort], linked: set[Person]
) -> Iterator[tuple[Person, Person]]:
    """Pair the people who have one identifier and an identical visit in both cohorts.

    If most do, or the tables differ in their identifiers alone, they are one export: an error.
    """
    one, other = (cohorts[name] for name in names)
    shared = [v.name for v in one.variables if v in other.variables and v.group != "follow_up"]
    keys = ["participant_id", "visit_date", "day"]
    pairs = one.visits[keys].reset_index().merge(other.visits[keys].reset_index(), on=keys[0])
    at_once = (pairs["visit_date_x"] == pairs["visit_date_y"]) | (
        pairs[["visit_date_x", "visit_date_y"]].isna().any(axis=1)
        & (pairs["day_x"].fillna(0) == pairs["day_y"].fillna(0))
    )
    pairs = pairs[at_once]
    agreeing, differing = np.zeros(len(pairs)), np.zeros(len(pairs), bool)
    for name in [*shared, "label_NC", "label_DE"]:
        mine = one.visits[name].to_numpy()[pairs["index_x"]]
        theirs = other.visits[name].to_numpy()[pairs["index_y"]]
        known = pd.notna(mine) & pd.notna(theirs)
        agreeing += known & (name in shared)
        differing |= known & (mine != theirs)
    matched = pairs["participant_id"][~differing & (agreeing >= ENOUGH_FOR_AN_EXPORT)]
    unlinked = {person for person in matched if (names[0], person) not in linked}
    fewest = min(cohort.visits["participant_id"].nunique() for cohort in (one, other))
    if len(unlinked) > max(2, fewest / 2) or (not len(matched) and _renamed(one, other, shared)):
        raise InputError(
            f"The cohorts {names[0]} and {names[1]} hold the same people, so a model would be "
            "tested on those whom it learnt from. Remove one of them."
        )
    for person in set(pairs["participant_id"][~differing & (agreeing >= ENOUGH_FOR_A_PERSON)]):
        yield (names[0], person), (names[1], person)


def _renamed(one: Cohort, other: Cohort, shared: list[str]) -> bool:
    if len(one.visits) != len(other.visits) or len(one.visits) < 10 or len(shared) < 2:
        return False
    first, second = (
        pd.util.hash_pandas_object(c.visits[shared], index=False) for c in (one, other)
    )
    return sorted(first) == sorted(second)
