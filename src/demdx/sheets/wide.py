"""From one row a person, with time points in the column names, to one row a time point."""

import re
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from demdx.sheets.names import fold
from demdx.sheets.numbers import code_key, is_gap
from demdx.sheets.sheet import Cells, Sheet

TIME = "<t>"


def name_pattern(template: str, times: str) -> re.Pattern[str]:
    """Match the folded names that have a time point, as the group `time`, in place of `<t>`."""
    before, _, after = map(re.escape, fold(template).partition(TIME))
    return re.compile(f"{before}(?P<time>{times}){after}", re.IGNORECASE)


def lengthen(sheet: Sheet, templates: Sequence[str], times: str, gaps: Sequence[str]) -> Sheet:
    """Stack the columns of each template under its name, and repeat the others.

    The column `<t>` holds the time point. A time point at which nothing was recorded gets no row,
    but a person with nothing at all keeps the first.
    """
    found: dict[str, dict[str, Cells]] = {}
    for template in templates:
        pattern = name_pattern(template, times)
        matches = {
            m["time"]: c for key, c in sheet.columns.items() if (m := pattern.fullmatch(key))
        }
        found |= {template: matches} if matches else {}
    points = sorted({time for matches in found.values() for time in matches})
    count = len(sheet.lines)
    repeated = sheet.take(np.tile(np.arange(count), len(points)))
    columns = {TIME: Cells(TIME, points, np.repeat(np.arange(len(points)), count))}
    recorded = np.zeros(count * len(points), bool)
    blank = set(map(code_key, gaps))
    for template, matches in found.items():
        empty = Cells(template, [""], np.zeros(count, int))
        parts = [matches.get(point, empty) for point in points]
        starts = np.cumsum([0, *(len(part.texts) for part in parts)])
        rows = np.concatenate([p.rows + start for p, start in zip(parts, starts, strict=False)])
        cells = Cells(template, [text for part in parts for text in part.texts], rows)
        filled = [not is_gap(text) and code_key(text) not in blank for text in cells.texts]
        recorded |= cells.spread(filled, bool)
        columns[fold(template)] = cells
    if points:
        recorded[:count] |= ~recorded.reshape(len(points), count).any(axis=0)
    return replace(repeated, columns=repeated.columns | columns).take(recorded)
