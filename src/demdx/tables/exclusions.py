"""The record of whoever and whatever is left out."""

from collections.abc import Iterable
from typing import Any, Literal

import pandas as pd

Kind = Literal["person", "row", "value", "scan", "input"]
COLUMNS = {
    "cohort": "str",
    "participant_id": "str",
    "kind": "str",
    "reason": "str",
    "item": "str",
    "value": "str",
    "file": "str",
    "line": "Int64",
}


def left_out(kind: Kind, reason: Any, **details: Any) -> pd.DataFrame:
    """Make rows of the record. At least one of `details` has a value for each row."""
    return pd.DataFrame({"kind": kind, "reason": reason, **details})


def gather(parts: Iterable[pd.DataFrame]) -> pd.DataFrame:
    whole = [part.reindex(columns=list(COLUMNS)).astype(COLUMNS) for part in parts if len(part)]
    empty = pd.DataFrame(columns=list(COLUMNS)).astype(COLUMNS)
    return pd.concat([empty, *whole], ignore_index=True)
