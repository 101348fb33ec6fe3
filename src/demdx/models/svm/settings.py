"""The settings of `svm`."""

from pydantic import Field, field_validator

from demdx.models.settings import MethodSettings
from demdx.tables.task import DIAGNOSIS


class SvmSettings(MethodSettings):
    causes: list[str] = ["AD", "FTD", "LBD"]
    fewest: int = Field(5, ge=2)  # Scanned training people that a diagnosis needs.

    @field_validator("causes")
    @classmethod
    def _known(cls, causes: list[str]) -> list[str]:
        if not set(causes) <= set(DIAGNOSIS.causes):
            raise ValueError(f"Choose from {', '.join(DIAGNOSIS.causes)}.")
        return causes
