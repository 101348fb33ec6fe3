"""The tables in which NACC, OASIS and LONI say whose each scan is, and of when."""

import datetime as dt
import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from demdx.errors import InputError
from demdx.mri.finding.clues import Clue, of_header
from demdx.mri.finding.sequences import number
from demdx.mri.formats import ARCHIVE
from demdx.sheets.dates import read_dates
from demdx.sheets.files import TableFile
from demdx.sheets.header import find_header
from demdx.sheets.names import fold, identifier
from demdx.sheets.sheet import Sheet, read_sheet

Entries = Iterator[tuple[str, Clue]]

LIKELY = re.compile(r"mri|oasis|image|idasearch|_\d\d?_\d\d_\d{4}", re.IGNORECASE)
_KEYS = re.compile(r"OAS[12]_\d{4}_MR\d+|(?<![A-Za-z0-9])I\d+(?![A-Za-z0-9])")
_LONI_COLUMNS = (
    ("Image Data ID", "Subject", "Acq Date", "Description"),
    ("Image ID", "Subject ID", "Study Date", "Description"),
    ("image_id", "subject_id", "image_date", "image_description"),
)


class Catalogue:
    def __init__(self, files: Iterable[TableFile]) -> None:
        self._clues = {key.casefold(): clue for file in files for key, clue in _entries(file)}

    def clue(self, path: str) -> Clue | None:
        if not self._clues:
            return None
        keys = [*_KEYS.findall(path), *(ARCHIVE.sub("", part) for part in path.split("/"))]
        keys += [key.removesuffix("ni") for key in keys]  # NACC's mri1ni.zip is mri1.zip as NIfTI.
        return next(filter(None, (self._clues.get(key.casefold()) for key in keys)), None)


def _entries(file: TableFile) -> Entries:
    kinds: dict[tuple[str, ...], Callable[[Sheet, tuple[str, ...]], Entries]] = {
        ("NACCMRFI", "NACCID", "MRIYR", "MRIMO", "MRIDY"): _nacc,
        ("MRI ID", "MR Delay"): _oasis,
        ("ID", "Delay"): _oasis,
        **dict.fromkeys(_LONI_COLUMNS, _loni),
    }
    for columns, read in kinds.items():
        try:
            header = find_header(file, columns)
        except InputError:  # Some other file.
            return
        if not header.lacking:
            wanted = {fold(name) for name in (*columns, "Imaging Protocol")}
            yield from read(read_sheet(header, wanted.__contains__), columns)
            return


def _nacc(sheet: Sheet, columns: tuple[str, ...]) -> Entries:
    for name, person, *parts in sheet.rows(*columns):
        date = None
        with suppress(ValueError):
            date = dt.date(*(int(identifier(part)) for part in parts))
        yield ARCHIVE.sub("", Path(name).name), Clue("NACC's MRI table", person, date)


def _oasis(sheet: Sheet, columns: tuple[str, ...]) -> Entries:
    for session, delay in sheet.rows(*columns):
        if session.startswith("OAS"):
            yield session, Clue("OASIS's table", day=number(delay))


def _loni(sheet: Sheet, columns: tuple[str, ...]) -> Entries:
    dates = read_dates(sheet, sheet[columns[2]], "mdy", "Download the table again.").tolist()
    rows = sheet.rows(*columns, "Imaging Protocol")
    for (image, person, _, description, protocol), date in zip(rows, dates, strict=True):
        given = dict(re.findall(r"([^=;]+)=([^;]*)", protocol))
        header = given | {"MagneticFieldStrength": given.get("Field Strength")}
        clue = of_header(header, "LONI's table")
        key = "I" + identifier(image).lstrip("I")
        yield key, replace(clue, person=identifier(person), date=date, description=description)
