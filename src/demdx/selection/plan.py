"""What an analysis will fit, on which inputs and scans. Loading it imports nothing heavy."""

from collections.abc import Collection
from pathlib import Path

from pydantic import BaseModel

from demdx.tables.dictionary import Variable
from demdx.tables.task import DIAGNOSIS, Task

FINAL = "final"
SINGLE_SPLIT_PARTS = 5  # Three train, one validates and one tests.


class Plan(BaseModel, frozen=True):
    folds: int
    variables: list[Variable]
    scans: dict[str, int]  # Each scan that counts, with its person's row in participants.parquet.
    training_people: int
    measured: dict[str, int] = {}  # As `scans`, for those whose measurements are among the inputs.
    spare: list[Variable] = []  # No inputs, but only by default: see `Method.also_reads`.
    task: Task = DIAGNOSIS
    within_days: int | None = None  # In which a converter converts.
    overlap_ruled_out: bool = True  # Whether it is known that nobody is in two cohorts.

    @classmethod
    def read(cls, path: Path) -> "Plan":
        return cls.model_validate_json(path.read_bytes())

    def spare_among(self, names: Collection[str]) -> list[Variable]:
        """`names` are of variables or groups."""
        return [one for one in self.spare if one.name in names or one.group in names]

    @property
    def fits(self) -> list[str]:
        """Name the fits. The last is the saved model, and scores external cohorts."""
        return ["fold-0"] if self.folds == 1 else [*(f"fold-{n}" for n in range(self.folds)), FINAL]

    def parts(self, fit: str) -> tuple[int | None, int]:
        """Return the fold that a fit tests on, if any, and the one that it validates on."""
        if fit == FINAL:
            return None, 1
        test = int(fit.removeprefix("fold-"))
        return test, (test + 1) % part_count(self.folds)


def part_count(folds: int) -> int:
    return SINGLE_SPLIT_PARTS if folds == 1 else folds
