"""`scans.tsv`: reading the user's, and writing one of what was found."""

import math
from pathlib import Path
from typing import Any

from demdx.errors import InputError
from demdx.mri.files import SEQUENCES
from demdx.mri.finding.folder import Row
from demdx.mri.finding.images import Image
from demdx.mri.formats import ARCHIVE, VOLUME, checked_axes
from demdx.sheets.dates import not_dates, read_dates
from demdx.sheets.names import fold, identifier
from demdx.sheets.numbers import is_gap
from demdx.sheets.sheet import Sheet, read_list
from demdx.sheets.writing import as_written, write_list
from demdx.validation import suggest

NEEDED = ("participant_id", "path", "sequence")
OPTIONAL = ("date", "day", "session", "series", "axes", "manufacturer", "field_strength")
EVIDENCE = ("person_from", "time_from", "sequence_from")
SPELLINGS = {fold(name): name for name in SEQUENCES} | {"t1": "T1w", "t2": "T2w"}


def read_rows(path: Path) -> list[Row]:
    """Each row's image has the path as it is listed, and no header yet."""
    sheet = read_list(path, NEEDED, OPTIONAL)
    columns = {
        "date": _dates(sheet),
        "day": _numbers(sheet, "day", "is not a number of days since entry."),
        "field_strength": _numbers(sheet, "field_strength", "is not a number of teslas."),
        "axes": _axes(sheet),
        **{name: _texts(sheet, name) for name in ("session", "series", "manufacturer")},
    }
    people, sources = _filled(sheet, "participant_id"), _filled(sheet, "path")
    rows: dict[tuple[Path, str], Row] = {}
    for index, sequence in enumerate(_sequences(sheet)):
        facts = {name: values[index] for name, values in columns.items()}
        image = Image(sources[index], series=facts.pop("series") or "")
        row = Row(image, identifier(people[index]), sequence, facts)
        whole = image.series or ("" if VOLUME.search(image.path) else sequence)
        if rows.setdefault((locate(image.path, path), whole), row) != row:
            raise InputError(
                f"{path}, line {sheet.lines[index]}: {image.path} is listed twice, differently. "
                "Keep one."
            )
    return list(rows.values())


def write_rows(rows: list[Row], path: Path, with_reason: bool = False) -> None:
    columns = [*NEEDED, *OPTIONAL, *EVIDENCE, *["reason"] * with_reason]
    cells = (
        vars(row) | row.facts | {"path": row.image.path, "series": row.image.series} for row in rows
    )
    write_list(path, columns, ([row.get(name) for name in columns] for row in cells))


def locate(source: str, listed_in: Path) -> Path:
    from_study = Path(source).expanduser()
    from_list = listed_in.parent / from_study
    study, listed = on_disk(from_study), on_disk(from_list)
    if study.exists() and listed.exists() and not listed.samefile(study):
        raise InputError(f"{listed_in}: {source} could be {from_list} too. Give the full path.")
    return from_study if study.exists() else from_list


def on_disk(path: Path) -> Path:
    """Return the archive that a path leads through, or else the path."""
    for depth, part in enumerate(path.parts[:-1], 1):
        if ARCHIVE.search(part) and (archive := Path(*path.parts[:depth])).is_file():
            return archive
    return path


def _texts(sheet: Sheet, name: str) -> list[str | None]:
    return [None if is_gap(text) else as_written(text) for (text,) in sheet.rows(name)]


def _filled(sheet: Sheet, name: str) -> list[str]:
    cells, texts = sheet[name], [as_written(text) for (text,) in sheet.rows(name)]
    if "" in texts:
        raise sheet.fault(cells, int(cells.rows[texts.index("")]), "is empty. Fill it in.")
    return texts


def _sequences(sheet: Sheet) -> list[str]:
    cells = sheet["sequence"]
    for number, text in enumerate(cells.texts):
        if text and fold(text) not in SPELLINGS:
            raise sheet.fault(cells, number, f"is not a sequence. {suggest(text, SEQUENCES)}")
    return [SPELLINGS[fold(text)] for text in _filled(sheet, "sequence")]


def _axes(sheet: Sheet) -> list[str | None]:
    for number, text in enumerate(sheet["axes"].texts if "axes" in sheet else ()):
        try:
            if not is_gap(text):
                checked_axes(text)
        except ValueError as error:
            raise sheet.fault(sheet["axes"], number, f"is no orientation. {error}") from None
    return [text and text.upper() for text in _texts(sheet, "axes")]


def _dates(sheet: Sheet) -> list[Any]:
    if "date" not in sheet:
        return [None] * len(sheet.lines)
    cells, remedy = sheet["date"], "Write dates as 2024-01-31."
    dates = read_dates(sheet, cells, None, remedy)
    if (wrong := not_dates(cells, dates)).any():
        raise sheet.fault(cells, int(cells.rows[wrong.argmax()]), f"is not a date. {remedy}")
    return list(dates.tolist())


def _numbers(sheet: Sheet, name: str, problem: str) -> list[float | None]:
    if name not in sheet:
        return [None] * len(sheet.lines)
    return [None if math.isnan(one) else one for one in sheet.numbers(name, problem).tolist()]
