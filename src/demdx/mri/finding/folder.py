"""Weighing the evidence on each image in a folder or an archive."""

import posixpath
import re
from collections import defaultdict
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from demdx.mri.finding import bids, clues, sequences
from demdx.mri.finding.catalogues import Catalogue
from demdx.mri.finding.clues import Clue
from demdx.mri.finding.images import Image
from demdx.mri.finding.listing import Stamps
from demdx.mri.finding.people import PSEUDONYM, NoPersonError, Participants, in_path
from demdx.mri.formats import ARCHIVE, VOLUME, shape_fault

UNKNOWN = "its sequence cannot be told from its names or its header"

_VISIT = re.compile(
    r"(?<![a-z0-9])(?:(?:visit|ses|session|study|wave|round|year|month|time[-_ ]?point|tp|fu|v)"
    r"[-_ ]?\d+|baseline|screening|follow[-_ ]?up[-_ ]?\d*)(?![a-z0-9])|^(?:pre|post|bl|m\d\d)$"
)
_COPIED = re.compile("export|download|backup", re.IGNORECASE)


@dataclass
class Row:
    """An image, as a row of `scans.tsv`, or with the `reason` why it is left out."""

    image: Image
    participant_id: str | None = None
    sequence: str | None = None
    facts: dict[str, Any] = field(default_factory=dict)  # The optional columns.
    reason: str | None = None
    pseudonym: str | None = None


@dataclass(frozen=True)
class Folder:
    root: Path
    stamps: Stamps
    people: Participants
    catalogue: Catalogue
    default: Clue  # What the cohort's settings say of images that do not.

    def describe(self, images: list[Image]) -> list[Row]:
        neighbours = bids.Neighbours(self.stamps)
        rows = [self._row(image, neighbours) for image in images]
        _leave_out_processed_copies(rows)
        _tell_patients_apart(rows)
        return rows

    def _row(self, image: Image, neighbours: bids.Neighbours) -> Row:
        header = image.header if image.series else neighbours.sidecar(image.path) | image.header
        parts = self._parts(image)
        named = None if image.series else bids.of_name(image.path)
        below = posixpath.join(self.root.name, posixpath.relpath(f"/{image.path}", f"/{self.root}"))
        layouts = (
            self.catalogue.clue(below),
            named and neighbours.dates(image.path),
            named,
            clues.of_layout(image.path.rstrip("/")),
        )
        stated = [clue for clue in layouts if clue]
        own = clues.of_header(header, clues.DICOM_HEADER if image.series else clues.SIDECAR)
        people = [clue for clue in stated if clue.person]
        guesses = [] if people else in_path(parts, not image.series)
        row, nobody = Row(image, pseudonym=None if people else self.people.pseudonym(own)), None
        try:
            row.participant_id, row.facts["person_from"] = self.people.identify(
                people, own, guesses
            )
        except NoPersonError as error:
            nobody = str(error)
        names = [clue.person for clue in (*people, own) if clue.person]
        above, within = _around(parts, names + self.people.spellings(row.participant_id, guesses))
        row.facts |= _facts([*stated, own, _time_in_path(above, within), self.default])
        row.sequence, row.facts["sequence_from"], kind = self._sequence(
            [*stated, own], header, above, within
        )
        kind = kind or nobody
        fault = image.fault or shape_fault(image.shape)
        if kind and not image.fault and not (fault and kind == UNKNOWN):
            fault = f"Left out: {kind}."
        row.reason = fault
        return row

    def _parts(self, image: Image) -> list[str]:
        """Split the path below the root, or else take the root's own name."""
        below = image.path[len(str(self.root)) :].strip("/") or self.root.resolve().name
        return [VOLUME.sub("", ARCHIVE.sub("", part)) for part in below.split("/")]

    def _sequence(
        self, known: list[Clue], header: sequences.Header, above: list[str], within: list[str]
    ) -> tuple[str | None, str | None, str | None]:
        """Return the sequence and its evidence, or else what kind of image this is."""
        texts = [(clue.description, clue.evidence) for clue in known if clue.description]
        texts.append((str(header.get("ProtocolName") or ""), "protocol name"))
        texts.append((str(header.get("AcquisitionContrast") or ""), clues.DICOM_HEADER))
        fixed = [(clue.sequence, clue.evidence) for clue in known if clue.sequence]
        if not fixed:
            texts += [(part, "path") for part in reversed(above + within)]
        kind = next((clue.unwanted for clue in known if clue.unwanted), None)
        telling = _until_telling(texts, header, bool(fixed))
        names = [text for text, _ in telling]
        # A protocol's name that gives no sequence may be the whole examination's.
        names += [
            text for text, source in texts if source != "path" and sequences.by_name(text, {})
        ]
        if not fixed:
            names += map(_without_visit, within)
            names += [
                part
                for part in above
                if sequences.unwanted([_without_visit(part)], {}) == sequences.POST_CONTRAST
            ]
        kind = kind or sequences.unwanted(names, header)
        options = [
            *fixed,
            *((sequences.by_name(text, header), evidence) for text, evidence in telling),
            (sequences.by_timing(header), "echo and repetition times"),
            (self.default.sequence, self.default.evidence),
        ]
        sequence, evidence = next((one for one in options if one[0]), (None, None))
        if not kind and sequence not in (None, sequences.OTHER):
            return sequence, evidence, None
        return None, None, f"it is {kind or sequence}" if kind or sequence else UNKNOWN


