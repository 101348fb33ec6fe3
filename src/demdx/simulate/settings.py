"""The size of the simulated study."""

from pydantic import Field

from demdx.validation import Strict


class SimulationSettings(Strict):
    seed: int = Field(0, ge=0)
    people: int = Field(3000, ge=20, le=1_000_000)
    external: int = Field(600, ge=1, le=1_000_000)
    heads: int = Field(24, ge=1, le=100_000)
