"""The lists of scans that the workflow plans its jobs from. Loading one imports nothing heavy."""

import datetime as dt
from pathlib import Path

from pydantic import BaseModel, TypeAdapter


class Scan(BaseModel, frozen=True):
    id: str
    cohort: str
    participant_id: str
    sequence: str
    source: str  # As the user listed it.
    path: Path
    date: dt.date | None = None
    day: float | None = None


_SCANS = TypeAdapter(list[Scan])


def read_scans(path: Path) -> list[Scan]:
    return _SCANS.validate_json(path.read_bytes())


def write_scans(scans: list[Scan], path: Path) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(_SCANS.dump_json(scans, indent=1))
