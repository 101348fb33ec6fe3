"""The page that shows what became of each cohort's tables."""

from pathlib import Path

import pandas as pd

from demdx.layout import AnalysisFiles
from demdx.reports.pages import PAGES
from demdx.selection.plan import Plan
from demdx.tables.suspects import find_suspects
from demdx.tables.task import DIAGNOSIS


def write_harmonization(
    folder: Path, out: Path, minimum_group: int, simulated: bool = False
) -> None:
    """Write the page for the analysis in `folder`. No count under `minimum_group` is shown."""
    files = AnalysisFiles(folder)
    plan, people = Plan.read(files.plan), pd.read_parquet(files.participants)
    sizes = people.groupby("cohort").size()
    inputs = [variable.name for variable in plan.variables]
    flags = people.filter(regex="^[A-Z]+_derived$").rename(columns=lambda c: c.partition("_")[0])
    page = PAGES.get_template("harmonization.html").render(
        flow=_flow(people, pd.read_parquet(files.exclusions)),
        suspects=[
            s for s in find_suspects(people, plan.variables) if sizes[s.cohort] >= minimum_group
        ],
        prevalence=_prevalence(people),
        variables=sorted(plan.variables, key=lambda variable: variable.group),
        sizes=sizes,
        coverage=people[inputs].notna().groupby(people["cohort"]).sum(),
        derived=(flags == 1).groupby(people["cohort"]).sum(),
        minimum_group=minimum_group,
        simulated=simulated,
    )
    out.parent.mkdir(parents=True, exist_ok=True)
    out.write_text(page, encoding="utf-8")


def _flow(people: pd.DataFrame, exclusions: pd.DataFrame) -> pd.DataFrame:
    """Count people at each step from the files to the split: a row a step, a column a cohort."""
    person = ["cohort", "participant_id"]
    out = exclusions[exclusions["kind"] == "person"]
    in_rows = exclusions[exclusions["kind"] == "row"].dropna(subset=person)
    steps = [
        people[person].assign(step="Included: " + people["split"]).sort_values("step"),
        out[person].assign(step="Left out: " + out["reason"]),
        in_rows[person].assign(step="Left out: not in the table of diagnoses"),
    ]
    everyone = pd.concat(steps).drop_duplicates(person)
    counts = everyone.value_counts(["step", "cohort"]).unstack(fill_value=0)
    order = [f"Included: {split}" for split in ("train", "validation", "test", "external")]
    rows = [*counts.index.difference(order), *(step for step in order if step in counts.index)]
    return pd.concat([counts.sum().to_frame("In the files").T, counts.loc[rows]])


def _prevalence(people: pd.DataFrame) -> list[tuple[str, str, int, dict[str, tuple[int, int]]]]:
    """For each cohort and form version: its size, and each label's positives and known."""
    version = people.reindex(columns=["FORMVER"])["FORMVER"].map("{:g}".format, "ignore")
    labels = people[[f"label_{label}" for label in DIAGNOSIS.labels]].set_axis(
        DIAGNOSIS.labels, axis=1
    )
    return [
        (
            str(cohort),
            str(form),
            len(group),
            {str(n): (int(c.sum()), c.count()) for n, c in group.items()},
        )
        for (cohort, form), group in labels.groupby(
            [people["cohort"], version.astype("str").fillna("")]
        )
    ]
