"""What a file's name and first bytes tell of a scan. Loading this imports nothing heavy."""

import math
import re
import struct
from collections.abc import Sequence

MAX_VOXELS = 512**3
MIN_SLICES = 12
HEADER_BYTES = 80  # As far as the dimensions, in every format.
NOT_AN_IMAGE = "The file is empty, damaged or not a NIfTI, MGZ or Analyze image."

VOLUME = re.compile(r"\.(?:(?:nii|img|hdr|mgh)(?:\.gz)?|mgz)$", re.IGNORECASE)
ARCHIVE = re.compile(r"\.(?:zip|tgz|tar(?:\.(?:gz|bz2|xz))?)$", re.IGNORECASE)
_PAIR = re.compile(r"\.(img|hdr)(\.gz)?$", re.IGNORECASE)


def image_files(name: str) -> list[str]:
    """Name the files of an image, with the header's first: itself, or both of a pair."""
    if not (pair := _PAIR.search(name, len(name) - len(".img.gz"))):
        return [name]
    endings = ("HDR", "IMG") if pair[1].isupper() else ("hdr", "img")
    return [name[: pair.start(1)] + ending + name[pair.end(1) :] for ending in endings]


def claimed_shape(name: str, start: bytes) -> tuple[int, ...] | None:
    """Read the dimensions from the first bytes of a NIfTI, Analyze or MGH header."""
    if len(start) < HEADER_BYTES:
        return None
    if name.lower().endswith((".mgz", ".mgh", ".mgh.gz")):
        version, *shape = struct.unpack_from(">5i", start)
        return tuple(shape) if version == 1 else None
    for order in "<>":
        layout = {348: ("8h", 40), 540: ("8q", 16)}.get(struct.unpack_from(f"{order}i", start)[0])
        if layout:
            axes, *shape = struct.unpack_from(order + layout[0], start, layout[1])
            return tuple(shape[:axes]) if 0 < axes < 8 else None
    return None


def shape_fault(shape: Sequence[int]) -> str | None:
    size = "x".join(map(str, shape))
    if len(shape) < 3 or min(shape[:3]) == 1:
        return f"The image is a single slice ({size}): too few slices for a whole brain."
    if min(shape[:3]) < MIN_SLICES:
        return f"The image has too few slices for a whole brain ({size})."
    if math.prod(shape[3:]) != 1:
        return f"The image is a series of volumes ({size}), not one volume."
    if math.prod(shape) > MAX_VOXELS:
        return f"The header claims {size} voxels; the limit is {MAX_VOXELS:,}."
    return None


def checked_axes(text: str) -> str:
    """Return three letters such as LAS, or raise `ValueError`."""
    axes = text.upper()
    if len(axes) != 3 or not all(set(axes) & set(pair) for pair in ("LR", "AP", "SI")):
        raise ValueError("Give the direction that each of the three axes points in, such as LAS.")
    return axes
