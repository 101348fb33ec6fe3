"""Dates, however they are spelt. Whether the day or the month comes first is never guessed."""

import datetime as dt
import re
from typing import Any

import dateutil.parser
import numpy as np
from numpy.typing import NDArray

from demdx.sheets.numbers import is_gap
from demdx.sheets.sheet import Cells, Sheet

_TIME = r"(?:[ T,]+\d{1,2}:\d\d.*)?"
_NUMERIC = re.compile(rf"(\d{{1,4}})[-/. ] ?(\d\d?)[-/. ] ?(\d{{1,4}})\.?{_TIME}")
_ALL_SHORT = re.compile(r"\d\d-\d\d-\d\d\b")
_WEEKDAY = re.compile(r"^(mon|tue|wed|thu|fri|sat|sun)[a-z]*\W+", re.IGNORECASE)
_MONTH = re.compile(r"^(\d\d?|[A-Za-z]{3})[-/. ](\d{4}|\d\d)$")
_COMPACT = re.compile(r"(\d{4})(\d\d)(\d\d)(?:\.0|T?\d{6}Z?)?")
_SERIAL = re.compile(r"([2-5]\d{4})(?:[.,]\d+)?")  # A spreadsheet's count of days, 1954 to 2064.
_GAP_CODE = re.compile(r"-\d(\.0)?")
_SERIAL_ZERO = dt.date(1899, 12, 30)


def read_dates(sheet: Sheet, cells: Cells, order: str | None, remedy: str) -> NDArray[Any]:
    """Read a column of dates; a cell that is no date gives NaT.

    Without an `order` (`dmy`, `mdy` or `ymd`), the column's other dates must settle it. With `my`,
    a month without a day is read as its first.
    """
    if order:
        dates = [_date(text, order) for text in cells.texts]
        for number, (text, date) in enumerate(zip(cells.texts, dates, strict=True)):
            if not date and (_date(text, "dmy") or _date(text, "mdy")):
                raise sheet.fault(cells, number, f"is not in the expected order, {order}. {remedy}")
        return cells.spread(dates, "datetime64[D]")
    orders = ["dmy", "mdy", *(["ymd"] if any(map(_ALL_SHORT.match, cells.texts)) else [])]
    readings = [[_date(text, each) for text in cells.texts] for each in orders]
    options = [set(dates) for dates in zip(*readings, strict=True)]
    # An order is ruled out by a date that only another can read.
    standing = [
        dates
        for dates in readings
        if all(date or option == {None} for date, option in zip(dates, options, strict=True))
    ]
    for number, option in enumerate(options):
        if len({dates[number] for dates in standing} if standing else option) > 1:
            problem = "could be day-first or month-first" + ", or year-first" * ("ymd" in orders)
            problem = problem if standing else "is in a column that mixes orders of day and month"
            raise sheet.fault(cells, number, f"{problem}. {remedy}")
    return cells.spread(standing[0], "datetime64[D]")


def not_dates(cells: Cells, dates: NDArray[Any]) -> NDArray[np.bool_]:
    """Mark the rows that hold something, yet gave no date."""
    written = cells.spread(
        [not is_gap(text) and not _GAP_CODE.fullmatch(text) for text in cells.texts], bool
    )
    return np.asarray(written & np.isnat(dates))


def _date(text: str, order: str) -> dt.date | None:
    try:
        date = _spelt(_WEEKDAY.sub("", text), order)
    except (ValueError, OverflowError):
        return None
    return date if date and 1900 <= date.year <= 2100 else None


def _spelt(text: str, order: str) -> dt.date | None:
    if order == "my":
        text, order = _MONTH.sub(r"\1/1/\2", text), "mdy"
    if match := _COMPACT.fullmatch(text) or _NUMERIC.fullmatch(text):
        part = dict(zip("ymd" if len(match[1]) == 4 else order, match.groups(), strict=True))
        year = int(part["y"])
        if len(part["y"]) == 2:
            year += 2000 if year < 69 else 1900
        return dt.date(year, int(part["m"]), int(part["d"]))
    if match := _SERIAL.fullmatch(text):
        return _SERIAL_ZERO + dt.timedelta(days=int(match[1]))
    if len(text) > 60 or not re.search("[A-Za-z]{3}", text):
        return None
    # The month is named. Two different defaults expose a part that is left out.
    first, second = (
        dateutil.parser.parse(text, default=dt.datetime(2000 + n, n, n), ignoretz=True).date()
        for n in (1, 2)
    )
    return first if first == second else None
