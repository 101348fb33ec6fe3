"""The steps that write the simulated study's tables and heads."""

import logging

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.csv

from demdx import layout
from demdx.simulate.cohort import EXTERNAL, MEMORY_CLINICS, simulate_cohort
from demdx.storage import write_table

log = logging.getLogger(__name__)


def simulate_tables(people: int, external: int, seed: int) -> None:
    """Write two cohorts' exports, and the truth about everyone's first visit."""
    layout.SIMULATED_NACC.parent.mkdir(parents=True, exist_ok=True)
    truths = []
    for design, size, path in (
        (MEMORY_CLINICS, people, layout.SIMULATED_NACC),
        (EXTERNAL, external, layout.SIMULATED_EXTERNAL),
    ):
        export, truth = simulate_cohort(design, size, seed)
        pyarrow.csv.write_csv(pa.Table.from_pandas(export), path)
        truths.append(truth)
    write_table(pd.concat(truths), layout.SIMULATED_TRUTH)


def simulate_heads(heads: int, seed: int) -> None:
    """Give the first people a raw T1 head with their atrophy, soon after their first visit."""
    from demdx.simulate.heads import write_head  # Brings PyTorch, which the tables do not need.

    dates = ["VISITYR", "VISITMO", "VISITDAY"]
    visits = pd.read_csv(layout.SIMULATED_NACC, usecols=["NACCID", *dates], index_col="NACCID")
    visits = visits[~visits.index.duplicated()].head(heads)
    truth = pd.read_parquet(layout.SIMULATED_TRUTH).set_index("participant_id")
    atrophy = truth.filter(like="atrophy_").rename(columns=lambda c: c.removeprefix("atrophy_"))
    random = np.random.default_rng(seed)
    layout.SIMULATED_HEADS.mkdir(parents=True, exist_ok=True)
    rows = []
    for number, (person, year, month, day) in enumerate(visits[dates].itertuples(), 1):
        path = layout.SIMULATED_HEADS / f"{person}_T1w.nii.gz"
        write_head(path, int(random.integers(2**31)), dict(atrophy.loc[person]))
        date = pd.Timestamp(year, month, day) + pd.Timedelta(days=int(random.integers(60)))
        rows.append((person, path.relative_to(layout.SIMULATED_SCANS.parent), "T1w", date.date()))
        if number % 10 == 0:
            log.info("%d of %d heads", number, len(visits))
    table = pd.DataFrame(rows, columns=["participant_id", "path", "sequence", "date"])
    table.to_csv(layout.SIMULATED_SCANS, sep="\t", index=False)
