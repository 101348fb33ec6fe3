"""What the workflow may ask of any method's settings."""

from pathlib import Path

from demdx.validation import Strict


class MethodSettings(Strict):
    def files(self) -> list[Path]:
        """The user's files that a fit reads."""
        return []

    def learns_from(self) -> list[str]:
        """Harmonized columns that a fit needs in `People.record`, inputs or not."""
        return []
