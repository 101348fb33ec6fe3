"""The step that settles an analysis: its people, their folds, its inputs and its scans."""

import logging
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from demdx import layout
from demdx.errors import InputError
from demdx.mri.manifest import Scan, read_scans
from demdx.selection.inputs import MRI, InputSettings
from demdx.selection.plan import Plan, part_count
from demdx.selection.settings import PeopleSettings
from demdx.selection.split import deal_folds
from demdx.selection.visits import PERSON, choose_people, pair_scans
from demdx.storage import read_notes, write_table
from demdx.tables.dictionary import Variable
from demdx.tables.exclusions import gather, left_out
from demdx.tables.labels import CAUSE_COLUMNS, STAGE_COLUMNS

log = logging.getLogger(__name__)

CROSS_VALIDATE_UNDER = 2000  # people
WORKING_COLUMNS = ["scanned", "inputs_known", "external"]


@dataclass(frozen=True)
class Cohorts:
    """Every cohort's visits in one table."""

    visits: pd.DataFrame
    variables: list[Variable]
    label_sources: dict[str, str]  # Variable: a cohort whose labels come from it.
    exclusions: list[pd.DataFrame]


def select(
    folder: Path,
    roles: dict[str, str],
    people: PeopleSettings,
    main_people: PeopleSettings,
    inputs: InputSettings,
    folds: int | None,
    seed: int,
) -> None:
    """Write an analysis's `participants.parquet`, `exclusions.parquet` and `plan.json`."""
    cohorts, scans = _read_cohorts(roles), read_scans(layout.FOUND_SCANS)
    pairs = pair_scans(cohorts.visits, scans)
    visits = cohorts.visits.assign(
        scanned=cohorts.visits.index.isin(pairs.loc[pairs["counts"], "row"]),
        inputs_known=cohorts.visits[[v.name for v in cohorts.variables if _counts(v)]].count(
            axis=1
        ),
        external=cohorts.visits["cohort"].map(roles) == "external",
    )
    chosen, reasons = choose_people(visits, people)
    if chosen.empty:
        raise InputError(f"Nobody is left for {folder}. Most often: {reasons.mode().iloc[0]}.")
    variables, inputs_out = _choose_inputs(cohorts, inputs)
    fold_of, folds = _folds(visits, main_people, folds, seed)
    table = visits.loc[chosen].drop(columns=WORKING_COLUMNS).merge(fold_of, how="left", on=PERSON)
    table["split"] = table["fold"].map({0: "test", 1: "validation"}).astype("str").fillna("train")
    table.loc[table["fold"].isna(), "split"] = "external"

    pairs = pairs[pairs["row"].isin(chosen)]
    used = pairs[pairs["counts"] & (inputs.reason_against(MRI) is None)]
    plan = Plan(
        folds=folds,
        variables=variables,
        scans=dict(
            zip(used["scan"], chosen.get_indexer(pd.Index(used["row"])).tolist(), strict=True)
        ),
        training_people=int(table["fold"].count()),
    )
    people_out = left_out("person", reasons, **visits.loc[reasons.index, PERSON])
    scans_out = _scans_left_out(scans, pairs, visits, inputs)
    files = layout.AnalysisFiles(folder)
    write_table(table, files.participants)
    write_table(gather([people_out, *cohorts.exclusions, scans_out, inputs_out]), files.exclusions)
    files.plan.write_text(plan.model_dump_json(indent=1), encoding="utf-8")
    log.info("%s: %d people in, %d left out", folder, len(table), len(reasons))


def _read_cohorts(roles: dict[str, str]) -> Cohorts:
    if not roles:
        raise InputError(
            "No cohort has `tables`. Scans alone can be run to `preprocess` or `embed`."
        )
    tables = []
    variables: dict[str, Variable] = {}
    label_sources: dict[str, str] = {}
    for cohort in sorted(roles):
        notes = read_notes(layout.visits(cohort))
        variables |= {given["name"]: Variable(**given) for given in notes["variables"]}
        label_sources |= dict.fromkeys(notes["label_sources"], cohort)
        tables.append(pd.read_parquet(layout.visits(cohort)).assign(cohort=cohort))
    labels = [*STAGE_COLUMNS, *CAUSE_COLUMNS, "primary_diagnosis"]
    visits = pd.concat(tables, ignore_index=True)[
        [*PERSON, "visit_date", "day", *variables, *labels]
    ]
    exclusions = [pd.read_parquet(layout.cohort_exclusions(cohort)) for cohort in sorted(roles)]
    return Cohorts(visits, list(variables.values()), label_sources, exclusions)


def _counts(variable: Variable) -> bool:
    """Whether a variable counts towards a visit's fullness, whatever this analysis's inputs are."""
    return not variable.test and InputSettings(add=["caution"]).reason_against(variable) is None


def _choose_inputs(cohorts: Cohorts, inputs: InputSettings) -> tuple[list[Variable], pd.DataFrame]:
    inputs.check_names(cohorts.variables)
    against = {variable: inputs.reason_against(variable) for variable in cohorts.variables}
    for variable in against:
        if cohort := cohorts.label_sources.get(variable.name):
            against[variable] = f"the labels of {cohort} are derived from it"
    out = {variable.name: reason for variable, reason in against.items() if reason}
    chosen = [variable for variable, reason in against.items() if not reason]
    return chosen, left_out("input", list(out.values()), item=list(out))


def _folds(
    visits: pd.DataFrame, main: PeopleSettings, folds: int | None, seed: int
) -> tuple[pd.DataFrame, int]:
    """Give everyone who could be trained on a fold, the same in every analysis.

    The main analysis's people are dealt by themselves, so that its folds are the balanced ones.
    """
    included, _ = choose_people(visits, main)
    diagnosed, _ = choose_people(visits, PeopleSettings(visit=main.visit))
    groups = [visits.loc[rows] for rows in (included, diagnosed.difference(included))]
    groups = [group[~group["external"]] for group in groups]
    folds = folds or (5 if len(groups[0]) < CROSS_VALIDATE_UNDER else 1)
    dealt = [g[PERSON].assign(fold=deal_folds(g, part_count(folds), seed)) for g in groups]
    return pd.concat(dealt).astype({"fold": "Int64"}), folds


def _scans_left_out(
    scans: list[Scan], pairs: pd.DataFrame, visits: pd.DataFrame, inputs: InputSettings
) -> pd.DataFrame:
    """List the scans that do not count. `pairs` holds those of the chosen visits alone."""
    known = set(zip(visits["cohort"], visits["participant_id"], strict=True))
    pair_of = dict(
        zip(pairs["scan"], zip(pairs["counts"], pairs["days"], strict=True), strict=True)
    )

    def reason(scan: Scan) -> str | None:
        if (scan.cohort, scan.participant_id) not in known:
            return "its person is not in the cohort's tables"
        if scan.id not in pair_of:
            return "its person is left out"
        counts, days = pair_of[scan.id]
        if counts:
            return inputs.reason_against(MRI)
        if pd.isna(days):
            return "no date or day to match, and the person has several visits"
        return "more than six months from the chosen visit"

    rows = [(why, s.cohort, s.participant_id, s.source) for s in scans if (why := reason(s))]
    return left_out("scan", **pd.DataFrame(rows, columns=["reason", *PERSON, "item"]))
