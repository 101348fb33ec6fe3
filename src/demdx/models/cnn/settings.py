"""The settings of `cnn`, which `fusion` uses too. The defaults are those of Qiu et al."""

from pydantic import Field

from demdx.models.settings import MethodSettings


class CnnSettings(MethodSettings):
    epochs: int = Field(101, ge=1, le=100_000)
    batch_size: int = Field(32, ge=1)
    learning_rate: float = Field(0.001, gt=0, le=1)
    downsample: int = Field(1, ge=1, le=8)  # Voxels along each axis that are averaged into one.
