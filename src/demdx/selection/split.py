"""Stratified folds, by person."""

import hashlib

import numpy as np
import pandas as pd

from demdx.tables.labels import CAUSE_COLUMNS, STAGE_COLUMNS


def deal_folds(people: pd.DataFrame, parts: int, seed: int) -> "pd.Series[int]":
    """Sort people into strata, shuffle each, and deal them out like cards.

    Strata nest: cohort, stage, having a scan, then causes from the rarest. Every stratum is spread
    evenly to within one person, and the order of the rows plays no part.
    """
    causes = people[CAUSE_COLUMNS].sum().sort_values(kind="stable").index
    strata = people[["cohort", *STAGE_COLUMNS, "scanned", *causes]]
    lots = [
        hashlib.sha256(f"{seed}\n{cohort}\n{person}".encode()).hexdigest()
        for cohort, person in zip(people["cohort"], people["participant_id"], strict=True)
    ]
    order = strata.assign(lot=lots).sort_values([*strata.columns, "lot"]).index
    return pd.Series(np.arange(len(order)) % parts, order).reindex(people.index)
