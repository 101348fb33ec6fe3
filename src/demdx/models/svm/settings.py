"""The settings of `svm`."""

from pydantic import Field

from demdx.models.settings import Cause, MethodSettings


class SvmSettings(MethodSettings):
    causes: list[Cause] = ["AD", "FTD", "LBD"]
    fewest: int = Field(5, ge=2)  # Scanned training people that a diagnosis needs.
