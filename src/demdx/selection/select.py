"""The step that settles an analysis: its people, their folds, its inputs and its scans."""

import logging
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from demdx import layout
from demdx.errors import InputError
from demdx.morphometry import inputs as measurements
from demdx.mri.manifest import Scan, read_scans
from demdx.selection.cohorts import PERSON, Cohort, pool_cohorts
from demdx.selection.conversion import at_baseline, check_outcomes, follow_up, relabel
from demdx.selection.inputs import MRI, InputSettings
from demdx.selection.named import Person, Roster
from demdx.selection.overlap import same_people
from demdx.selection.plan import Plan, part_count
from demdx.selection.settings import Choice, ConversionSettings, PeopleSettings, Sharing
from demdx.selection.split import assign_folds, fixed_test
from demdx.selection.visits import SIX_MONTHS, choose_people, pair_scans
from demdx.storage import write_table
from demdx.tables.dictionary import Variable
from demdx.tables.exclusions import gather, left_out
from demdx.tables.labels import is_diagnosed
from demdx.tables.task import CONVERSION, DIAGNOSIS

log = logging.getLogger(__name__)

WORKING_COLUMNS = ["_scanned", "_inputs_known", "_external", "_recorded_in", "_tested"]
NOTHING_SHARED = Sharing()


@dataclass(frozen=True)
class Selection:
    participants: pd.DataFrame
    exclusions: pd.DataFrame
    plan: Plan
    trains: bool

    def obstacle(self) -> str | None:
        """Say why no model could be trained, if none could."""
        if not self.plan.variables and not self.plan.scans:
            return "it has no inputs. Check `inputs`"
        if not self.trains:
            return None
        if not self.plan.training_people:
            return "every cohort is external"
        if self.participants["fold"].nunique() < part_count(self.plan.folds):
            return "some folds have nobody in them. Check `evaluation.folds` and `split`"
        return None


def select(
    folder: Path,
    roles: dict[str, str],
    choice: Choice,
    main_people: PeopleSettings,
    folds: int | None,
    seed: int,
    sharing: Sharing = NOTHING_SHARED,
) -> None:
    """Write an analysis's `participants.parquet`, `exclusions.parquet` and `plan.json`."""
    cohorts = {name: Cohort.read(name) for name in roles}
    pool = Pool(cohorts, roles, read_scans(layout.FOUND_SCANS), sharing)
    result = pool.select(choice, main_people, folds, seed)
    files = layout.AnalysisFiles(folder)
    write_table(result.participants, files.participants)
    write_table(result.exclusions, files.exclusions)
    files.plan.write_text(result.plan.model_dump_json(indent=1), encoding="utf-8")
    out = (result.exclusions["kind"] == "person").sum()
    log.info("%s: %d people in, %d left out", folder, len(result.participants), out)


