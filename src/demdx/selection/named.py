"""Looking up the people whom a user's list names."""

import re
from collections.abc import Sequence
from functools import cached_property

import pandas as pd

from demdx.selection.cohorts import PERSON
from demdx.sheets.names import identifier
from demdx.sheets.numbers import is_gap
from demdx.sheets.sheet import Sheet
from demdx.tables.exclusions import left_out

Person = tuple[str, str]  # Cohort and identifier.


def loosely(text: str) -> str:
    """An identifier without what a spreadsheet may change: letter case and leading zeros."""
    return re.sub(r"^0+(?=.)", "", text.casefold())


class Roster:
    """Everyone in the cohorts' tables, and a record of who was looked for in vain."""

    def __init__(self, visits: pd.DataFrame) -> None:
        self.visits = visits[PERSON]
        self.strangers: list[tuple[str, str, int]] = []

    @cached_property
    def _spellings(self) -> dict[Person, set[str]]:
        spellings: dict[Person, set[str]] = {}
        for cohort, person in zip(*(self.visits[key].tolist() for key in PERSON), strict=True):
            spellings.setdefault((cohort, loosely(person)), set()).add(person)
        return spellings

    def find(self, sheet: Sheet, row: int, column: str, cohorts: Sequence[str]) -> list[Person]:
        """Return the one person whom a cell names, or nobody. A near miss is an error."""
        cells = sheet[column]
        if is_gap(text := identifier(cells.text(row))):
            return []
        near = [(c, name) for c in cohorts for name in self._spellings.get((c, loosely(text)), ())]
        found = [person for person in near if person[1] == text]
        if len(found) > 1:
            raise sheet.fault(
                cells, int(cells.rows[row]), "is in two cohorts. Add a `cohort` column."
            )
        if near and not found:
            problem = f"is written {near[0][1]} in {near[0][0]}. Write it as the cohort does."
            raise sheet.fault(cells, int(cells.rows[row]), problem)
        if not found:
            self.strangers.append((text, sheet.path.name, int(sheet.lines[row])))
        return found

    def exclusions(self) -> pd.DataFrame:
        listed = pd.DataFrame(self.strangers, columns=["value", "file", "line"])
        return left_out("row", "names someone who is in no cohort's tables", **listed)
