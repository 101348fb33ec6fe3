"""Finding a study's scans, from each cohort's `scans.tsv`."""

import logging
import math
from pathlib import Path
from typing import Any

from demdx import layout
from demdx.errors import InputError
from demdx.mri.files import SEQUENCES, scan_id
from demdx.mri.manifest import Scan, write_scans
from demdx.sheets.dates import not_dates, read_dates
from demdx.sheets.names import fold, identifier
from demdx.sheets.numbers import is_gap, read_number
from demdx.sheets.sheet import Sheet, find_header, read_sheet
from demdx.validation import suggest

log = logging.getLogger(__name__)

NEEDED = ("participant_id", "path", "sequence")
SPELLINGS = {fold(name): name for name in SEQUENCES} | {"t1": "T1w", "t2": "T2w"}


def find_scans(lists: dict[str, Path]) -> list[Path]:
    """Write the manifest of every scan in each cohort's list.

    Returns the other places where a missing scan may turn up, so that the step reruns if it does.
    """
    scans = [scan for cohort, path in lists.items() for scan in read_scan_list(cohort, path)]
    write_scans(sorted(scans, key=lambda scan: scan.id), layout.FOUND_SCANS)
    log.info("%d scans listed", len(scans))
    places = ((scan.path, Path(scan.source).expanduser()) for scan in scans)
    return [other for path, other in places if other != path and not path.exists()]


def read_scan_list(cohort: str, path: Path) -> list[Scan]:
    header = find_header(path, NEEDED)
    if header.lacking:
        raise InputError(
            f"{path} has no column {', '.join(header.lacking)}. "
            f"A list of scans needs {', '.join(NEEDED)}, and may have date or day."
        )
    sheet = read_sheet(header, {fold(name) for name in (*NEEDED, "date", "day")}.__contains__)
    rows = zip(
        _filled(sheet, "participant_id"),
        _filled(sheet, "path"),
        _sequences(sheet),
        _dates(sheet),
        _days(sheet),
        strict=True,
    )
    scans: dict[Path, Scan] = {}
    for line, (person, source, sequence, date, day) in zip(sheet.lines, rows, strict=True):
        scan = Scan(
            id=scan_id(cohort, identifier(person), source, sequence),
            cohort=cohort,
            participant_id=identifier(person),
            sequence=sequence,
            source=source,
            path=_locate(source, path),
            date=date,
            day=day,
        )
        if scans.setdefault(scan.path, scan) != scan:
            raise InputError(
                f"{path}, line {line}: {source} is listed twice, differently. Keep one."
            )
    absent = [scan for scan in scans.values() if not scan.path.exists()]
    if len(absent) > len(scans) / 2:
        raise InputError(
            f"{path}: {len(absent)} of the {len(scans)} files do not exist, such as "
            f"{absent[0].source}. Relative paths start at the list's folder or the study folder."
        )
    return list(scans.values())


def _locate(source: str, listed_in: Path) -> Path:
    from_study = Path(source).expanduser()
    from_list = listed_in.parent / from_study
    if from_study.exists() and from_list.exists() and not from_list.samefile(from_study):
        raise InputError(f"{listed_in}: {source} could be {from_list} too. Give the full path.")
    return from_study if from_study.exists() else from_list


def _filled(sheet: Sheet, name: str) -> list[str]:
    cells = sheet[name]
    texts: list[str] = cells.spread(cells.texts, object).tolist()
    if "" in texts:
        raise sheet.fault(cells, int(cells.rows[texts.index("")]), "is empty. Fill it in.")
    return texts


def _sequences(sheet: Sheet) -> list[str]:
    cells = sheet["sequence"]
    for number, text in enumerate(cells.texts):
        if text and fold(text) not in SPELLINGS:
            raise sheet.fault(cells, number, f"is not a sequence. {suggest(text, SEQUENCES)}")
    return [SPELLINGS[fold(text)] for text in _filled(sheet, "sequence")]


def _dates(sheet: Sheet) -> list[Any]:
    if "date" not in sheet:
        return [None] * len(sheet.lines)
    cells, remedy = sheet["date"], "Write dates as 2024-01-31."
    dates = read_dates(sheet, cells, None, remedy)
    if (wrong := not_dates(cells, dates)).any():
        raise sheet.fault(cells, int(cells.rows[wrong.argmax()]), f"is not a date. {remedy}")
    return list(dates.tolist())


def _days(sheet: Sheet) -> list[float | None]:
    if "day" not in sheet:
        return [None] * len(sheet.lines)
    cells = sheet["day"]
    days = [None if is_gap(text) else read_number(text, ".") for text in cells.texts]
    for number, day in enumerate(days):
        if day is not None and math.isnan(day):
            raise sheet.fault(cells, number, "is not a number of days since entry.")
    return list(cells.spread(days, object))
