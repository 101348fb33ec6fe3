"""Gathering every scan's measurements into two tables, and the list of scans that have them."""

import logging

import pandas as pd

from demdx import layout
from demdx.json_files import read_json
from demdx.morphometry.inputs import OF_FLAIR, OF_T1, grey_of, variables, volume_of
from demdx.mri.files import MEASURED_SEQUENCES, ScanFiles
from demdx.mri.manifest import read_scans, write_scans
from demdx.mri.outcomes import failures, outcome_table
from demdx.storage import write_table

log = logging.getLogger(__name__)


def gather_measurements() -> None:
    scans = [scan for scan in read_scans(layout.GOOD_SCANS) if scan.sequence in MEASURED_SEQUENCES]
    statuses = {scan.id: ScanFiles(scan.id).measured for scan in scans}
    failures({scan: [path] for scan, path in statuses.items()}, "could not be measured")
    outcomes = [read_json(path) for path in statuses.values()]
    names = [variable.name for variable in variables()]
    checksums = [read_json(ScanFiles(scan).status)["checksum"] for scan in statuses]
    quality = pd.DataFrame([one["measures"] for one in outcomes], dtype=float)
    parts = [
        outcome_table(scans, outcomes),
        pd.Series(checksums, name="checksum", dtype="str"),
        quality.drop(columns=names, errors="ignore"),
        pd.DataFrame([one.get("values", {}) for one in outcomes], columns=names, dtype=float),
    ]
    table = pd.concat(parts, axis=1)
    write_table(table, layout.MEASUREMENTS)
    write_table(_by_region(table), layout.REGIONS)
    ok = [scan for scan, one in zip(scans, outcomes, strict=True) if one["status"] == "ok"]
    write_scans(ok, layout.MEASURED_SCANS)
    log.info("%d of %d scans are measured; see %s", len(ok), len(scans), layout.MEASUREMENTS)


def _by_region(table: pd.DataFrame) -> pd.DataFrame:
    """Give a row to each scan and each region of which it has the volume."""
    regions = [*OF_T1, *OF_FLAIR]
    rows = table.loc[table.index.repeat(len(regions)), ["cohort", "participant_id", "scan"]]
    rows["region"] = pd.array(regions * len(table), "str")
    for column, name_of in (("volume_ml", volume_of), ("mean_grey_matter", grey_of)):
        rows[column] = table.reindex(columns=list(map(name_of, regions))).to_numpy(float).ravel()
    return rows.dropna(subset="volume_ml")
