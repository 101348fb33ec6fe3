"""BIDS names, and the sidecars and lists of dates that lie beside and above an image."""

import csv
import posixpath
import re
from collections import defaultdict
from functools import cache
from pathlib import Path
from typing import Any

from demdx.mri.finding import sequences
from demdx.mri.finding.clues import Clue, date_in
from demdx.mri.finding.images import read_sidecar
from demdx.mri.finding.listing import BROKEN, Stamps
from demdx.mri.formats import VOLUME

SUFFIXES = {"t1w": "T1w", "t2w": "T2w", "flair": "FLAIR", "swi": "SWI", "unit1": "T1w"}
_NAME = re.compile(r"sub-[^_]+(_[a-z]+-[^_]+)*_[A-Za-z0-9]+")


class Neighbours:
    """The small files of a folder that describe its images."""

    def __init__(self, stamps: Stamps) -> None:
        self._files = {path for path, stamp in stamps.items() if stamp != BROKEN}
        stems = {VOLUME.sub("", path) for path in stamps}
        self._general = defaultdict(list)  # Sidecars that images inherit from, by folder.
        self._dated = defaultdict(list)
        for path in sorted(self._files, key=lambda path: (len(path), path)):
            if path.endswith(".json") and path.removesuffix(".json") not in stems:
                self._general[posixpath.dirname(path)].append(path)
            elif path.endswith(("_scans.tsv", "_sessions.tsv")):
                self._dated[posixpath.dirname(path)].append(path)
        self._sidecar, self._dates = cache(_sidecar), cache(_dates)

    def sidecar(self, path: str) -> dict[str, Any]:
        """Merge the image's own sidecar over those that it inherits."""
        stem = VOLUME.sub("", path)
        header: dict[str, Any] = {}
        parts = set(posixpath.basename(stem).split("_"))
        for folder in reversed(_folders_above(path)):
            for other in self._general.get(folder, ()):
                if parts.issuperset(posixpath.basename(other)[:-5].split("_")):
                    header |= self._sidecar(other)
        return header | (_sidecar(f"{stem}.json") if f"{stem}.json" in self._files else {})

    def dates(self, path: str) -> Clue | None:
        session = re.search(r"_(ses-[^_]+)_", posixpath.basename(path))
        for folder in _folders_above(path):
            for table in self._dated.get(folder, ()):
                own = path[len(folder) + 1 :] if table.endswith("_scans.tsv") else None
                if date := self._dates(table).get(own or (session[1] if session else "")):
                    return Clue("BIDS scans.tsv" if own else "BIDS sessions.tsv", date=date)
        return None


def of_name(path: str) -> Clue | None:
    stem = VOLUME.sub("", posixpath.basename(path))
    if not _NAME.fullmatch(stem):
        return None
    *pairs, suffix = stem.split("_")
    entities = dict(pair.split("-", 1) for pair in pairs)
    session = entities.get("ses", "")
    day = re.fullmatch(r"d(\d+)", session)
    sequence = SUFFIXES.get(suffix.lower()) or sequences.by_name(suffix, {})
    unwanted = sequences.unwanted(
        [suffix, *(entities.get(key, "") for key in ("acq", "rec", "part"))], {}
    )
    if entities.get("ce", "none").lower() not in ("none", "no", "pre", "native"):
        unwanted = sequences.POST_CONTRAST
    folders = re.findall(r"(?:^|/)sub-([A-Za-z0-9]+)(?=/)", path)
    if folders and folders[-1] != entities["sub"]:
        unwanted = "named for another subject than its folder"
    return Clue(
        "BIDS name",
        entities["sub"],
        date=date_in(session),
        day=float(day[1]) if day else None,
        session=session or None,
        sequence=sequence if sequence and not suffix.startswith("inplane") else sequences.OTHER,
        unwanted=unwanted,
    )


def _folders_above(path: str) -> list[str]:
    parts = path.split("/")
    return ["/".join(parts[:depth]) for depth in range(len(parts) - 1, 0, -1)]


def _sidecar(path: str) -> dict[str, Any]:
    with Path(path).open("rb") as stream:
        return read_sidecar(stream)


def _dates(path: str) -> dict[str, Any]:
    """BIDS fixes these files' form, and there is one a session, so nothing is detected."""
    with Path(path).open(encoding="utf-8-sig", errors="replace", newline="") as file:
        rows = csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE)
        return {
            str(row.get("filename") or row.get("session_id")): date_in(row.get("acq_time"))
            for row in rows
        }
