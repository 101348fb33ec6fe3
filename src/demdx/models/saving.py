"""`model.json`: all of a saved model but its arrays."""

from pathlib import Path
from typing import Self

from pydantic import BaseModel

FILE = "model.json"


class Saved(BaseModel, frozen=True):
    def save(self, folder: Path) -> None:
        (folder / FILE).write_text(self.model_dump_json(indent=1), "utf-8")

    @classmethod
    def load(cls, folder: Path) -> Self:
        return cls.model_validate_json((folder / FILE).read_bytes())