def _until_telling(
    texts: list[tuple[str, str]], header: sequences.Header, settled: bool
) -> list[tuple[str, str]]:
    """Keep the names up to the first that gives a sequence; those further off describe more."""
    kept = []
    for text, evidence in texts:
        if text:
            kept.append((text, evidence))
            if settled or sequences.by_name(text, header):
                break
    return kept


def _facts(known: list[Clue]) -> dict[str, Any]:
    """Take each fact from the first clue that has it."""
    facts: dict[str, Any] = {}
    for clue in reversed(known):
        for name in ("date", "day", "session", "manufacturer", "field_strength", "axes"):
            if (value := getattr(clue, name)) is not None:
                facts[name] = value
        if clue.date or clue.day is not None:
            facts["time_from"] = clue.evidence
    return facts


def _around(parts: list[str], names: list[str]) -> tuple[list[str], list[str]]:
    """Split a path before the first part that names the person, and take those names out."""
    bare = parts
    for name in sorted(set(names), key=lambda name: (-len(name), name)):
        bare = [_without_name(part, name) for part in bare]
    start = next((depth for depth, part in enumerate(parts) if part != bare[depth]), 0)
    return bare[:start], bare[start:]


def _without_name(part: str, name: str) -> str:
    """Leave a number alone where it is part of a date or a visit, as in visit_1."""
    before, found, after = part.partition(name)
    if not found or before[-1:].isalnum() or after[:1].isalnum():
        return part
    if name.isdigit() and (clues.date_in(part) if "-" in part else _VISIT.search(part.lower())):
        return part if before or after[:1] == "-" else after
    return before + after


def _without_visit(folder: str) -> str:
    """Without a sequence or an agent beside it, `post` may be a visit."""
    return folder if sequences.by_name(folder, {}) else re.sub(r"(?i)post(?![a-z])", "", folder)


def _time_in_path(above: list[str], within: list[str]) -> Clue:
    """Take the nearest date. Above the person's name, it must be a folder's whole name."""
    words = [part for part in above if re.fullmatch(r"[\d-]+", part)]
    words += [word for part in within if not _COPIED.search(part) for word in part.split("_")]
    dates = (clues.date_in(word) for word in reversed(words) if "-" in word or len(word) == 8)
    visits = (found for part in above + within for found in _VISIT.findall(part.lower()))
    session = "".join(dict.fromkeys(re.sub(r"[-_ ]", "", visit) for visit in visits))
    return Clue("path", date=next(filter(None, dates), None), session=session or None)


def _tell_patients_apart(rows: list[Row]) -> None:
    """A folder is no person's if it holds several patient IDs, or just one of an ID's series."""
    rows = [row for row in rows if row.pseudonym]
    patients, names, series_names = defaultdict(set), defaultdict(set), set()
    for row in rows:
        patients[row.participant_id].add(row.pseudonym)
        names[row.pseudonym].add(row.participant_id)
        if posixpath.basename(row.image.path).startswith(str(row.participant_id)):
            series_names.add(row.participant_id)
    for row in rows:
        split = len(names[row.pseudonym]) > 1 and row.participant_id in series_names
        if split or len(patients[row.participant_id]) > 1:
            row.participant_id, row.facts["person_from"] = row.pseudonym, PSEUDONYM


def _leave_out_processed_copies(rows: list[Row]) -> None:
    sessions = defaultdict(list)
    for row in rows:
        if not row.reason and str(row.facts.get("session")).startswith("OAS1_"):
            sessions[row.facts["session"]].append((clues.processing(row.image.path), row))
    for copies in sessions.values():
        least = min(rank for rank, _ in copies)
        for rank, row in copies:
            if rank > least:
                row.reason = "Left out: it is a processed copy of a scan that is kept."
