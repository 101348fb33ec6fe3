"""The table of single tests and their cut-offs."""

from markupsafe import Markup

from demdx.reports.charts import Gallery
from demdx.reports.pages import render
from demdx.reports.results import Results, Rows, Table, label_name, span, with_interval

SHOWN = 12


def section(results: Results, gallery: Gallery, model: str) -> Markup:
    tables = {
        label_name(label) + ", among people with dementia" * (label in results.plan.task.causes): (
            _best(results, rows)
        )
        for label, rows in results.probed(model, "cutoffs").by("label").items()
    }
    return render("methods/cutoff.html", tables=tables, shown=SHOWN, simulated=gallery.simulated)


def _best(results: Results, rows: Rows) -> Table:
    body = [
        [
            row.title,
            f"{'above' if row.above else 'below'} {row.cutoff:.4g}",
            *results.classes(row),
            with_interval(*span(row)),
            f"{row.sensitivity:.2f}",
            f"{row.specificity:.2f}",
        ]
        for row in sorted(rows.records, key=lambda row: -row.value)[:SHOWN]
    ]
    columns = ["Test", "Positive when", "Positive", "Negative", "AUROC"]
    return Table([*columns, "Sensitivity", "Specificity"], body, headings=2)
