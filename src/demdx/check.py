"""`demdx check`: read a study's tables, and say what was found and what was not understood."""

import textwrap
from collections.abc import Iterator
from pathlib import Path

import pandas as pd

from demdx.errors import InputError
from demdx.models.scan_counts import check_scans
from demdx.mri.find import CohortScans
from demdx.selection.cohorts import Cohort
from demdx.selection.select import Pool
from demdx.settings import Study, read_study
from demdx.tables.harmonize import Harmonized, harmonize
from demdx.tables.mapping import load_mapping
from demdx.tables.task import DIAGNOSIS

SHOWN = 25  # names in a list


def check_study(config: Path) -> None:
    """Print a summary of each cohort and analysis, and write nothing."""
    study = read_study(config)
    cohorts, faulty = {}, []
    for name, cohort in study.cohorts.items():
        if not cohort.tables or not cohort.format or not cohort.tables.exists():
            print(
                f"{name}: {'simulated, once the study runs' if cohort.tables else 'scans only'}\n"
            )
            continue
        try:
            read = harmonize(load_mapping(cohort.format), cohort.tables, crosswalk=study.crosswalk)
        except InputError as error:
            print(f"{name}: cannot be read\n{_wrapped(str(error))}\n")
            faulty.append(name)
            continue
        print(f"{name}: {read.title or cohort.format}{' (simulated)' * cohort.is_simulated}")
        print(*map(_wrapped, _describe(read)), "", sep="\n")
        cohorts[name] = Cohort(read.visits, read.variables, read.label_sources, read.exclusions)
    if faulty:
        raise InputError(f"The tables of {', '.join(faulty)} cannot be read; the reason is above.")
    if cohorts and cohorts.keys() == study.roles.keys():
        _check_analyses(study, cohorts)


def _check_analyses(study: Study, cohorts: dict[str, Cohort]) -> None:
    scans = []
    for name, settings in study.scanned.items():
        if settings.scans and settings.scans.exists():
            known = set(cohorts[name].visits["participant_id"]) if name in cohorts else set()
            scans += CohortScans(name, settings, known).scans
    pool = Pool(cohorts, study.roles, scans, study.sharing)
    for name, analysis in study.every_analysis.items():
        result = pool.select(analysis.choice, study.people, study.evaluation.folds, study.seed)
        plan, out = result.plan, result.exclusions
        print(
            f"Analysis {name}: {len(result.participants):,} people, {len(plan.variables)} inputs, "
            f"{len(plan.scans):,} scans, {f'{plan.folds} folds' if plan.folds > 1 else 'one split'}"
        )
        for kind, plural in (("person", "people"), ("scan", "scans"), ("row", "rows")):
            for reason, count in out.loc[out["kind"] == kind, "reason"].value_counts().items():
                print(_wrapped(f"{count:,} {plural} left out: {reason}"))
        for reason, items in out[out["kind"] == "input"].groupby("reason")["item"]:
            print(_wrapped(f"Not inputs, {reason!s}: {_listed(items.unique().tolist(), 8)}"))
        for model, method in analysis.methods.items():
            if own := [variable.name for variable in plan.spare_among(method.also_reads)]:
                print(_wrapped(f"Inputs of {model} alone: {_listed(own)}"))
        if obstacle := result.obstacle():
            raise InputError(f"The analysis {name} cannot be trained: {obstacle}.")
        check_scans(name, plan, result.participants, analysis.needing_scans)
        if apart := sorted({v.base_name for v in plan.variables if v.base_name != v.name}):
            print(_wrapped(f"Kept apart by cohort, unless listed under `pool`: {_listed(apart)}"))


def _describe(read: Harmonized) -> Iterator[str]:
    visits = read.visits
    people = visits["participant_id"].nunique()
    yield f"{people:,} people, {len(visits):,} visits, {len(read.variables)} variables"
    labels = {label: visits[f"label_{label}"] for label in DIAGNOSIS.labels}
    counts = [f"{name} {int(seen.sum()):,}" for name, seen in labels.items() if seen.count()]
    yield f"Visits with each label: {', '.join(counts) or 'none'}"
    if absent := [name for name, seen in labels.items() if not seen.count()]:
        yield f"Labels not recorded: {', '.join(absent)}"
    unread: dict[str, list[str]] = {}
    for file in read.files:  # A file may be read more than once, for different columns.
        unread[str(file.path)] = [c for c in file.unread if c in unread.get(str(file.path), [c])]
    for path, columns in unread.items():
        yield f"Read {path}" + (f"; columns not used: {_listed(columns)}" if columns else "")
    yield from (f"Not recognized: {path}" for path in read.other_files[:SHOWN])
    yield from _dropped(read.exclusions)


def _dropped(exclusions: pd.DataFrame) -> Iterator[str]:
    for _, rows in exclusions.groupby(["file", "item", "reason"], dropna=False):
        first, lines = rows.iloc[0], _listed([str(line) for line in rows["line"]], 5)
        values = _listed([repr(value) for value in rows["value"].dropna().unique()], 5)
        what = f"{first['item']} {values}" if values else f"{len(rows):,} rows"
        yield f"Left out of {first['file']}, line {lines}: {what}: {first['reason']}"


def _listed(names: list[str], most: int = SHOWN) -> str:
    more = f" and {len(names) - most:,} more" if len(names) > most else ""
    return ", ".join(names[:most]) + more


def _wrapped(text: str) -> str:
    return textwrap.fill(
        text,
        100,
        initial_indent="  ",
        subsequent_indent="    ",
        break_long_words=False,
        break_on_hyphens=False,
    )
