"""The images among some files, from their headers alone. Each is read once, until it changes."""

import gzip
import hashlib
import json
import posixpath
import re
import zlib
from collections import defaultdict
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import IO, Any

from pydantic import TypeAdapter, ValidationError

from demdx.fingerprints import code_hash
from demdx.mri.archives import Member, open_archive
from demdx.mri.dicom import read_slice
from demdx.mri.finding.listing import BROKEN, NOT_RAW, Stamps
from demdx.mri.formats import (
    ARCHIVE,
    HEADER_BYTES,
    NOT_AN_IMAGE,
    VOLUME,
    claimed_shape,
    image_files,
)
from demdx.mri.status import UnusableScanError

CACHE = Path(".snakemake/demdx/headers")  # Outside the results, since it holds hospital numbers.
BROKEN_LINK = "The file cannot be opened: it is a broken link, or may not be read."
LINK_IN_ARCHIVE = "It is a link in an archive. Unpack the archive first."
OTHER_FORMAT = "This format is not read. Unpack it, or convert it to NIfTI."
MAX_SIDECAR_BYTES = 1 << 20

_NO_DICOM = re.compile(r"\.(json|[ct]sv|txt|xml|md|bval|bvec|gif|png|jpe?g|pdf|xlsx?)$", re.I)
_OTHER_FORMAT = re.compile(
    r"\.(nrrd|nhdr|par|mnc(\.gz)?|mh[ad]|brik(\.gz)?|(nii|img|tar)\.zst|(nii|img)\.(bz2|xz)|7z|rar)$",
    re.IGNORECASE,
)
_DICOM = re.compile(r"\.(dcm|ima)$", re.IGNORECASE)


@dataclass
class Image:
    """A volume's file, or a DICOM series in a folder. `path` may lead through an archive."""

    path: str
    shape: tuple[int, ...] = ()
    fault: str | None = None
    header: dict[str, Any] = field(default_factory=dict)
    series: str = ""
    instances: dict[str, str] = field(default_factory=dict)  # A series' files, by a short key.
    archive: str | None = None
    digest: str = ""


_UNITS = TypeAdapter(dict[str, list[Image]])


class Headers:
    """Reads a cohort's headers, or recalls them by the size and dates of their files."""

    def __init__(self, cohort: str) -> None:
        self._file = CACHE / f"{cohort}.json"
        self._known: dict[str, list[Image]] = {}
        self._used: dict[str, list[Image]] = {}
        with suppress(FileNotFoundError, ValidationError):
            self._known = _UNITS.validate_json(self._file.read_bytes())

    def images(self, stamps: Stamps) -> list[Image]:
        units = defaultdict(list)
        for path in stamps:
            if VOLUME.search(path) or ARCHIVE.search(path):
                units[image_files(path)[-1]].append(path)
            elif not _NO_DICOM.search(path):
                alone = stamps[path] == BROKEN and not _DICOM.search(path)  # Perhaps a folder.
                units[path if alone else posixpath.dirname(path)].append(path)
        found = []
        for unit, paths in units.items():
            state = [code_hash(__name__), *((path, stamps[path]) for path in paths)]
            key = hashlib.sha256(ascii(state).encode()).hexdigest()[:24]
            known = self._known.get(key)
            self._used[key] = _read_unit(unit, paths, stamps) if known is None else known
            found += self._used[key]
        return _join_folders(found)

    def save(self) -> None:
        if self._used.keys() != self._known.keys():
            self._file.parent.mkdir(parents=True, exist_ok=True)
            self._file.write_bytes(_UNITS.dump_json(self._used, exclude_defaults=True))


def read_sidecar(stream: IO[bytes]) -> dict[str, Any]:
    """A sidecar that cannot be read is no evidence, and no reason to lose its scan."""
    with suppress(ValueError, RecursionError):
        if isinstance(content := json.loads(stream.read(MAX_SIDECAR_BYTES)), dict):
            return content
    return {}


def _read_unit(unit: str, paths: list[str], stamps: Stamps) -> list[Image]:
    shown = unit.encode(errors="replace").decode()
    if shown != unit:
        return [Image(shown, fault="The file's name is not valid UTF-8. Rename it.")]
    present = [path for path in paths if stamps[path] != BROKEN]
    if not present:
        return [Image(unit, fault=BROKEN_LINK)]
    try:
        if ARCHIVE.search(unit) and unit in paths:
            with open_archive(Path(unit)) as members:
                inner = _read_members(members, hashed=True)
            inner = _raw(inner) or [Image("", fault="The archive holds no image that can be read.")]
            return [
                replace(one, path=f"{unit}/{one.path}".rstrip("/"), archive=unit) for one in inner
            ]
        return _read_members(Member.on_disk(path) for path in present)
    except UnusableScanError as error:
        return [Image(unit, fault=str(error))]
    except PermissionError:
        return [Image(unit, fault=BROKEN_LINK)]


