"""Weighing the evidence on each image in a folder or an archive."""

import posixpath
from collections import defaultdict
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from demdx.mri.finding import bids, clues, sequences
from demdx.mri.finding.catalogues import Catalogue
from demdx.mri.finding.clues import Clue
from demdx.mri.finding.images import Image
from demdx.mri.finding.listing import Stamps
from demdx.mri.finding.people import NoPersonError, People, in_path
from demdx.mri.formats import ARCHIVE, VOLUME, shape_fault

UNKNOWN = "its sequence cannot be told from its names or its header"


@dataclass
class Row:
    """An image, as a row of `scans.tsv`, or with the `reason` why it is left out."""

    image: Image
    participant_id: str | None = None
    sequence: str | None = None
    facts: dict[str, Any] = field(default_factory=dict)  # The optional columns.
    reason: str | None = None


@dataclass(frozen=True)
class Folder:
    root: Path
    stamps: Stamps
    people: People
    catalogue: Catalogue
    default: Clue  # What the cohort's settings say of images that do not.

    def describe(self, images: list[Image]) -> list[Row]:
        neighbours = bids.Neighbours(self.stamps)
        rows = [self._row(image, neighbours) for image in images]
        _leave_out_processed_copies(rows)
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
        row = Row(image, facts=_facts([*stated, own, *_dated(parts), self.default]))
        row.sequence, row.facts["sequence_from"], kind = self._sequence(
            [*stated, own], header, parts
        )
        try:
            people = [clue for clue in stated if clue.person]
            guesses = [] if people else [own] * bool(own.person) + in_path(parts, not image.series)
            row.participant_id, row.facts["person_from"] = self.people.identify(people, guesses)
        except NoPersonError as error:
            kind = kind or str(error)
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
        self, known: list[Clue], header: sequences.Header, parts: list[str]
    ) -> tuple[str | None, str | None, str | None]:
        """Return the sequence and its evidence, or else what kind of image this is."""
        texts = [(clue.description, clue.evidence) for clue in known if clue.description]
        texts.append((str(header.get("ProtocolName") or ""), "protocol name"))
        texts.append((str(header.get("AcquisitionContrast") or ""), clues.DICOM_HEADER))
        fixed = [(clue.sequence, clue.evidence) for clue in known if clue.sequence]
        if not fixed:
            person = next((clue.person for clue in known if clue.person), None) or "\0"
            texts += [(part.replace(person, ""), "path") for part in reversed(parts)]
        kind = next((clue.unwanted for clue in known if clue.unwanted), None)
        telling = _until_telling(texts, header, bool(fixed))
        kind = kind or sequences.unwanted([text for text, _ in telling], header)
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


def _dated(parts: list[str]) -> list[Clue]:
    dates = (clues.date_in(word) for part in parts for word in part.split("_") if "-" in word)
    return [Clue("path", date=date) for date in dates if date]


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
