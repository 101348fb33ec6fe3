"""Gathering every scan's status into `qc.parquet` and the list of good scans."""

import logging
from collections import Counter
from typing import Any

import pandas as pd

from demdx import layout
from demdx.errors import InputError
from demdx.mri.files import ScanFiles
from demdx.mri.manifest import Scan, read_scans, write_scans
from demdx.mri.status import read_json
from demdx.reruns.receipts import forget
from demdx.storage import write_table

log = logging.getLogger(__name__)

TEXT = [
    "cohort",
    "participant_id",
    "sequence",
    "source",
    "status",
    "reason",
    "image",
    "scan",
    "checksum",
]


def gather_qc() -> None:
    scans = read_scans(layout.FOUND_SCANS)
    rows = [_row(scan) for scan in scans]
    _stop_if_most_failed(rows)
    table = pd.DataFrame(rows) if rows else pd.DataFrame(columns=TEXT)
    write_table(table.astype(dict.fromkeys(TEXT, "str")), layout.QC)
    good = [scan for scan, row in zip(scans, rows, strict=True) if row["status"] == "ok"]
    write_scans(good, layout.GOOD_SCANS)
    log.info("%d of %d scans are ok; %s has the reasons", len(good), len(scans), layout.QC)


def _stop_if_most_failed(rows: list[dict[str, Any]]) -> None:
    """So many failures point to the set-up, and so none of them is held against its scan."""
    failed = [row for row in rows if row["status"] == "failed"]
    if len(failed) <= len(rows) / 2:
        return
    for row in failed:
        log.debug("%s: %s", row["source"], row["reason"])
        files = ScanFiles(row["scan"])
        for status in (files.stripped, files.registered, files.status):
            if status.exists() and read_json(status)["status"] == "failed":
                forget(str(status))
    reason, count = Counter(row["reason"] for row in failed).most_common(1)[0]
    raise InputError(
        f"{len(failed)} of the {len(rows)} scans failed, {count} of them so: {reason} "
        "This step's log lists them all, and the next run tries them again."
    )


def _row(scan: Scan) -> dict[str, Any]:
    files = ScanFiles(scan.id)
    outcome = read_json(files.status)
    return {
        **scan.model_dump(include={"cohort", "participant_id", "sequence", "source"}),
        "status": outcome["status"],
        "reason": outcome["reason"],
        "image": None if outcome["status"] == "failed" else str(files.image),
        "scan": scan.id,
        "checksum": outcome.get("checksum"),
        **outcome["measures"],
    }
