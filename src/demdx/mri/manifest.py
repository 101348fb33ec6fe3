"""The lists of scans that the workflow plans its jobs from. Loading one imports nothing heavy."""

import datetime as dt
from pathlib import Path
from typing import Literal

from pydantic import BaseModel, TypeAdapter

from demdx.mri.formats import image_files


class Origin(BaseModel, frozen=True):
    """How to get at a scan that is more than a file with an orientation of its own."""

    path: Path  # A file, a folder or an archive.
    inside: str | None = None  # In an archive: the file, or the folder of the DICOM series.
    digest: str = ""  # Of those members, so that the rest of the archive may change.
    series: str = ""
    members: tuple[str, ...] = ()  # The series' files, if it shares its folder with others.
    axes: str = ""  # Where the axes point, such as ASL, for a header that does not say.


Source = Path | Origin


class Scan(BaseModel, frozen=True):
    id: str
    cohort: str
    participant_id: str
    sequence: str
    source: str  # As it is listed.
    path: Path
    origin: Origin | None = None
    date: dt.date | None = None
    day: float | None = None
    session: str | None = None
    manufacturer: str | None = None
    field_strength: float | None = None
    t1: str | None = None  # The id of the T1 that it is aligned to.

    @property
    def scanner(self) -> str | None:
        """The make and field strength, as far as they are known."""
        strength = self.field_strength and f"{self.field_strength:.2g} T"
        return " ".join(str(part) for part in (self.manufacturer, strength) if part) or None

    @property
    def reads(self) -> list[Path]:
        """The files and folders whose content is the scan's."""
        if self.origin and self.origin.inside is not None:
            return []
        if self.origin and self.origin.members:
            return [self.path / name for name in self.origin.members]
        names = image_files(self.path.name)
        return [self.path] if len(names) == 1 else [self.path.with_name(name) for name in names]


class LeftOut(BaseModel, frozen=True):
    """An image that was found and gets no job."""

    cohort: str
    participant_id: str | None
    sequence: str | None
    source: str
    status: Literal["rejected", "failed"]
    reason: str


_SCANS = TypeAdapter(list[Scan])
_LEFT_OUT = TypeAdapter(list[LeftOut])


def read_scans(path: Path) -> list[Scan]:
    return _SCANS.validate_json(path.read_bytes())


def write_scans(scans: list[Scan], path: Path) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(_SCANS.dump_json(scans, indent=1, exclude_defaults=True))


def read_left_out(path: Path) -> list[LeftOut]:
    return _LEFT_OUT.validate_json(path.read_bytes())


def write_left_out(images: list[LeftOut], path: Path) -> None:
    path.write_bytes(_LEFT_OUT.dump_json(images, indent=1))