class Pool:
    """Every cohort's visits and scans, from which each analysis draws."""

    def __init__(
        self, cohorts: dict[str, Cohort], roles: dict[str, str], scans: list[Scan], sharing: Sharing
    ) -> None:
        if not cohorts:
            raise InputError(
                "No cohort has `tables`. Scans alone can go to `preprocess` or `embed`."
            )
        self.cohorts, self.scans, self.sharing = cohorts, scans, sharing
        visits, self.variables = pool_cohorts(cohorts, sharing.pool)
        self.pairs = pair_scans(visits, scans)
        self.roster = Roster(visits)
        groups = same_people(cohorts, sharing.links, self.roster)
        marks = {
            "_scanned": visits.index.isin(self.pairs.loc[self.pairs["counts"], "row"]),
            "_inputs_known": _inputs_known(visits, self.variables),
            "_external": visits["cohort"].map(roles) == "external",
            "_recorded_in": _recorded_in(visits, groups, roles),
            "_tested": fixed_test(visits, sharing.split, groups, self.roster),
        }
        self.visits = pd.concat([visits, pd.DataFrame(marks)], axis=1)

    def select(
        self, choice: Choice, main: PeopleSettings, folds: int | None, seed: int
    ) -> Selection:
        followed = follow_up(self.visits, choice.conversion) if choice.conversion else None
        outcome = None if followed is None else followed["outcome"]
        chosen, reasons = choose_people(self.visits, choice.people, outcome)
        if outcome is not None and choice.trains:
            check_outcomes(outcome[chosen][~self.visits["_external"]], reasons)
        if chosen.empty:
            raise InputError(f"Nobody is left to analyse. Most often: {reasons.mode().iloc[0]}.")
        table = self.visits.loc[chosen].drop(columns=WORKING_COLUMNS).copy()
        pairs = self.pairs[self.pairs["row"].isin(chosen)]
        if followed is not None:
            table = relabel(table, followed["outcome"][chosen])
            too_late = pairs["days"] >= pairs["row"].map(followed["dementia_after"])
            pairs = pairs.assign(counts=pairs["counts"] & ~too_late)
        if choice.trains:
            fold_of, folds = self._folds(main, followed is not None, folds, seed)
            table = table.merge(fold_of, how="left", on=PERSON)
        else:
            table, folds = table.reset_index(drop=True), 1
            table["fold"] = pd.Series(dtype="Int64")
        split = table["fold"].map({0: "test", 1: "validation"}).astype("str").fillna("train")
        table["split"] = split.mask(table["fold"].isna(), "external")
        inputs = choice.inputs.adding(choice.wanted, [*self.variables, *measurements.variables()])
        variables, inputs_out = self._choose_inputs(table, inputs, followed is not None)
        used = pairs[pairs["counts"]]
        rows = chosen.get_indexer(pd.Index(used["row"])).tolist()
        scans = dict(zip(used["scan"], rows, strict=True))
        measured = [v for v in measurements.variables() if scans and not inputs.reason_against(v)]
        every = inputs.adding([variable.name for variable in self.variables], self.variables)
        allowed = [v for v in self.variables if not every.reason_against(v)]
        plan = Plan(
            task=CONVERSION if choice.conversion else DIAGNOSIS,
            within_days=choice.conversion.within_days if choice.conversion else None,
            folds=folds,
            variables=list({one.name: one for one in variables + measured}.values()),
            scans={} if inputs.reason_against(MRI) else scans,
            measured=scans if measured else {},
            spare=[v for v in allowed if inputs.reason_against(v) and table[v.name].notna().any()],
            training_people=int(table["fold"].count()),
            overlap_ruled_out=len(self.cohorts) == 1 or self.sharing.links is not None,
        )
        exclusions = [
            left_out("person", reasons, **self.visits.loc[reasons.index, PERSON]),
            *(cohort.exclusions.assign(cohort=name) for name, cohort in self.cohorts.items()),
            self._scans_left_out(pairs, None if measured else inputs.reason_against(MRI)),
            self.roster.exclusions(),
            *inputs_out,
        ]
        return Selection(table, gather(exclusions), plan, choice.trains)

    def _folds(
        self, main: PeopleSettings, conversion: bool, folds: int | None, seed: int
    ) -> tuple[pd.DataFrame, int]:
        """Give everyone who could be trained on a fold, the same in every analysis of a task."""
        visits = self.visits
        if conversion:
            outcome = follow_up(visits, ConversionSettings())["outcome"]
            included, _ = choose_people(visits, main, outcome)
            people = relabel(visits.loc[outcome.index], outcome)
            included = people.index if included.empty else included
        else:
            included, _ = choose_people(visits, main)
            people = visits.loc[choose_people(visits, PeopleSettings(visit=main.visit))[0]]
        people = people[~people["_external"]].copy()
        people["_main"] = people.index.isin(included)
        fold, folds = assign_folds(people, self.sharing.split, folds, seed)
        return people[PERSON].assign(fold=fold.astype("Int64")), folds

    def _choose_inputs(
        self, table: pd.DataFrame, inputs: InputSettings, conversion: bool
    ) -> tuple[list[Variable], list[pd.DataFrame]]:
        """Also blank in `table`, for each cohort, the variables that its labels come from."""
        offered = list(map(at_baseline, self.variables)) if conversion else self.variables
        inputs.check_names([*offered, *measurements.variables()])
        against = {variable: inputs.reason_against(variable) for variable in offered}
        reasons = {variable.name: reason for variable, reason in against.items() if reason}
        out = [left_out("input", list(reasons.values()), item=list(reasons))]
        blanked: set[str] = set()
        for name, cohort in self.cohorts.items():
            withheld = [
                variable.name
                for variable in self.variables
                if variable.base_name in cohort.label_sources and variable.group != "diagnosis"
            ]
            table.loc[table["cohort"] == name, withheld] = None
            out.append(
                left_out("input", "the cohort's labels come from it", cohort=name, item=withheld)
            )
            blanked.update(column for column in withheld if table[column].isna().all())
        return [v for v, reason in against.items() if not reason and v.name not in blanked], out

    def _scans_left_out(self, pairs: pd.DataFrame, unwanted: str | None) -> pd.DataFrame:
        """List the scans that do not count. `pairs` holds those of the chosen visits alone."""
        known = set(zip(self.visits["cohort"], self.visits["participant_id"], strict=True))
        verdicts = zip(pairs["counts"], pairs["days"], strict=True)
        pair_of = dict(zip(pairs["scan"], verdicts, strict=True))

        def reason(scan: Scan) -> str | None:
            if (scan.cohort, scan.participant_id) not in known:
                return "its person is not in the cohort's tables"
            if scan.id not in pair_of:
                return "its person is left out"
            counts, days = pair_of[scan.id]
            if counts:
                return unwanted
            if pd.isna(days):
                return "no date or day to match, and the person has several visits"
            if abs(days) <= SIX_MONTHS:
                return "taken when the person had converted"
            return "more than six months from the chosen visit"

        rows = [
            (why, s.cohort, s.participant_id, s.source) for s in self.scans if (why := reason(s))
        ]
        return left_out("scan", **pd.DataFrame(rows, columns=["reason", *PERSON, "item"]))


def _inputs_known(visits: pd.DataFrame, variables: list[Variable]) -> "pd.Series[int]":
    """Count each visit's measured inputs, whatever the inputs of any one analysis are."""
    every = InputSettings(add=["caution"], drop=["unable"])
    known = visits[[v.name for v in variables if every.reason_against(v) is None]].count(axis=1)
    return known - (visits.filter(regex="^[A-Z]+_derived$") == 1).sum(axis=1)


def _recorded_in(
    visits: pd.DataFrame, groups: list[set[Person]], roles: dict[str, str]
) -> "pd.Series[str]":
    """Name the cohort whose record of a person is used, where that is another.

    An external cohort keeps its people, so that they are never trained on; else the first by name.
    """
    if not groups:
        return pd.Series(index=visits.index, dtype="str")
    diagnosed = set(visits.loc[is_diagnosed(visits), PERSON].itertuples(index=False, name=None))
    kept_in: dict[Person, str] = {}
    for group in groups:
        records = sorted(group & diagnosed, key=lambda one: (roles[one[0]] != "external", one))
        kept_in |= dict.fromkeys(records[1:], records[0][0])
    people = zip(visits["cohort"].tolist(), visits["participant_id"].tolist(), strict=True)
    names = np.array([kept_in.get(person) for person in people], object)
    return pd.Series(names, visits.index, dtype="str")
