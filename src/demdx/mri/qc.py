"""Gathering every scan's status and review into `qc.parquet` and the list of good scans."""

import logging
from pathlib import Path
from typing import Any

import pandas as pd

from demdx import layout
from demdx.json_files import read_json
from demdx.mri.decisions import read_decisions
from demdx.mri.derivatives import describe_dataset
from demdx.mri.duplicates import copies, look_alikes
from demdx.mri.files import ScanFiles
from demdx.mri.manifest import Scan, read_left_out, read_scans, write_scans
from demdx.mri.outcomes import LISTED, failures
from demdx.storage import write_table

log = logging.getLogger(__name__)

TEXT = [
    *LISTED,
    *("status", "reason", "image", "scan", "checksum", "manufacturer", "aligned_to"),
    *("same_as", "decision", "note", "seen"),
]
PRIVATE = ["voxels", "signature"]


def gather_qc(simulated: bool = False) -> list[Path]:
    """Simulated heads are all made from one brain, and so none is taken for another."""
    scans = read_scans(layout.FOUND_SCANS)
    failures({scan.id: ScanFiles(scan.id).preparation for scan in scans})
    rows = [_row(scan) for scan in scans]
    rows += [image.model_dump() for image in read_left_out(layout.LEFT_OUT_SCANS)]
    table = pd.DataFrame(rows)
    columns = dict.fromkeys([*TEXT, *PRIVATE, "field_strength", *table.columns])
    types = dict.fromkeys([*TEXT, *PRIVATE], "str") | {"field_strength": "float"}
    table = table.reindex(columns=list(columns)).astype(types)
    _mark_duplicates(table, {} if simulated else look_alikes(table))
    _apply_decisions(table)
    write_table(table.drop(columns=PRIVATE), layout.QC)
    ok = set(table.loc[table["status"] == "ok", "scan"])
    write_scans([scan for scan in scans if scan.id in ok], layout.GOOD_SCANS)
    log.info("%d of %d images are ok; %s has the reasons", len(ok), len(table), layout.QC)
    return [path for cohort in table["cohort"].unique() for path in describe_dataset(cohort)]


def _mark_duplicates(table: pd.DataFrame, alike: dict[int, int]) -> None:
    """Reject both copies of one image, since either may be the misfiled one."""
    same = copies(table)
    for row, other in (alike | same).items():
        cohort, person, source = (table.at[other, key] for key in LISTED if key != "sequence")
        whose = f"{person!s} in {cohort!s} ({source!s})"
        table.at[row, "same_as"] = str(table.at[other, "scan"])
        if row in same:
            table.at[row, "status"] = "rejected"
            _add(table, row, "reason", f"Duplicate: the same image is filed under {whose}.")
        else:
            _add(
                table, row, "note", f"Possible duplicate: it looks like the same brain as {whose}."
            )


def _apply_decisions(table: pd.DataFrame) -> None:
    decisions = read_decisions(layout.DECISIONS)
    for row in table.index[table["scan"].isin(decisions) & table["image"].notna()]:
        decision = decisions[str(table.at[row, "scan"])]
        if not decision.applies_to(str(table.at[row, "seen"])):
            _add(table, row, "note", "The image has changed since it was reviewed.")
            continue
        table.at[row, "decision"] = decision.choice
        if decision.choice == "reject":
            table.at[row, "status"] = "rejected"
            _add(table, row, "reason", "Rejected on review.")
        elif table.at[row, "status"] != "ok":
            _add(table, row, "note", f"Accepted on review, despite: {table.at[row, 'reason']!s}")
            table.loc[row, ["status", "reason"]] = ["ok", None]


def _add(table: pd.DataFrame, row: int, column: str, sentence: str) -> None:
    before = table.at[row, column]
    table.at[row, column] = f"{before} {sentence}" if isinstance(before, str) else sentence


def _row(scan: Scan) -> dict[str, Any]:
    files = ScanFiles(scan.id)
    outcome = read_json(files.status)
    return {
        **scan.model_dump(include={*LISTED, "manufacturer", "field_strength"}),
        "status": outcome["status"],
        "reason": outcome["reason"],
        "image": None if outcome["status"] == "failed" else str(files.image),
        "scan": scan.id,
        "seen": f"v{outcome['voxels'][:8]}-{outcome['picture']}" if "voxels" in outcome else None,
        **{name: outcome.get(name) for name in ("checksum", "aligned_to", *PRIVATE)},
        **outcome["measures"],
    }
