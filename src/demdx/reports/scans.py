"""How the scans fared: counts for the report, and a page of pictures that stays under `mri/`."""

import base64
from pathlib import Path

import pandas as pd

from demdx import layout
from demdx.evaluation.files import SCAN_PAGE
from demdx.mri.files import ScanFiles
from demdx.reports.pages import PAGES
from demdx.reports.privacy import show_counts
from demdx.reports.results import Table

PICTURES = 100
STATUSES = ["ok", "rejected", "failed"]


def count_scans(minimum: int) -> Table:
    qc = pd.read_parquet(layout.QC)
    rows = [
        [*map(str, keys), *show_counts([(some == one).sum() for one in STATUSES], minimum)]
        for keys, some in qc.groupby(["cohort", "sequence"])["status"]
    ]
    return Table(["Cohort", "Sequence", *STATUSES], rows, headings=2)


def write_scan_page(simulated: bool) -> Path:
    """Show the scans that most need a look: rejected ones, then the worst fits."""
    qc = pd.read_parquet(layout.QC)
    columns = ["scan", "cohort", "participant_id", "sequence", "status", "reason", "correlation"]
    shown = qc[qc["status"] != "failed"].reindex(columns=columns)
    shown = shown.sort_values(["status", "correlation"], ascending=[False, True]).head(PICTURES)
    pngs = [base64.b64encode(ScanFiles(s).picture.read_bytes()).decode() for s in shown["scan"]]
    page = PAGES.get_template("scans.html").render(
        counts=count_scans(minimum=1),
        pictures=shown.assign(png=pngs),
        limit=PICTURES,
        simulated=simulated,
    )
    SCAN_PAGE.write_text(page, encoding="utf-8")
    return SCAN_PAGE
