"""Equivalent UDS 2 scores for the tests that replaced them in UDS 3.

The figures are those attributed to Monsell et al. 2016 (Alzheimer Dis Assoc Disord 30:134-139),
from third parties' transcriptions. They are many-to-one, and cannot be inverted.
"""

import numpy as np
import pandas as pd

from demdx.tables.dictionary import Variable, definitions

# Target: its source, and the target's score for a source of 0, 1, 2 and so on. A dash is none.
CROSSWALKS = {
    "NACCMMSE": (
        "NACCMOCA",
        "6 9 10 11 12 12 13 14 15 15 16 17 18 19 20 21"
        " 22 23 24 25 26 27 28 28 29 29 29 30 30 30 30",
    ),
    "MEMUNITS": ("CRAFTDRE", "0 1 3 3 4 5 5 6 7 8 8 9 10 11 12 13 14 15 16 18 19 20 21 22 23 24"),
    "BOSTON": (
        "MINTTOTS",
        "1 2 3 4 5 6 6 7 7 8 8 9 9 10 11 11 12 13 14 15 16 17 18 20 21 22 24 25 26 27 28 29 30",
    ),
    "DIGIF": ("DIGFORCT", "0 1 2 3 5 6 7 8 9 9 10 11 11 12 12"),
    "DIGIFLEN": ("DIGFORSL", "- - - 4 5 5 6 7 8 8"),
    "DIGIB": ("DIGBACCT", "0 1 2 3 4 5 6 7 8 9 10 11 12 12 12"),
    "DIGIBLEN": ("DIGBACLS", "0 - 2 3 4 5 6 7 7"),
    "LOGIMEM": ("CRAFTURS", "0 0 1 2 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16 17 18 19 20 21 22 23"),
}


def cross_walk(visits: dict[str, "pd.Series[float]"]) -> dict[Variable, "pd.Series[float]"]:
    """Return each UDS 2 score with its gaps filled, and a column that marks the filled ones."""
    columns = {}
    for target, (source, scores) in CROSSWALKS.items():
        if source not in visits:
            continue
        table = {n: float(score) for n, score in enumerate(scores.split()) if score != "-"}
        measured = visits.get(target, visits[source] * np.nan)
        filled = measured.fillna(visits[source].map(table))
        if filled.count() > measured.count():
            definition = definitions()[target]
            columns[definition.variable] = filled
            columns[definition.derived_flag] = (
                measured.isna().astype("float32").where(filled.notna())
            )
    return columns
