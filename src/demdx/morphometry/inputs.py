"""Measurements of scans, as inputs to the models. Loading this imports nothing heavy."""

from typing import TYPE_CHECKING

from demdx.tables.dictionary import Variable

if TYPE_CHECKING:
    import pandas as pd


def variables() -> list[Variable]:
    return []


def measurements_of(scans: dict[str, int]) -> "pd.DataFrame":
    """Return `variables` for each person's row, given the row that each scan belongs to."""
    raise NotImplementedError
