"""Variables whose distribution in one cohort suggests a wrong unit or a reversed code."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd

from demdx.tables.dictionary import Variable

FEWEST = 20  # people with a value
# The range of a believable median, where a value in the wrong unit is still a possible one.
USUAL = {"WEIGHT": (110, 230, "pounds"), "EDUC": (5.5, 20, "years")}


@dataclass(frozen=True)
class Suspect:
    cohort: str
    variable: Variable
    finding: str


def find_suspects(people: pd.DataFrame, variables: list[Variable]) -> Iterator[Suspect]:
    """Compare each cohort with the others together, or with what is usual. These are hints."""
    for variable in variables:
        if people[variable.name].dtype.kind != "f":
            continue
        known = people[["cohort", "label_DE"]].assign(value=people[variable.name])
        known = known[known["value"].notna()]
        for cohort, own in known.groupby("cohort"):
            others = known[known["cohort"] != cohort]
            finding = _unusual(variable, own["value"]) if len(own) >= FEWEST else None
            if not finding and FEWEST <= len(own) <= len(others):  # Suspect the smaller side.
                compare = _rescaled if variable.kind == "number" else _mirrored
                finding = compare(own["value"], others["value"]) or _opposed(own, others)
            if finding:
                yield Suspect(str(cohort), variable, finding)


def _unusual(variable: Variable, values: "pd.Series[float]") -> str | None:
    low, high, unit = USUAL.get(variable.name, (-np.inf, np.inf, ""))
    median = values.median()
    return None if low <= median <= high else f"Its median is {median:.3g}. Is it in {unit}?"


def _rescaled(own: "pd.Series[float]", others: "pd.Series[float]") -> str | None:
    """The medians differ by half as much again, and the middle halves are far from meeting."""
    lower, upper = sorted((own, others), key=lambda values: values.median())
    if upper.median() > 1.5 * lower.median() > 0 and lower.quantile(0.85) < upper.quantile(0.15):
        return (
            f"Its median is {own.median():.3g}, against {others.median():.3g}. Is the unit right?"
        )
    return None


def _mirrored(own: "pd.Series[float]", others: "pd.Series[float]") -> str | None:
    """The shares of the codes are far from the others', and near them when read backwards."""
    shares = pd.concat([v.value_counts(normalize=True) for v in (own, others)], axis=1)
    mine, theirs = shares.fillna(0).sort_index().to_numpy().T
    apart, reversed_apart = (np.abs(one - theirs).sum() / 2 for one in (mine, mine[::-1]))
    if apart > 0.5 and reversed_apart < apart / 3:
        return "Its commonest code is the others' rarest. Are the codes reversed?"
    return None


def _opposed(own: pd.DataFrame, others: pd.DataFrame) -> str | None:
    """It goes with dementia one way here and the other way elsewhere, both beyond chance."""

    def evidence(people: pd.DataFrame) -> float:
        ranks = people.dropna()[["value", "label_DE"]].rank()
        return float(np.asarray(ranks.corr())[0, 1] * np.sqrt(len(ranks)))

    here, elsewhere = evidence(own), evidence(others)
    if here * elsewhere < 0 and min(abs(here), abs(elsewhere)) > 3.3:
        way = "higher" if here > 0 else "lower"
        return f"It is {way} with dementia, unlike in the other cohorts. Is the scale reversed?"
    return None
