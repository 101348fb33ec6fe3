"""The step that finds a study's scans, in each cohort's folder or list."""

import logging
from collections import Counter
from collections.abc import Collection
from dataclasses import replace
from pathlib import Path

import pyarrow.parquet as pq

from demdx import layout
from demdx.errors import InputError
from demdx.mri.files import ROOT, scan_id
from demdx.mri.finding import sequences
from demdx.mri.finding.catalogues import LIKELY, Catalogue
from demdx.mri.finding.clues import Clue, of_header
from demdx.mri.finding.folder import Folder, Row
from demdx.mri.finding.images import BROKEN_LINK, Headers, Image
from demdx.mri.finding.listing import Listings
from demdx.mri.finding.lists import locate, on_disk, read_rows, write_rows
from demdx.mri.finding.people import Participants
from demdx.mri.finding.settings import ScanSettings
from demdx.mri.finding.visits import with_t1s
from demdx.mri.formats import ARCHIVE, shape_fault
from demdx.mri.manifest import LeftOut, Origin, Scan, write_left_out, write_scans
from demdx.sheets.files import TableFile, is_download, table_files
from demdx.sheets.names import TABLE_SUFFIXES

log = logging.getLogger(__name__)

FACTS = ("date", "day", "session", "manufacturer", "field_strength")


def find_scans(cohorts: dict[str, ScanSettings], token: str = "") -> list[Path]:
    """Write the manifests, and for each folder what was found as `scans.tsv` and `left_out.tsv`.

    Returns those tables, and the other places where a missing scan may turn up, so that the step
    reruns if it does. `token` is `listing_token`'s.
    """
    listings, scans, left_out, watched = Listings(), [], [], [layout.LISTINGS]
    for name, settings in cohorts.items():
        found = CohortScans(name, settings, _participants(name, settings), listings)
        scans += found.scans
        left_out += found.left_out
        found.headers.save()
        watched += found.write_tables() if settings.is_searched else found.other_places()
        log.info("%s: %d scans found, %d left out", name, len(found.scans), len(found.left_out))
    write_scans(sorted(with_t1s(scans), key=lambda scan: scan.id), layout.FOUND_SCANS)
    write_left_out(left_out, layout.LEFT_OUT_SCANS)
    listings.record(token)
    return watched


