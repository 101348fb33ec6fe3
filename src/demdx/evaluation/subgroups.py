"""Areas within subgroups of people, and for pairs of causes."""

import itertools
from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import pandas as pd

from demdx.evaluation.estimates import Estimator, Row
from demdx.evaluation.questions import CAUSES, GIVEN_DEMENTIA, STAGES, Family, ask
from demdx.evaluation.scored import sets_of
from demdx.tables.task import DIAGNOSIS

AGE_BANDS = {"Under 65": 65, "65 to 74": 75, "75 to 84": 85, "85 and over": np.inf}
QUALITIES = ("Noisiest scans", "Middle scans", "Cleanest scans")
EVERY_SET = "every set"  # No cohort can have this name.


def subgroup_rows(scored: pd.DataFrame, estimator: Estimator) -> Iterator[Row]:
    """Score subgroups within each set, and the sets themselves side by side."""
    sets = dict(sets_of(scored))
    if len(sets) > 1:
        yield from ({"set": EVERY_SET, "by": "set"} | r for r in _side_by_side(sets, estimator))
    for name, people in sets.items():
        for by, membership in _memberships(people).items():
            groups = {str(key): some for key, some in people.groupby(membership, observed=True)}
            if len(groups) > 1:
                rows = _side_by_side(groups, replace(estimator, families=(STAGES, CAUSES)))
                yield from ({"set": name, "by": by} | row for row in rows)


def pair_rows(people: pd.DataFrame, estimator: Estimator) -> list[Row]:
    """Score having both of two causes, taking them to be independent given dementia."""
    columns, names = {"label_DE": people["label_DE"], "p_DE": people["p_DE"]}, []
    for first, second in itertools.combinations(DIAGNOSIS.causes, 2):
        both = people[f"label_{first}"] * people[f"label_{second}"]
        if both.sum() >= estimator.minimum:
            names.append(name := f"{first}+{second}")
            chance = people[f"p_{first}"] * people[f"p_{second}"] / people["p_DE"].clip(lower=1e-30)
            columns |= {f"label_{name}": both, f"p_{name}": chance}
    families = [Family("pairs", tuple(names), suffix) for suffix in (GIVEN_DEMENTIA, "")]
    return replace(estimator, families=families).score(pd.DataFrame(columns))


def scan_quality(people: pd.DataFrame) -> "pd.Series[str]":
    """Divide the people who have a T1 scan into thirds, by its signal-to-noise ratio."""
    return pd.cut(people["snr"].rank(pct=True), [0, 1 / 3, 2 / 3, 1], labels=QUALITIES)


def _memberships(people: pd.DataFrame) -> dict[str, "pd.Series[str]"]:
    edges = [-np.inf, *AGE_BANDS.values()]
    return {
        "age": pd.cut(people["NACCAGE"], edges, right=False, labels=list(AGE_BANDS)),
        "sex": people["SEX"].map({1: "Male", 2: "Female"}),
        **{name: people[name] for name in ("race", "cohort", "site")},
        "scan quality": scan_quality(people),
    }


def _side_by_side(groups: dict[str, pd.DataFrame], estimator: Estimator) -> Iterator[Row]:
    """Score each group, with means over the labels that the groups share."""
    shared: set[tuple[str, str]] = set()
    for family in estimator.families:
        scorable = [
            {(q.label, q.suffix) for q in ask(people, family) if not q.obstacle(estimator.minimum)}
            for people in groups.values()
        ]
        if any(scorable):
            shared |= set.intersection(*filter(None, scorable))
    for group, people in groups.items():
        keys = {"group": group, "people": len(people)}
        if len(people) < estimator.minimum:
            yield keys | {"note": f"fewer than {estimator.minimum} people"}
        else:
            yield from (keys | row for row in replace(estimator, only=shared).score(people))
