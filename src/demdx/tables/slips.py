"""Impossible values. A few are slips, and are listed; more point to a wrong unit or code."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from demdx.errors import InputError
from demdx.sheets.files import TableFile
from demdx.tables.exclusions import left_out

SLIPS, SLIP_SHARE = 2, 0.1


@dataclass
class Slips:
    """The record of the values dropped from the rows of one file."""

    path: TableFile
    ids: NDArray[Any]
    lines: NDArray[Any]
    exclusions: list[pd.DataFrame] = field(default_factory=list)

    def drop(
        self,
        item: str,
        text: Callable[[int], str],
        wrong: NDArray[np.bool_],
        filled: NDArray[np.bool_],
        allowed: str,
        *,
        diagnosis: bool = False,
    ) -> None:
        """List the `wrong` rows of a column, or stop. A diagnosis is allowed no slip."""
        rows, total = np.flatnonzero(wrong).tolist(), int(filled.sum())
        if not rows:
            return
        first = f"{self.path}, line {self.lines[rows[0]]}, column {item}: '{text(rows[0])[:60]}'"
        remedy = "A mapping can translate codes with `values`, or blank them with `missing`."
        if len(rows) > max(SLIPS, SLIP_SHARE * total):
            if allowed == "numbers":
                remedy += " Text needs `kind: category`, or `ranks`."
            raise InputError(
                f"{first} is impossible, as are {len(rows) - 1} more of its {total} values "
                f"(allowed: {allowed}). Check the unit and the codes. {remedy}"
            )
        if diagnosis:
            raise InputError(f"{first} is not a known diagnosis code ({allowed}). {remedy}")
        self.exclusions.append(
            left_out(
                "value",
                f"impossible value (allowed: {allowed})",
                participant_id=self.ids[rows],
                item=item,
                value=[text(row) for row in rows],
                file=self.path.name,
                line=self.lines[rows],
            )
        )
