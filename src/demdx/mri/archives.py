"""Reading zip and tar archives that cannot be trusted. No member's name is ever used as a path."""

import io
import lzma
import re
import tarfile
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path, PurePosixPath
from typing import IO, Any, cast

from demdx.mri.status import UnusableScanError

MAX_SCAN_BYTES = 2_000_000_000  # Of one member, and of all the members of one scan.
MAX_EXPANSION = 100  # Times the archive's own size, once that is over `ANY_EXPANSION_BYTES`.
ANY_EXPANSION_BYTES = 500_000_000
MAX_MEMBERS = 2_000_000
MAX_NAME_BYTES = 1_000_000
REWIND_BYTES = 1 << 22

_OUTSIDE = re.compile(r"^[/\\]|^[A-Za-z]:|(^|[/\\])\.\.([/\\]|$)")
_DAMAGE = (zipfile.BadZipFile, tarfile.TarError, EOFError, zlib.error, lzma.LZMAError)


@dataclass(frozen=True)
class Member:
    name: str
    size: int
    open: Callable[[], IO[bytes]]  # A tar's member must be read before the next is taken.
    crc: int | None = None  # A zip lists it.
    is_link: bool = False  # It reads as empty, and is never followed.

    @classmethod
    def on_disk(cls, path: str) -> "Member":
        return cls(path, Path(path).stat().st_size, lambda: Path(path).open("rb"))


@contextmanager
def open_archive(path: Path) -> Iterator[Iterator[Member]]:
    """Give the archive's files. Any fault of it, also on reading, is an `UnusableScanError`."""
    try:
        if path.suffix.lower() == ".zip":
            with zipfile.ZipFile(path) as zipped:
                yield iter(list(_within_limits(_zip_members(zipped), path)))
        else:
            with tarfile.open(path, tarinfo=_BoundedInfo) as tarred:
                yield _within_limits(_tar_members(tarred), path)
    except (*_DAMAGE, NotImplementedError, OSError) as error:
        if getattr(error, "errno", None):  # From the system, not from a decompressor.
            raise
        raise UnusableScanError("The archive is cut off, damaged or of an unknown kind.") from error


class _BoundedInfo(tarfile.TarInfo):
    def _proc_member(self, archive: tarfile.TarFile) -> Any:
        """tarfile reads a long name or extended header into memory, whatever size it claims."""
        if not self.isreg() and self.size > MAX_NAME_BYTES:
            raise tarfile.ReadError("oversized header")
        return super()._proc_member(archive)  # type: ignore[misc]


def _zip_members(archive: zipfile.ZipFile) -> Iterator[Member]:
    for info in archive.infolist():
        name = _inner_name(info.filename)
        if info.flag_bits & 1:
            raise UnusableScanError("The archive needs a password. Unpack it first.")
        if info.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            raise NotImplementedError  # zipfile would expand the other kinds without bound.
        if not info.is_dir():
            yield Member(name, info.file_size, partial(archive.open, info), info.CRC)


def _tar_members(archive: tarfile.TarFile) -> Iterator[Member]:
    for info in archive:
        name = _inner_name(info.name)
        _inner_name(info.linkname)
        if info.isreg():
            yield Member(name, info.size, partial(_tar_content, archive, info))
        elif info.issym() or info.islnk():
            yield Member(name, 0, io.BytesIO, is_link=True)


def _tar_content(archive: tarfile.TarFile, info: tarfile.TarInfo) -> IO[bytes]:
    """Going back in a compressed tar starts it again, so the start of a member is kept at hand."""
    return io.BufferedReader(cast(io.RawIOBase, archive.extractfile(info)), REWIND_BYTES)


def _inner_name(name: str) -> str:
    if _OUTSIDE.search(name):
        raise UnusableScanError("The archive names a path outside itself, and so is refused.")
    return str(PurePosixPath(name.replace("\\", "/")))


def _within_limits(members: Iterator[Member], path: Path) -> Iterator[Member]:
    """Go by the sizes that are declared; neither library reads more than that."""
    limit, total = max(ANY_EXPANSION_BYTES, MAX_EXPANSION * path.stat().st_size), 0
    for count, member in enumerate(members, 1):
        total += member.size
        if member.size > MAX_SCAN_BYTES or total > limit or count > MAX_MEMBERS:
            raise UnusableScanError(
                f"The archive expands past its limit of {limit / 1e6:,.0f} MB, "
                f"{MAX_SCAN_BYTES / 1e6:,.0f} MB a file or {MAX_MEMBERS:,} files."
            )
        if not any(part.startswith((".", "__MACOSX")) for part in member.name.split("/")):
            yield member
