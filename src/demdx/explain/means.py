"""Means over people, with their intervals."""

import pandas as pd

from demdx.arrays import Floats
from demdx.evaluation.bootstrap import interval, resample


def column_means(table: pd.DataFrame, seed: int) -> pd.DataFrame:
    """Return `value`, `low`, `high` and `people` for each column of a table of people."""
    values = table.to_numpy(float).T

    def means(weights: Floats) -> dict[str, Floats]:
        return dict(zip(table.columns, values @ weights / len(table), strict=True))

    (drawn,) = resample([means], len(table), seed)
    rows = [interval(some) for some in drawn.values()]
    return pd.DataFrame(rows, table.columns, ["value", "low", "high"]).assign(people=len(table))
