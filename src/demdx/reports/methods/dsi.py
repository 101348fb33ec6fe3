"""The Disease State Index in the report, and on the case page."""

from collections.abc import Iterator
from itertools import combinations

from markupsafe import Markup

from demdx.models.dsi.diagnoses import TITLES
from demdx.reports.case import Case
from demdx.reports.charts import Chart, Gallery, Series
from demdx.reports.methods.fingerprint import fingerprint
from demdx.reports.pages import render
from demdx.reports.privacy import show_counts
from demdx.reports.results import Record, Results, Rows, Table, with_interval

TOO_FEW = "too few"
PAIRS_ACROSS = 11
MEASURES = {"accuracy": "Accuracy", "balanced_accuracy": "Balanced accuracy"}


def section(results: Results, gallery: Gallery, model: str) -> Markup:
    found = {
        name: results.probed(model, f"dsi_{name}") for name in ("accuracy", "pairs", "confusion")
    }
    labels = {*found["confusion"].column("truth"), *found["confusion"].column("named")}
    return render(
        "methods/dsi.html",
        **found,
        results=results,
        gallery=gallery,
        simulated=gallery.simulated,
        titles={label: text for label, text in TITLES.items() if label in labels},
        accuracy_table=accuracy_table,
        pairs_tables=pairs_tables,
        confusion_table=confusion_table,
        confidence_charts=confidence_charts,
    )


def panel(case: Case) -> Markup:
    return render("methods/fingerprint.html", **fingerprint(case))


def accuracy_table(results: Results, rows: Rows, heading: str) -> Table:
    """The paper's Tables 3 and 6."""
    labels = [label for label in TITLES if rows.one(label=label)]
    body = []
    for subset, own in rows.by("subset").items():
        plain, balanced = (own.one(metric=metric) for metric in MEASURES)
        cutoff = f"\nindex from {plain.cutoff:.2f}" if plain.cutoff else ""
        body.append(
            [
                subset + cutoff,
                results.count(plain.n),
                _share(plain),
                with_interval(balanced.value, balanced.low, balanced.high, 2)
                if balanced
                else TOO_FEW,
                *(_share(own.one(label=label)) for label in labels),
            ]
        )
    sensitivities = (f"{label}\nsensitivity" for label in labels)
    return Table([heading, "People", *MEASURES.values(), *sensitivities], body)


def pairs_tables(rows: Rows) -> Iterator[Table]:
    """The paper's Table 5, in parts that fit a page."""
    every = [pair for pair in combinations(TITLES, 2) if rows.one(first=pair[0], second=pair[1])]
    for start in range(0, len(every), PAIRS_ACROSS):
        pairs = every[start : start + PAIRS_ACROSS]
        body = [
            [subset, *(_share(own.one(first=first, second=second)) for first, second in pairs)]
            for subset, own in rows.by("subset").items()
        ]
        yield Table(["Sources", *(f"{first}\nvs {second}" for first, second in pairs)], body)


def confusion_table(results: Results, rows: Rows) -> Table:
    """The paper's Tables 4 and 7."""
    counts = {(row.truth, row.named): row.people for row in rows.records}
    labels = [label for label in TITLES if any(label in cell for cell in counts)]
    body = [
        [truth, *show_counts([counts.get((truth, named), 0) for named in labels], results.minimum)]
        for truth in labels
        if rows.one(truth=truth)
    ]
    return Table(["Diagnosis", *(f"{label}\nhighest index" for label in labels)], body)


def confidence_charts(rows: Rows) -> list[Chart]:
    series = [
        Series(name, [int(r.subset[:-1]) for r in own], [r.value for r in own], "line and dots", n)
        for n, (metric, name) in enumerate(MEASURES.items())
        if (own := rows.where(metric=metric).records)
    ]
    about = "The least confident are left out first"
    chart = Chart(
        "Accuracy and confidence", about, "People left out (%)", "", series, (-4, 79), (0, 1.02)
    )
    return [chart] if series else []


def _share(row: Record) -> str:
    return TOO_FEW if row is None or row.value is None else f"{row.value:.2f}"
