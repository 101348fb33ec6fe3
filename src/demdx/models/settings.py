"""What the workflow may ask of any method's settings."""

from pathlib import Path
from typing import Annotated

from pydantic import AfterValidator

from demdx.tables.task import DIAGNOSIS
from demdx.validation import Strict, suggest


def _cause(name: str) -> str:
    if name not in DIAGNOSIS.causes:
        raise ValueError(f"'{name}' is no cause. {suggest(name, DIAGNOSIS.causes)}")
    return name


Cause = Annotated[str, AfterValidator(_cause)]


class MethodSettings(Strict):
    def files(self) -> list[Path]:
        """The user's files that a fit reads."""
        return []

    def learns_from(self) -> list[str]:
        """Harmonized columns that a fit needs in `People.record`, inputs or not."""
        return []
