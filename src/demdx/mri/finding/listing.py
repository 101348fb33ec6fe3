"""The files that finding looks at, and whether they have changed. Imports nothing heavy."""

import hashlib
import os
from pathlib import Path

from demdx import layout
from demdx.fingerprints import file_stamp
from demdx.json_files import read_json, write_json

BROKEN = "broken"
NOT_RAW = {"derivatives", "sourcedata", "code"}  # Beside a BIDS dataset's subjects.

Stamps = dict[str, str]  # Each file's size and dates, by its path.


class Listings:
    """Lists folders, and records them so that the workflow can tell when to find again."""

    def __init__(self) -> None:
        self._roots: dict[str, Stamps] = {}

    def of(self, root: Path) -> Stamps:
        if str(root) not in self._roots:
            self._roots[str(root)] = list_files(str(root))
        return self._roots[str(root)]

    def record(self, token: str) -> None:
        roots = {root: _digest(stamps) for root, stamps in self._roots.items()}
        write_json(layout.LISTINGS, {"token": token, "roots": roots})


def listing_token() -> str:
    """Return the token that was recorded, or a new one if any listing has changed since."""
    if not layout.LISTINGS.exists():
        return ""
    recorded = read_json(layout.LISTINGS)
    now = {root: _digest(list_files(root)) for root in recorded["roots"]}
    return str(recorded["token"]) if now == recorded["roots"] else _digest([now, recorded])


def list_files(root: str) -> Stamps:
    """Stamp a file, or all in a folder that are not hidden. Links are followed, never in a ring."""
    if not Path(root).is_dir():
        return {root: _stamp(root)}
    stamps: Stamps = {}
    own = _identity(layout.RESULTS) if layout.RESULTS.exists() else None
    _walk(root, frozenset([own]), stamps)
    return dict(sorted(stamps.items()))


def _walk(folder: str, above: frozenset[object], stamps: Stamps) -> None:
    try:
        if (identity := _identity(folder)) in above:
            return
        with os.scandir(folder) as listed:
            entries = {entry.name: entry for entry in listed if not entry.name.startswith(".")}
    except PermissionError:
        stamps[folder] = BROKEN
        return
    skipped = {"__MACOSX", *(NOT_RAW if any(name[:4] == "sub-" for name in entries) else ())}
    for name, entry in entries.items():
        if (stamp := _stamp(entry.path)) != BROKEN and entry.is_dir():
            if name not in skipped:
                _walk(entry.path, above | {identity}, stamps)
        elif stamp == BROKEN or entry.is_file():
            stamps[entry.path] = stamp


def _identity(folder: str | Path) -> tuple[int, int]:
    status = os.stat(folder)  # noqa: PTH116
    return status.st_dev, status.st_ino


def _stamp(path: str) -> str:
    try:
        return file_stamp(os.stat(path))  # noqa: PTH116
    except OSError:
        return BROKEN


def _digest(content: object) -> str:
    return hashlib.sha256(ascii(content).encode()).hexdigest()
