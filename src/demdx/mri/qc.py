"""Gathering every scan's status into `qc.parquet` and the list of good scans."""

import json
import logging
from typing import Any

import pandas as pd

from demdx import layout
from demdx.mri.files import ScanFiles
from demdx.mri.manifest import Scan, read_scans, write_scans
from demdx.storage import write_table

log = logging.getLogger(__name__)

TEXT = ["cohort", "participant_id", "sequence", "source", "status", "reason", "image", "scan"]


def gather_qc() -> None:
    scans = read_scans(layout.FOUND_SCANS)
    rows = [_row(scan) for scan in scans]
    table = pd.DataFrame(rows) if rows else pd.DataFrame(columns=TEXT)
    write_table(table.astype(dict.fromkeys(TEXT, "str")), layout.QC)
    good = [scan for scan, row in zip(scans, rows, strict=True) if row["status"] == "ok"]
    write_scans(good, layout.GOOD_SCANS)
    log.info("%d of %d scans are ok; %s has the reasons", len(good), len(scans), layout.QC)


def _row(scan: Scan) -> dict[str, Any]:
    files = ScanFiles(scan.id)
    outcome = json.loads(files.status.read_bytes())
    return {
        **scan.model_dump(include={"cohort", "participant_id", "sequence", "source"}),
        "status": outcome["status"],
        "reason": outcome["reason"],
        "image": None if outcome["status"] == "failed" else str(files.image),
        "scan": scan.id,
        **outcome["measures"],
    }
