"""Who an analysis is about, and what it left out."""

from typing import Any

import pandas as pd

from demdx.reports.privacy import is_hidden, show_counts
from demdx.reports.results import Record, Results, Rows, Table, p_value
from demdx.tables.task import LABEL_NAMES

RACE = "Race: "


def table_one(results: Results, cohort: str) -> Table:
    rows = results.table("characteristics").where(cohort=cohort)
    stages = rows.by("stage")
    sizes = show_counts([some.records[0].people for some in stages.values()], results.minimum)
    columns = [
        _column(some, size, results.minimum)
        for some, size in zip(stages.values(), sizes, strict=True)
    ]
    body = [["People", *sizes, ""]]
    for name, some in rows.by("characteristic").items():
        first = some.records[0]
        heading = name + (", mean (SD)" if first.count is None else "")
        cells = [column[name] for column in columns]
        # A p value would let a hidden count be worked out.
        p = "" if first.p is None or any(map(is_hidden, cells)) else p_value(first.p)
        body.append([heading, *cells, p])
    return Table(["", *(LABEL_NAMES.get(s, "Other or unknown") for s in stages), "p"], body)


def splits(results: Results) -> Table:
    parts = results.table("splits")
    names, body = list(parts.by("split")), []
    for cohort, rows in parts.by("cohort").items():
        counts = [sum(rows.where(split=name).column("people")) for name in names]
        body.append([cohort, *show_counts(counts, results.minimum)])
    return Table(["Cohort", *(name.capitalize() for name in names)], body)


def exclusions(results: Results) -> Table:
    """Count what was left out, by kind, cohort and reason, without naming anyone."""
    table = pd.read_parquet(results.files.exclusions)
    of_value = table["kind"] == "value"
    table["reason"] = table["reason"].mask(of_value, table["item"] + ": " + table["reason"])
    table["cohort"] = table["cohort"].fillna("all")
    counts: Any = table.groupby(["kind", "cohort", "reason"], sort=False).size()
    rows = [
        [*keys, str(count) if keys[0] == "input" else results.count(count)]
        for keys, count in counts.items()
    ]
    return Table(["Kind", "Cohort", "Reason", "Number"], rows, headings=3)


def _column(rows: Rows, size: str, minimum: int) -> dict[str, str]:
    """Describe one stage. Nothing is said of one whose size is hidden, as shares would give it."""
    races = [row for row in rows.records if row.characteristic.startswith(RACE)]
    shown = show_counts([row.count for row in races], minimum)
    race_counts = dict(zip((row.characteristic for row in races), shown, strict=True))
    return {
        row.characteristic: "not shown"
        if is_hidden(size) or 0 < row.known < minimum
        else _cell(row, race_counts.get(row.characteristic), minimum)
        for row in rows.records
    }


def _cell(row: Record, count: str | None, minimum: int) -> str:
    if not row.known:
        return "not recorded"
    if row.count is None:
        return f"{row.mean:.1f}" + ("" if row.sd is None else f" ({row.sd:.1f})")
    count = count or show_counts([row.count, row.known - row.count], minimum)[0]
    return count if is_hidden(count) or not row.count else f"{count} ({row.count / row.known:.0%})"
