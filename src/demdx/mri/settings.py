"""Which tools and weights process the scans."""

from pathlib import Path
from typing import Literal

from pydantic import Field, field_validator

from demdx import layout
from demdx.validation import Strict


class MriSettings(Strict):
    strip: Literal["deepbet"] = "deepbet"
    # A field called `register` would hide the method of that name that every model class has.
    registration: Literal["builtin"] = Field("builtin", alias="register")
    weights: str = "published"

    @field_validator("weights")
    @classmethod
    def _named_or_present(cls, weights: str) -> str:
        if weights not in ("published", "untrained") and not Path(weights).expanduser().is_file():
            raise ValueError(f"'{weights}' is not `published`, `untrained` or a file that exists.")
        return weights

    @property
    def checkpoint(self) -> Path | None:
        named = {"published": layout.PUBLISHED_WEIGHTS, "untrained": None}
        return named.get(self.weights, Path(self.weights).expanduser())
