"""The numbers of Table 1: who the people are, by cohort and stage."""

from collections.abc import Iterator

import pandas as pd
from scipy import stats

from demdx.evaluation.estimates import Row
from demdx.evaluation.significance import outcome
from demdx.tables.task import EVERY_TASK, LABEL_NAMES

KEYS = ["cohort", "stage", "characteristic"]
COLUMNS = ["people", "known", "count", "mean", "sd", "test", "p"]
NUMBERS = {
    "NACCAGE": "Age, years",
    "EDUC": "Education, years",
    "NACCMMSE": "MMSE",
    "NACCMOCA": "MoCA",
    "CDRGLOB": "Global CDR",
}
SOURCES = [*NUMBERS, "NACCNE4S"]
NO_STAGE = "other"


def characteristic_rows(people: pd.DataFrame, minimum: int) -> Iterator[Row]:
    """Yield means or counts, with a test between the stages that have `minimum` known values."""
    for cohort, members in people.groupby("cohort", sort=False):
        stage = members["stage"].fillna(NO_STAGE)
        stages = [name for name in (*EVERY_TASK.stages, NO_STAGE) if (stage == name).any()]
        numbers = {name: members[column] for column, name in NUMBERS.items()}
        for name, values in (numbers | _traits(members)).items():
            if values.isna().all():
                continue
            groups = {one: values[stage == one].dropna() for one in stages}
            tested = [group for group in groups.values() if len(group) >= minimum]
            is_cause = name in LABEL_NAMES.values()  # These define the stages.
            test = {} if is_cause else _between_stages(tested, name in numbers)
            for one, group in groups.items():
                row = {"cohort": cohort, "stage": one, "characteristic": name}
                row |= {"people": (stage == one).sum(), "known": len(group)}
                spread = {"mean": group.mean(), "sd": group.std()}
                yield row | test | (spread if name in numbers else {"count": group.sum()})


def split_rows(people: pd.DataFrame, folds: int) -> Iterator[Row]:
    split = people["split"].where((people["split"] == "external") | (folds == 1), "cross-validated")
    for name in ("train", "validation", "test", "cross-validated", "external"):
        for cohort, count in people.loc[split == name, "cohort"].value_counts().items():
            yield {"cohort": cohort, "split": name, "people": count}


def _traits(people: pd.DataFrame) -> dict[str, "pd.Series[float]"]:
    def mark(column: str, marks: "pd.Series[bool]") -> "pd.Series[float]":
        return marks.astype(float).where(people[column].notna())

    races = people["race"].value_counts().index
    return {
        "Female": mark("SEX", people["SEX"] == 2),
        **{f"Race: {race}": mark("race", people["race"] == race) for race in races},
        "APOE e4 carrier": mark("NACCNE4S", people["NACCNE4S"] > 0),
        **(
            {"With a scan that was used": people["scanned"] * 1.0}
            if people["scanned"].any()
            else {}
        ),
        **{LABEL_NAMES[cause]: people[f"label_{cause}"] for cause in EVERY_TASK.causes},
    }


def _between_stages(groups: list["pd.Series[float]"], is_number: bool) -> Row:
    if len(groups) < 2 or pd.concat(groups).nunique() < 2:
        return {}
    if is_number:
        return outcome("ANOVA", stats.f_oneway, *groups)
    counts = [(group.sum(), len(group) - group.sum()) for group in groups]
    return outcome("chi-squared", stats.chi2_contingency, counts)
