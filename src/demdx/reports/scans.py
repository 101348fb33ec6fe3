"""How the scans fared, with pictures of those that most need a look."""

import base64
from dataclasses import dataclass

import pandas as pd

from demdx import layout
from demdx.mri.files import ScanFiles

PICTURES = 24


@dataclass(frozen=True)
class ScanSummary:
    counts: pd.DataFrame  # A row for each cohort and sequence, a column for each status.
    pictures: pd.DataFrame  # Indexed by row of qc.parquet, with `png` in base64.
    good: set[str]
    limit: int = PICTURES


def summarize_scans() -> ScanSummary:
    qc = pd.read_parquet(layout.QC)
    counts = qc.groupby(["cohort", "sequence"])["status"].value_counts().unstack(fill_value=0)
    shown = qc[qc["status"] != "failed"].reindex(
        columns=["scan", "sequence", "status", "reason", "correlation"]
    )
    shown = shown.sort_values(["status", "correlation"], ascending=[False, True]).head(PICTURES)
    pngs = [base64.b64encode(ScanFiles(s).picture.read_bytes()).decode() for s in shown["scan"]]
    return ScanSummary(
        counts.reindex(columns=["ok", "rejected", "failed"], fill_value=0),
        shown.assign(png=pngs),
        set(qc.loc[qc["status"] == "ok", "scan"]),
    )
