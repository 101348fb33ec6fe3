"""The settings of `bayesnet`."""

from pathlib import Path

from pydantic import Field, field_validator

from demdx.errors import InputError
from demdx.models.bayesnet.network import Prior, read_network, variables_of
from demdx.models.settings import MethodSettings
from demdx.validation import Existing


class BayesnetSettings(MethodSettings):
    network: Existing | None = None  # In place of the built-in file.
    prior: Prior = "study"
    smoothing: float = Field(2, gt=0, le=1e9)  # Imaginary people in each row of a table.
    fewest_people: int = Field(11, ge=1)  # That a saved number may be learnt from.

    @field_validator("network")
    @classmethod
    def _sound(cls, path: Path | None) -> Path | None:
        try:
            if path:
                read_network(path)
        except InputError as error:
            raise ValueError(str(error)) from None
        return path

    def files(self) -> list[Path]:
        return [self.network] if self.network else []

    def learns_from(self) -> list[str]:
        names = variables_of(read_network(self.network).nodes)
        return [name for name in names if not name.startswith("label_")]
