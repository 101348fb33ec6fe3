"""From a member of an archive or a DICOM series to an image file, for as long as it is read."""

import shutil
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from demdx.mri.archives import MAX_SCAN_BYTES, Member, open_archive
from demdx.mri.dicom import Slice, convert, read_slice
from demdx.mri.formats import VOLUME, image_files
from demdx.mri.manifest import Origin
from demdx.mri.status import UnusableScanError

GONE = "The scan's files are no longer where they were found."


@contextmanager
def unpacked(origin: Origin) -> Iterator[Path]:
    with tempfile.TemporaryDirectory() as temporary, _members(origin) as members:
        scratch = Path(temporary)
        if origin.series:
            slices = _copy_series(members, origin.series, scratch / "dicom")
            yield convert(scratch / "dicom", slices, scratch / "nifti")
        else:
            yield _copy_image(members, str(origin.inside), scratch)


@contextmanager
def _members(origin: Origin) -> Iterator[Iterable[Member]]:
    if origin.inside is None:
        listed = [origin.path / name for name in origin.members] or sorted(origin.path.rglob("*"))
        yield (Member.on_disk(str(file)) for file in listed if file.is_file())
    else:
        folder = f"{origin.inside}/".lstrip("/") if origin.series else ""
        with open_archive(origin.path) as members:
            yield (member for member in members if member.name.startswith(folder))


def _copy_series(members: Iterable[Member], series: str, folder: Path) -> list[Slice]:
    """Copy the series' files under numbers, each instance once."""
    folder.mkdir()
    slices: dict[str, Slice] = {}
    total = 0
    for member in members:
        with member.open() as stream:
            one = read_slice(stream)
            if not one or one.series != series or one.instance in slices:
                continue
            if (total := total + member.size) > MAX_SCAN_BYTES:
                raise UnusableScanError(f"The series is over {MAX_SCAN_BYTES / 1e6:,.0f} MB.")
            slices[one.instance] = one
            stream.seek(0)
            with (folder / f"{len(slices)}.dcm").open("wb") as copy:
                shutil.copyfileobj(stream, copy)
    if not slices:
        raise UnusableScanError(GONE)
    return list(slices.values())


def _copy_image(members: Iterable[Member], name: str, folder: Path) -> Path:
    copies = {one: folder / f"scan{VOLUME.findall(one)[0].lower()}" for one in image_files(name)}
    for member in members:
        if member.name in copies:
            with member.open() as stream, copies[member.name].open("wb") as copy:
                shutil.copyfileobj(stream, copy)
    return copies[name]
