"""Who an analysis is about, and what it left out, as counts."""

from collections.abc import Collection

import pandas as pd

from demdx.layout import AnalysisFiles
from demdx.selection.plan import Plan
from demdx.tables.task import DIAGNOSIS, LABEL_NAMES


def describe_people(files: AnalysisFiles, plan: Plan, good_scans: Collection[str]) -> pd.DataFrame:
    """Return a column for each cohort and split, and a row for each characteristic, as text."""
    labels = [f"label_{label}" for label in DIAGNOSIS.labels]
    people = pd.read_parquet(files.participants)
    people = people.reindex(columns=["cohort", "split", "NACCAGE", "SEX", *labels])
    scanned = [row for scan, row in plan.scans.items() if scan in good_scans]
    people["scanned"] = people.index.isin(scanned)
    if plan.folds > 1:
        people["split"] = people["split"].where(people["split"] == "external", "cross-validated")
    order = ["train", "validation", "test", "cross-validated", "external"]
    people["split"] = pd.Categorical(people["split"], order)
    groups = people.groupby(["split", "cohort"], observed=True)
    table = pd.DataFrame({key: _describe(group) for key, group in groups})
    return table.dropna(how="all").fillna("not recorded")


def count_exclusions(files: AnalysisFiles) -> pd.DataFrame:
    """Count what was left out, by `kind`, `cohort` and `reason`, without naming anyone."""
    table = pd.read_parquet(files.exclusions)
    of_value = table["kind"] == "value"
    table["reason"] = table["reason"].mask(of_value, table["item"] + ": " + table["reason"])
    table["cohort"] = table["cohort"].fillna("all")
    return table.groupby(["kind", "cohort", "reason"], sort=False).size().reset_index(name="number")


def _describe(people: pd.DataFrame) -> dict[str, str | None]:
    age, sex = people["NACCAGE"].dropna(), people["SEX"].dropna()
    spread = f" ({age.std():.1f})" if len(age) > 1 else ""
    rows = {
        "People": f"{len(people):,}",
        "Age, mean (SD)": f"{age.mean():.1f}{spread}" if len(age) else None,
        "Female": _share(sex == 2),
        "With a scan that was used": _share(people["scanned"]),
    }
    for label, name in LABEL_NAMES.items():
        rows[f"{name} ({label})"] = _share(people[f"label_{label}"].dropna() == 1)
    return rows


def _share(marks: "pd.Series[bool]") -> str | None:
    return f"{marks.sum():,} ({marks.mean():.0%})" if len(marks) else None
