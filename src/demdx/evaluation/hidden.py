"""Ways of hiding inputs from a fitted model, and what each costs it."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd

from demdx.arrays import Marks
from demdx.evaluation.estimates import Estimator, Row
from demdx.evaluation.scored import sets_of
from demdx.models.interface import People

SHARES = (0.1, 0.25, 0.5, 0.75, 0.9)
# The feature subsets on which Xue et al. compare their model with CatBoost.
_COMMON = ("NACCAGE", "SEX", "EDUC", "RACE", "NACCNIHR", "HISPANIC", "NACCMMSE", "BOSTON")
_TESTS = ("TRAILA", "TRAILB", "MEMUNITS", "NACCMOCA", "DIGIF", "DIGIFLEN", "DIGIB", "DIGIBLEN")
SUBSETS = {"common subset": _COMMON, "extended subset": _COMMON + _TESTS}


@dataclass(frozen=True)
class Scenario:
    kind: str  # `group` or `random`
    removed: str  # The group's name, or the share.
    shown: Marks  # people x inputs
    affected: Marks  # The people to measure it among.


def scenarios(people: People, seed: int) -> Iterator[Scenario]:
    """Remove each group from those who have any of it, then a growing share from everyone."""
    present, groups = people.present(), np.array([variable.group for variable in people.inputs])
    for group in dict.fromkeys(groups.tolist()):
        if (affected := np.asarray(present[:, groups == group].any(axis=1))).any():
            yield Scenario("group", group, present & (groups != group), affected)
    lots = np.random.default_rng(seed).random(present.shape, np.float32)
    for share in SHARES:
        yield Scenario("random", str(share), present & (lots >= share), np.ones(len(people), bool))


def cost_rows(
    scenario: Scenario, hidden: pd.DataFrame, whole: pd.DataFrame, estimator: Estimator
) -> Iterator[Row]:
    """Contrast two scored tables that are indexed by row of participants.parquet."""
    for name, people in sets_of(whole[scenario.affected[whole.index]]):
        keys = {"set": name, "kind": scenario.kind, "removed": scenario.removed}
        yield from (keys | row for row in estimator.contrast(hidden.loc[people.index], people))


def subsets(people: People) -> Iterator[tuple[str, Marks]]:
    """Yield the paper's subsets that the study has something of, as marks on `people.inputs`."""
    present, before = people.present().any(axis=0), 0
    for name, members in SUBSETS.items():
        shown = np.isin([variable.name for variable in people.inputs], members)
        if (count := (shown & present).sum()) > before:
            before = count
            yield name, shown
