"""The settings of `dsi`, and the kinds of measure that the paper treats differently."""

from typing import Literal

from pydantic import field_validator

from demdx.models.settings import MethodSettings
from demdx.tables.task import DIAGNOSIS
from demdx.validation import suggest

Kind = Literal["tests", "csf", "ratings", "structure", "lesions", "other"]


class DsiSettings(MethodSettings):
    causes: list[str] = ["AD", "VD", "FTD", "LBD"]  # Those that get an index of their own.
    without: list[Literal["MCI", "OTHER"]] = []  # Indices that the paper lacks, to leave out.
    kinds: dict[str, Kind] = {}  # For variables or groups, where their names do not tell.

    @field_validator("causes")
    @classmethod
    def _are_causes(cls, names: list[str]) -> list[str]:
        for name in names:
            if name not in DIAGNOSIS.causes:
                raise ValueError(f"'{name}' is no cause. {suggest(name, DIAGNOSIS.causes)}")
        return names
