"""What came of one job over many scans."""

import logging
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

import pandas as pd

from demdx import layout
from demdx.errors import InputError
from demdx.json_files import read_json
from demdx.mri.files import ScanFiles
from demdx.mri.manifest import Scan, read_scans
from demdx.reruns.receipts import forget
from demdx.storage import write_table

log = logging.getLogger(__name__)

LISTED = ["cohort", "participant_id", "sequence", "source"]


def failures(statuses: Mapping[str, Sequence[Path]], what: str = "failed") -> dict[str, str]:
    """Return the reason of each scan that failed, given the status files of its jobs in order.

    If most did, the set-up is to blame: the run stops, and none of it is held against a scan.
    """
    outcomes = {scan: read_json(paths[-1]) for scan, paths in statuses.items()}
    failed = {scan: one["reason"] for scan, one in outcomes.items() if one["status"] == "failed"}
    for scan, reason in failed.items():
        log.debug("%s: %s", scan, reason)
    if len(failed) <= len(outcomes) / 2:
        return failed
    for status in (path for scan in failed for path in statuses[scan]):
        if status.exists() and read_json(status)["status"] == "failed":
            forget(str(status))
    reason, count = Counter(failed.values()).most_common(1)[0]
    raise InputError(
        f"{len(failed)} of the {len(outcomes)} scans {what}, {count} of them so: {reason} "
        "This step's log lists them all, and the next run tries them again."
    )


def embedded(scans: Iterable[str]) -> set[str]:
    """Keep the scans that have their embedding, and name the others."""
    statuses = {scan: [ScanFiles(scan).embedded] for scan in scans}
    failed = failures(statuses, "could not be embedded")
    for scan, reason in failed.items():
        log.info("%s has no embedding, and is not used. %s", scan, reason)
    return statuses.keys() - failed


def outcome_table(scans: Sequence[Scan], outcomes: Sequence[Mapping[str, object]]) -> pd.DataFrame:
    """Start a table of one job's results: whose each scan is, its `status` and the `reason`."""
    rows = [
        [*(getattr(scan, name) for name in LISTED), scan.id, outcome["status"], outcome["reason"]]
        for scan, outcome in zip(scans, outcomes, strict=True)
    ]
    return pd.DataFrame(rows, columns=[*LISTED, "scan", "status", "reason"], dtype="str")


def gather_embeddings() -> None:
    scans = read_scans(layout.GOOD_SCANS)
    paths = {scan: str(ScanFiles(scan).embedding) for scan in embedded(one.id for one in scans)}
    table = outcome_table(scans, [read_json(ScanFiles(scan.id).embedded) for scan in scans])
    write_table(table.assign(embedding=table["scan"].map(paths).astype("str")), layout.EMBEDDINGS)
    log.info("%d of %d scans are embedded; see %s", len(paths), len(scans), layout.EMBEDDINGS)
