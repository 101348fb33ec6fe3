"""The page that shows what became of each cohort's tables."""

from collections.abc import Iterator
from pathlib import Path

import pandas as pd

from demdx.layout import AnalysisFiles
from demdx.reports.pages import render
from demdx.reports.privacy import show_count, show_counts, show_total
from demdx.selection.plan import Plan
from demdx.tables.suspects import find_suspects


def write_harmonization(
    folder: Path, out: Path, minimum_group: int, simulated: bool = False
) -> None:
    """Write the page for the analysis in `folder`. No count under `minimum_group` is shown."""
    files = AnalysisFiles(folder)
    plan, people = Plan.read(files.plan), pd.read_parquet(files.participants)
    sizes = people.groupby("cohort").size()
    variables = [variable for variable in plan.variables if variable.name in people]
    inputs = [variable.name for variable in variables]
    outcome = people[f"label_{plan.task.stages[-1]}"]
    flags = people.filter(regex="^[A-Z]+_derived$").rename(columns=lambda c: c.partition("_")[0])
    page = render(
        "harmonization.html",
        flow=_flow(people, pd.read_parquet(files.exclusions), minimum_group),
        suspects=[
            s
            for s in find_suspects(people.assign(label_DE=outcome), variables)
            if sizes[s.cohort] >= minimum_group
        ],
        prevalence=list(_prevalence(people, plan.task.labels, minimum_group)),
        variables=sorted(variables, key=lambda variable: variable.group),
        sizes=sizes,
        coverage=people[inputs].notna().groupby(people["cohort"]).sum(),
        derived=(flags == 1).groupby(people["cohort"]).sum(),
        minimum_group=minimum_group,
        simulated=simulated,
    )
    out.parent.mkdir(parents=True, exist_ok=True)
    out.write_text(page, encoding="utf-8")


def _flow(people: pd.DataFrame, exclusions: pd.DataFrame, minimum: int) -> pd.DataFrame:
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
    counts = everyone.value_counts(["step", "cohort"]).unstack(fill_value=0).sort_index(axis=1)
    order = [f"Included: {split}" for split in ("train", "validation", "test", "external")]
    left, kept = counts.index.difference(order), [step for step in order if step in counts.index]
    columns = {
        cohort: [
            show_total(own.sum(), own[left], minimum),
            *(show_count(count, minimum) for count in own[left]),
            *show_counts(own[kept].tolist(), minimum),
        ]
        for cohort, own in counts.items()
    }
    return pd.DataFrame(columns, ["In the files", *left, *kept])


def _prevalence(
    people: pd.DataFrame, names: tuple[str, ...], minimum: int
) -> Iterator[tuple[str, str, str, dict[str, tuple[int, int]]]]:
    """For each cohort and form version: its size, and each label's positives and known."""
    version = people.reindex(columns=["FORMVER"])["FORMVER"].map("{:g}".format, "ignore")
    labels = people[[f"label_{label}" for label in names]].set_axis(names, axis=1)
    for cohort, own in labels.groupby(people["cohort"]):
        forms = own.groupby(version.astype("str").fillna(""))
        sizes = show_counts(forms.size().tolist(), minimum)
        for (form, group), size in zip(forms, sizes, strict=True):
            counts = {str(name): (int(c.sum()), c.count()) for name, c in group.items()}
            yield str(cohort), str(form), size, counts