def _raw(images: list[Image]) -> list[Image]:
    """Skip in an archive what is skipped beside a BIDS dataset's subjects on disk."""
    datasets = {match[1] for one in images if (match := re.match(r"(|.*?/)sub-", one.path))}
    skipped = tuple(f"{dataset}{name}/" for dataset in datasets for name in NOT_RAW)
    return [image for image in images if not f"{image.path}/".startswith(skipped)]


def _read_members(members: Iterable[Member], hashed: bool = False) -> list[Image]:
    images: dict[tuple[str, str], Image] = {}
    sidecars, damaged, links = {}, set(), set()
    for member in members:
        with member.open() as stream:
            if member.name.endswith(".json"):
                sidecars[member.name.removesuffix(".json")] = read_sidecar(stream)
            elif image := _add_file(images, member.name, stream):
                if member.is_link:
                    links.add(image.path)
                elif hashed:
                    image.digest = _with_content(image.digest, member, stream)
            elif _DICOM.search(member.name):
                damaged.add(posixpath.dirname(member.name))
    for image in images.values():
        image.header = image.header or sidecars.get(VOLUME.sub("", image.path), {})
        if image.path in links:
            image.fault = LINK_IN_ARCHIVE
    damaged -= {image.path for image in images.values()}
    fault = "The folder's DICOM files are damaged, or hold no image."
    return [*images.values(), *(Image(folder, fault=fault) for folder in sorted(damaged))]


def _add_file(images: dict[tuple[str, str], Image], name: str, stream: IO[bytes]) -> Image | None:
    """Return the image that the file is part of."""
    if ARCHIVE.search(name):
        images[name, ""] = Image(
            name, fault="It is an archive in an archive. Unpack the outer one."
        )
        return None
    if _OTHER_FORMAT.search(name):
        images[name, ""] = Image(name, fault=OTHER_FORMAT)
        return None
    if VOLUME.search(name):
        files = image_files(name)
        image = images.setdefault((files[-1], ""), Image(files[-1], fault=NOT_AN_IMAGE))
        if name == files[0] and (shape := claimed_shape(name, _start(name, stream))):
            image.shape, image.fault = shape, None
        return image
    if _NO_DICOM.search(name) or not (one := read_slice(stream)):
        return None
    folder = posixpath.dirname(name)
    new = Image(folder, (*one.shape[:2], 0), header=one.header, series=one.series)
    image = images.setdefault((folder, one.series), new)
    key = hashlib.sha256(one.instance.encode()).hexdigest()[:12]
    if key not in image.instances:
        image.instances[key] = posixpath.basename(name)
        image.shape = (*image.shape[:2], image.shape[2] + one.shape[2])
    return image


def _start(name: str, stream: IO[bytes]) -> bytes:
    try:
        opened = gzip.GzipFile(fileobj=stream) if name.lower().endswith("z") else stream
        return opened.read(HEADER_BYTES)
    except (gzip.BadGzipFile, EOFError, zlib.error):
        return b""


def _with_content(digest: str, member: Member, stream: IO[bytes]) -> str:
    """Add a member to a digest that does not depend on their order."""
    crc = member.crc
    if crc is None:
        crc = stream.seek(0)
        while block := stream.read(1 << 20):
            crc = zlib.crc32(block, crc)
    return f"{int(digest or '0', 16) + (member.size << 32) + crc:x}"


def _join_folders(images: list[Image]) -> list[Image]:
    """Join the parts of a series that lies in several folders. Copies of it stay apart."""
    groups = defaultdict(list)
    for image in images:
        key = (image.archive, image.series, str(image.header.get("PatientID")))
        groups[key if image.series else (image.archive, "", image.path)].append(image)
    joined = []
    for parts in groups.values():
        keys = [key for part in parts for key in part.instances]
        if len(parts) == 1 or len(set(keys)) < len(keys) or not keys:
            joined += parts
            continue
        folder = posixpath.commonpath([part.path for part in parts])
        instances = {
            key: posixpath.relpath(f"{part.path}/{name}", folder)
            for part in parts
            for key, name in part.instances.items()
        }
        shape = (*parts[0].shape[:2], sum(part.shape[2] for part in parts))
        digest = "".join(part.digest for part in parts)
        joined.append(
            replace(parts[0], path=folder, shape=shape, instances=instances, digest=digest)
        )
    return joined
