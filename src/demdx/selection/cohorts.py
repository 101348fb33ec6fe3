"""Every cohort's visits in one table."""

from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass, replace

import pandas as pd

from demdx import layout
from demdx.errors import InputError
from demdx.storage import read_notes
from demdx.tables.dictionary import Variable
from demdx.tables.labels import CAUSE_COLUMNS, STAGE_COLUMNS
from demdx.validation import suggest

PERSON = ["cohort", "participant_id"]


@dataclass(frozen=True)
class Cohort:
    visits: pd.DataFrame
    variables: list[Variable]
    label_sources: list[str]
    exclusions: pd.DataFrame

    @classmethod
    def read(cls, name: str) -> "Cohort":
        notes = read_notes(layout.visits(name))
        return cls(
            pd.read_parquet(layout.visits(name)),
            [Variable(**given) for given in notes["variables"]],
            notes["label_sources"],
            pd.read_parquet(layout.cohort_exclusions(name)),
        )


def pool_cohorts(
    cohorts: dict[str, Cohort], pool: Collection[str]
) -> tuple[pd.DataFrame, list[Variable]]:
    """Stack the visits. An assay that several cohorts have becomes one input for each, called
    `name@cohort`, unless `pool` names it or its group.
    """
    every = [variable for cohort in cohorts.values() for variable in cohort.variables]
    known = {name for variable in every for name in (variable.name, variable.group)}
    for name in (name for name in pool if name not in known):
        raise InputError(f"`pool` names '{name}', which no cohort has. {suggest(name, known)}")
    holders = Counter(variable.name for variable in every)
    apart = {v.name for v in every if v.assay and holders[v.name] > 1}
    apart -= {v.name for v in every if v.name in pool or v.group in pool}
    tables = []
    variables: dict[str, Variable] = {}
    for name, cohort in sorted(cohorts.items()):
        names = {v.name: f"{v.name}@{name}" for v in cohort.variables if v.name in apart}
        variables |= {
            n: replace(v, name=n) for v in cohort.variables for n in [names.get(v.name, v.name)]
        }
        tables.append(cohort.visits.rename(columns=names))
    for name in variables:
        if len({table[name].dtype.kind == "f" for table in tables if name in table}) > 1:
            raise InputError(f"{name} is text in one cohort and numbers in another. Rename one.")
    visits = pd.concat(tables, keys=sorted(cohorts), names=["cohort", None])
    owners = pd.DataFrame({"cohort": visits.index.get_level_values("cohort")})
    visits = pd.concat([owners, visits.reset_index(drop=True)], axis=1)
    labels = [*STAGE_COLUMNS, *CAUSE_COLUMNS, "primary_diagnosis"]
    return visits[[*PERSON, "visit_date", "day", *variables, *labels]], list(variables.values())
