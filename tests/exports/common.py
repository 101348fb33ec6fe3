"""What the writers share."""

import csv

import pandas as pd

from exports.people import GDS, GDS_POINT_FOR_NO, words


def pairs(text):
    """Read `THEIRS=OURS ...`, where a single name stands for both."""
    return {word.split("=")[0]: word.split("=")[-1] for word in words(text)}


def paired(theirs, ours):
    return dict(zip(words(theirs), ours, strict=True))


def copied(people, names):
    return {theirs: people[ours] for theirs, ours in names.items()}


def coded(column, codes):
    """Translate a column. Where the cohort has several codes for a value, each gets its turn."""
    turns = column.groupby(column).cumcount().fillna(0).astype(int)
    found = [codes.get(value) for value in column]
    cells = [c[n % len(c)] if isinstance(c, list) else c for c, n in zip(found, turns, strict=True)]
    return pd.Series(cells, column.index, dtype=object)


def gds_answers(people, names):
    """Return the answers, 1 for yes, that earn the people's points."""
    return {
        theirs: 1 - people[ours] if ours in GDS_POINT_FOR_NO else people[ours]
        for theirs, ours in paired(names, GDS).items()
    }


def save(path, columns, gap="", rows=None, quoted=False):
    """Write the columns as a CSV, at `rows` if given, and in another order than the people's."""
    table = pd.DataFrame(columns)
    table = table if rows is None else table.loc[rows]
    path.parent.mkdir(parents=True, exist_ok=True)
    table.sample(frac=1, random_state=len(path.name)).to_csv(
        path,
        index=False,
        na_rep=gap,
        float_format="%.10g",
        quoting=csv.QUOTE_ALL if quoted else csv.QUOTE_MINIMAL,
    )


def held(people, ids, *names):
    """Return the visits that a download should give, with the variables that it holds."""
    wanted = [n for part in names for n in (words(part) if isinstance(part, str) else part)]
    return people[list(dict.fromkeys(wanted))].copy().assign(participant_id=ids.astype(str))


def only(people, causes):
    """Return the people whom a cohort would enrol."""
    return people[people["cause"].isin(words(causes))].copy()
