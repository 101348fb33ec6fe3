"""People who are in more than one cohort. Identifiers are unique only within a cohort."""

import itertools
from pathlib import Path

import numpy as np
import pandas as pd

from demdx.errors import InputError
from demdx.selection.cohorts import Cohort
from demdx.selection.named import Person, Roster, loosely
from demdx.sheets.header import find_header
from demdx.sheets.names import fold
from demdx.sheets.sheet import read_sheet

# How unlikely two visits' agreement is by chance, as minus the log of its probability.
TELLING, DECISIVE = 3.0, 12.0


def same_people(
    cohorts: dict[str, Cohort], links: Path | None, roster: Roster
) -> list[set[Person]]:
    """Group the records that `links` or identical visits show to be one person's."""
    linked = _linked(links, list(cohorts), roster) if links else []
    pairs = [pair for people in linked for pair in itertools.pairwise(people)]
    declared = {person for people in linked for person in people}
    for one, other in itertools.combinations(sorted(cohorts), 2):
        copies = [((one, a), (other, b)) for a, b in _copies(cohorts[one], cohorts[other])]
        fewest = min(cohorts[name].visits["participant_id"].nunique() for name in (one, other))
        if sum(first not in declared for first, _ in copies) > max(2, fewest / 2):
            raise InputError(
                f"The cohorts {one} and {other} hold the same people, so a model would be tested "
                "on those whom it learnt from. Remove one of them, or list its people in `links`."
            )
        pairs += copies
    groups: dict[Person, set[Person]] = {}
    for first, second in pairs:
        group = groups.get(first, {first}) | groups.get(second, {second})
        groups |= dict.fromkeys(group, group)
    return list({id(group): group for group in groups.values()}.values())


def _linked(path: Path, cohorts: list[str], roster: Roster) -> list[list[Person]]:
    """Read a table with a column for each cohort, and a row for each person who is in several."""
    header = find_header(path, cohorts)
    names = [name for name in cohorts if name not in header.lacking]
    if len(names) < 2:
        raise InputError(f"{path} needs a column for two or more of {', '.join(cohorts)}.")
    sheet = read_sheet(header, set(map(fold, names)).__contains__)
    return [
        [person for name in names for person in roster.find(sheet, row, name, [name])]
        for row in range(len(sheet.lines))
    ]


def _copies(one: Cohort, other: Cohort) -> set[tuple[str, str]]:
    """Pair the people with a visit that is the same in both cohorts, by more than chance.

    Visits are compared where the identifiers match, or else row by row, for a renamed copy.
    """
    shared = [v.name for v in one.variables if v in other.variables and v.group != "follow_up"]
    keys = [
        pd.DataFrame({"id": visits["participant_id"].map(loosely), "row": visits.index})
        for visits in (one.visits, other.visits)
    ]
    pairs = keys[0].merge(keys[1], on="id")
    if pairs.empty and len(keys[0]) == len(keys[1]):
        pairs = keys[0].merge(keys[1], left_index=True, right_index=True)
    rows = pairs["row_x"].to_numpy(), pairs["row_y"].to_numpy()
    dated = all(cohort.visits["visit_date"].notna().any() for cohort in (one, other))
    surprise, differs = np.zeros(len(pairs)), np.zeros(len(pairs), bool)
    for name in ["visit_date" if dated else "day", *shared, "label_NC", "label_DE"]:
        mine, theirs = (
            c.visits[name].to_numpy()[at] for c, at in zip((one, other), rows, strict=True)
        )
        known = pd.notna(mine) & pd.notna(theirs)
        differs |= known & (mine != theirs)
        if name in ("visit_date", "day"):
            comparable = ~differs
        if not name.startswith("label_"):
            chances = pd.concat([one.visits[name], other.visits[name]]).value_counts(normalize=True)
            surprise[known] -= np.log(chances.loc[mine[known]].to_numpy())
        if differs.all():
            return set()
    telling = comparable & (surprise >= TELLING)
    matched = telling & ~differs
    # When nearly all agree, the identifiers are the same people's. Otherwise each must be proved.
    if matched.sum() <= max(2, 0.8 * telling.sum()):
        matched &= surprise >= DECISIVE
    ids = (
        c.visits["participant_id"].to_numpy()[at[matched]]
        for c, at in zip((one, other), rows, strict=True)
    )
    return set(zip(*ids, strict=True))
