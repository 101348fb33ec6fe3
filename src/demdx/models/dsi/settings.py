"""The settings of `dsi`, and the kinds of measure that the paper treats differently."""

from typing import Literal

from demdx.models.settings import Cause, MethodSettings

Kind = Literal["tests", "csf", "ratings", "structure", "lesions", "other"]


class DsiSettings(MethodSettings):
    causes: list[Cause] = ["AD", "VD", "FTD", "LBD"]  # Those that get an index of their own.
    without: list[Literal["MCI", "OTHER"]] = []  # Indices that the paper lacks, to leave out.
    kinds: dict[str, Kind] = {}  # For variables or groups, where their names do not tell.
