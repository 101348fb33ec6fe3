"""The page on which scans are reviewed, and the list of scans and people that lack each other."""

import math
from typing import Any

import pandas as pd

from demdx import layout
from demdx.morphometry.atlas import TOTALS
from demdx.morphometry.inputs import OF_FLAIR, volume_of
from demdx.mri.decisions import read_decisions
from demdx.mri.files import ROOT, ScanFiles
from demdx.mri.limits import LIMITS
from demdx.reports.pages import render
from demdx.selection.cohorts import PERSON
from demdx.sheets.writing import write_list

SHOWN = ["scan", "cohort", "participant_id", "sequence", "source", "status", "reason", "note"]
VOLUMES = [
    volume_of(name) for name in (*TOTALS, "hippocampus_left", "hippocampus_right", *OF_FLAIR)
]


def write_review(with_tables: list[str], simulated: bool) -> None:
    """`with_tables` names the cohorts that have both scans and tables."""
    qc = pd.read_parquet(layout.QC)
    unmatched = _unmatched(qc, with_tables)
    write_list(layout.UNMATCHED, [*PERSON, "source", "problem"], unmatched)
    decisions = read_decisions(layout.DECISIONS)
    page = render(
        "review.html",
        scans=[_entry(row) for row in worst_first(_with_measurements(qc)).to_dict("records")],
        limits=[
            [
                one.measure,
                *(bound if math.isfinite(bound) else None for bound in (one.low, one.high)),
            ]
            for one in LIMITS
        ],
        saved={scan: [one.choice, one.seen] for scan, one in decisions.items()},
        counts=qc["status"].value_counts(),
        unmatched=len(unmatched),
        decisions_file=layout.DECISIONS.name,
        simulated=simulated,
    )
    layout.REVIEW.write_text(page, encoding="utf-8")


def _with_measurements(qc: pd.DataFrame) -> pd.DataFrame:
    """Add how measuring went, and its main volumes, for scans that are as they were then."""
    if not layout.MEASUREMENTS.exists():
        return qc.assign(measured=None)
    names = {"status": "measured", "reason": "unmeasured"}
    table = pd.read_parquet(layout.MEASUREMENTS, columns=["scan", "checksum", *names, *VOLUMES])
    return qc.merge(table.rename(columns=names), how="left", on=["scan", "checksum"])


def worst_first(qc: pd.DataFrame) -> pd.DataFrame:
    """Order by how near each scan comes to any limit. Those without a picture go last."""
    measures = qc.reindex(columns=[limit.measure for limit in LIMITS])
    strain = pd.concat([limit.strain(measures[limit.measure]) for limit in LIMITS], axis=1)
    keys = pd.DataFrame(
        {
            "pictured": qc["image"].notna(),
            "faulty": qc["status"] != "ok",
            "unmeasured": qc["measured"].isin(["rejected", "failed"]),
            "twin": qc["same_as"].notna(),
            "strain": strain.max(axis=1),
        }
    )
    return qc.loc[keys.sort_values(list(keys.columns), ascending=False, kind="stable").index]


def _entry(row: dict[Any, Any]) -> dict[str, Any]:
    known = {name: value for name, value in row.items() if pd.notna(value)}
    entry = {name: known[name] for name in (*SHOWN, "seen", "unmeasured") if name in known}
    if "image" in known:
        files = ScanFiles(known["scan"])
        entry["picture"] = files.picture.relative_to(ROOT).as_posix()
        if "measured" in known and files.overlay.exists():
            entry["overlay"] = files.overlay.relative_to(ROOT).as_posix()
            entry["volumes"] = [f"{name} {known[name]:.4g}" for name in VOLUMES if name in known]
        values = (known.get(limit.measure) for limit in LIMITS)
        entry["values"] = [value and float(f"{value:.4g}") for value in values]
    return entry


def _unmatched(qc: pd.DataFrame, with_tables: list[str]) -> list[tuple[str, str, str, str]]:
    nobody = qc[qc["participant_id"].isna()]
    rows = [
        (cohort, "", source, "a scan without a person")
        for cohort, source in zip(nobody["cohort"], nobody["source"], strict=True)
    ]
    for cohort in with_tables:
        people = pd.read_parquet(layout.visits(cohort), columns=["participant_id"]).iloc[:, 0]
        scans = qc[(qc["cohort"] == cohort) & qc["scan"].notna()]
        strangers = scans[~scans["participant_id"].isin(people)]
        rows += [
            (cohort, person, source, "a scan whose person is not in the tables")
            for person, source in zip(strangers["participant_id"], strangers["source"], strict=True)
        ]
        unscanned = people[~people.isin(scans["participant_id"])].unique()
        rows += [(cohort, person, "", "a person without a scan") for person in unscanned]
    return rows