class CohortScans:
    """One cohort's scans. `known` are the participants in its tables."""

    def __init__(
        self,
        cohort: str,
        settings: ScanSettings,
        known: Collection[str] = (),
        listings: Listings | None = None,
    ) -> None:
        self.cohort, self.settings, self.root = cohort, settings, Path(settings.scans or "")
        self.listings, self.headers = listings or Listings(), Headers(cohort)
        self._images: dict[Path, list[Image]] = {}
        self._crowded: set[str] = set()  # Folders with several images in or under them.
        if settings.is_searched:
            self.rows = self._search(known)
            located = [(row, row.image) for row in self.rows]
        else:
            self.rows = read_rows(self.root)
            located = [(row, self._listed_image(row)) for row in self.rows]
        self.scans = [self._scan(row, image) for row, image in located if not row.reason]
        self.left_out = [self._left_out(row) for row in self.rows if row.reason]
        self._stop_if_most_are_missing()

    def write_tables(self) -> list[Path]:
        kept, out = (ROOT / self.cohort / name for name in ("scans.tsv", "left_out.tsv"))
        write_rows([row for row in self.rows if not row.reason], kept)
        write_rows([row for row in self.rows if row.reason], out, with_reason=True)
        return [kept, out]

    def other_places(self) -> list[Path]:
        missing = (scan for scan in self.scans if not scan.path.exists())
        places = ((scan.path, Path(scan.source).expanduser()) for scan in missing)
        return [other for path, other in places if other != path]

    def _search(self, known: Collection[str]) -> list[Row]:
        images = self._images_in(self.root)
        if not images:
            raise InputError(f"{self.root} holds no NIfTI, MGZ, Analyze or DICOM images.")
        settings, stamps = self.settings, self.listings.of(self.root)
        default = Clue("the settings", sequence=settings.scan_sequence, axes=settings.scan_axes)
        people = Participants(known, settings.scan_ids)
        return Folder(self.root, stamps, people, self._catalogue(), default).describe(images)

    def _catalogue(self) -> Catalogue:
        """Look among the scans, and in or beside the cohort's tables."""
        inside = (path for path in self.listings.of(self.root) if "/sub-" not in path)
        files: list[TableFile] = [Path(p) for p in inside if p.lower().endswith(TABLE_SUFFIXES)]
        files = [file for file in files if file.suffix != ".txt"]
        if tables := self.settings.tables:
            beside = [f for f in table_files(tables) if LIKELY.search(f.name) or f == tables]
            for path in [tables] if is_download(tables) else beside:
                self.listings.of(Path(str(path)))
            files += beside
        return Catalogue(files)

    def _images_in(self, root: Path) -> list[Image]:
        if root not in self._images:
            self._images[root] = self.headers.images(self.listings.of(root))
            if any(image.series for image in self._images[root]):
                counts = Counter(
                    str(folder)
                    for image in self._images[root]
                    for folder in (Path(image.path), *Path(image.path).parents)
                )
                self._crowded.update(folder for folder, count in counts.items() if count > 1)
        return self._images[root]

    def _listed_image(self, row: Row) -> Image:
        """Look into a listed folder or archive, which must hold one image that fits the row."""
        path = locate(row.image.path, self.root)
        root, series = on_disk(path), row.image.series
        row.facts["axes"] = row.facts["axes"] or self.settings.scan_axes
        if not root.is_dir() and not (ARCHIVE.search(root.name) and root.exists()):
            return replace(row.image, path=str(path))
        images = [
            image
            for image in self._images_in(root)
            if (f"{image.path}/".startswith(f"{path}/") and series in ("", image.series))
            or (image.fault and image.path == str(root))
        ]
        if len(images) > 1:
            images = [image for image in images if _is(image, row.sequence)] or images
        if len(images) != 1:
            row.reason = (
                f"It holds {len(images)} images that fit the row, not one. Name its series."
            )
            return row.image
        scanner = of_header(images[0].header, "")
        for name in ("date", "manufacturer", "field_strength"):
            row.facts[name] = row.facts[name] or getattr(scanner, name)
        row.reason = images[0].fault or shape_fault(images[0].shape)
        return images[0]

    def _scan(self, row: Row, image: Image) -> Scan:
        person, sequence, source = str(row.participant_id), str(row.sequence), _source(row)
        path, axes = Path(image.archive or image.path), row.facts.get("axes") or ""
        origin = None
        if image.archive:
            inside = image.path[len(image.archive) + 1 :]
            origin = Origin(
                path=path, inside=inside, digest=image.digest, series=image.series, axes=axes
            )
        elif image.series:
            members = sorted(image.instances.values()) if str(path) in self._crowded else []
            origin = Origin(path=path, series=image.series, members=tuple(members))
        elif axes:
            origin = Origin(path=path, axes=axes)
        return Scan(
            id=scan_id(self.cohort, person, source, sequence),
            cohort=self.cohort,
            participant_id=person,
            sequence=sequence,
            source=source,
            path=path,
            origin=origin,
            **{name: row.facts.get(name) for name in FACTS},
        )

    def _left_out(self, row: Row) -> LeftOut:
        return LeftOut(
            cohort=self.cohort,
            participant_id=row.participant_id,
            sequence=row.sequence,
            source=_source(row),
            status="rejected" if str(row.reason).startswith("Left out") else "failed",
            reason=str(row.reason),
        )

    def _stop_if_most_are_missing(self) -> None:
        absent = [scan.source for scan in self.scans if not scan.path.exists()]
        absent += [image.source for image in self.left_out if image.reason == BROKEN_LINK]
        if len(absent) > len(self.rows) / 2:
            raise InputError(
                f"{self.root}: {len(absent)} of the {len(self.rows)} files do not exist, such as "
                f"{absent[0]}. Relative paths start at the list's folder or the study folder."
            )


def _participants(cohort: str, settings: ScanSettings) -> set[str]:
    if not (settings.is_searched and settings.tables):
        return set()
    return set(pq.read_table(layout.visits(cohort), columns=["participant_id"])[0].to_pylist())


def _source(row: Row) -> str:
    return "#".join(filter(None, (row.image.path, row.image.series)))


def _is(image: Image, sequence: str | None) -> bool:
    name = str(image.header.get("SeriesDescription") or Path(image.path).name)
    named = sequences.by_name(name, image.header)
    return named == sequence and not sequences.unwanted([name], image.header)
