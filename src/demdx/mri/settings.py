"""Which tools and weights process the scans."""

from pathlib import Path
from typing import Literal, Self

from pydantic import Field, field_validator, model_validator

from demdx import layout
from demdx.mri.engines import SYNTHSTRIP_IMAGE, Engine, SynthStrip
from demdx.validation import Strict


class MriSettings(Strict):
    strip: Literal["deepbet", "synthstrip"] = "deepbet"
    engine: Engine = "apptainer"
    image: str | None = None
    # A field called `register` would hide the method of that name that every model class has.
    registration: Literal["builtin", "flirt"] = Field("builtin", alias="register")
    weights: str = "published"

    @field_validator("weights")
    @classmethod
    def _named_or_present(cls, weights: str) -> str:
        if weights not in ("published", "untrained") and not Path(weights).expanduser().is_file():
            raise ValueError(f"'{weights}' is not `published`, `untrained` or a file that exists.")
        return weights

    @model_validator(mode="after")
    def _image_present(self) -> Self:
        tool = self.synthstrip()
        if tool and tool.file and not tool.pulled and not tool.file.is_file():
            raise ValueError(
                f"The image '{self.image}' is not a file that exists, nor like {SYNTHSTRIP_IMAGE}."
            )
        return self

    @property
    def checkpoint(self) -> Path | None:
        named = {"published": layout.PUBLISHED_WEIGHTS, "untrained": None}
        return named.get(self.weights, Path(self.weights).expanduser())

    def synthstrip(self, gpu: bool = False) -> SynthStrip | None:
        image = self.image or SYNTHSTRIP_IMAGE + ("-gpu" if gpu else "")
        return SynthStrip(self.engine, image, gpu) if self.strip == "synthstrip" else None
