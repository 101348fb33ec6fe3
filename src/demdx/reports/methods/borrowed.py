"""The report's section on another lab's model: its inputs that are missing here, or shifted."""

from markupsafe import Markup

from demdx.reports.charts import Gallery
from demdx.reports.pages import render
from demdx.reports.privacy import is_hidden, show_counts
from demdx.reports.results import Record, Results, Rows, Table

SCARCE = 0.5  # An input is missing here if it is known this much less often than there.


def section(results: Results, gallery: Gallery, model: str) -> Markup:
    parent = results.analysis.parents[model]
    assert parent
    titles = {one.name: one.title for one in parent.folder.manifest.inputs}
    cohorts = {
        cohort: (_missing(results, rows, titles), _shifted(rows, titles), len(rows.records))
        for cohort, rows in results.probed(model, "shift").by("cohort").items()
    }
    return render(
        "methods/borrowed.html", parent=parent, cohorts=cohorts, simulated=gallery.simulated
    )


def missing(rows: Rows) -> list[Record]:
    found = [row for row in rows.records if row.known < SCARCE * row.known_there * row.people]
    return sorted(found, key=lambda row: -row.strength)


def shifted(rows: Rows) -> list[Record]:
    return sorted(rows.where(shifted=True).records, key=lambda row: -abs(row.shift))


def _missing(results: Results, rows: Rows, titles: dict[str, str]) -> Table:
    body = []
    for row in missing(rows):
        count = show_counts([row.known, row.people - row.known], results.minimum)[0]
        here = count if is_hidden(count) else f"{row.known / row.people:.0%}"
        body.append([_named(row, titles), f"{row.known_there:.0%}", here, f"{row.strength:.2f}"])
    return Table(["Input", "Known there", "Known here", "Strength there"], body)


def _shifted(rows: Rows, titles: dict[str, str]) -> Table:
    body = [
        [_named(row, titles), "", "", f"{100 * row.shift:.0f} points\nin one code's share"]
        if row.mean is None
        else [
            _named(row, titles),
            f"{row.mean_there:.3g}",
            f"{row.mean:.3g}",
            f"{row.shift:+.1f} SD",
        ]
        for row in shifted(rows)
    ]
    return Table(["Input", "Mean expected", "Mean here", "Shift"], body)


def _named(row: Record, titles: dict[str, str]) -> str:
    return f"{titles[row.input]}\n{row.input}" if titles[row.input] != row.input else row.input
