"""How the scans fared, as counts for the report."""

import pandas as pd

from demdx import layout
from demdx.reports.privacy import show_counts
from demdx.reports.results import Table

STATUSES = ["ok", "rejected", "failed"]


def count_scans(minimum: int) -> Table:
    qc = pd.read_parquet(layout.QC)
    rows = [
        [*map(str, keys), *show_counts([(some == one).sum() for one in STATUSES], minimum)]
        for keys, some in qc.groupby(["cohort", "sequence"])["status"]
    ]
    return Table(["Cohort", "Sequence", *STATUSES], rows, headings=2)
