"""Tables and charts of the shortcut checks."""

from collections.abc import Iterator

import pandas as pd

from demdx.evaluation.flags import DEMENTIA_KNOWN, near_shortcuts
from demdx.evaluation.questions import CAUSES_AMONG_EVERYONE, Family
from demdx.reports.charts import Chart, Series
from demdx.reports.results import (
    Results,
    Rows,
    Table,
    label_name,
    not_computed,
    title,
    with_means,
)

MAPPED_GROUPS = 14  # More could not be told apart.


def flagged(results: Results) -> Rows:
    """List the shortcuts that come near the first model."""
    metrics = pd.read_parquet(results.files.metrics)
    shortcuts = pd.read_parquet(results.files.shortcuts / "metrics.parquet")
    first = metrics[metrics["model"] == results.models[0]]
    return Rows.of(near_shortcuts(shortcuts, first, results.minimum))


def shortcuts(results: Results, set_name: str, family: Family) -> Table:
    keys = {"set": set_name, "metric": "auroc" + family.suffix}
    columns, model = results.shortcuts("metrics").where(**keys).by("shortcut"), results.models[0]
    if family != CAUSES_AMONG_EVERYONE:
        columns.pop(DEMENTIA_KNOWN, None)
    near, body = flagged(results).where(**keys), []
    notes: list[str] = []
    for label in with_means(family, ["micro", "macro"]):
        own = results.metrics.one(model=model, label=label, **keys)
        if not results.obstacle(own):
            cells = [
                "⚠ " * bool(near.one(shortcut=name, label=label))
                + results.figure(rows.one(label=label))
                for name, rows in columns.items()
            ]
            body.append([label_name(label), *results.classes(own), results.figure(own), *cells])
            notes = [f"Means are over {own.labels}."] if own.labels else notes
    absent = results.shortcuts("metrics").where(set=None).records
    notes += [f"Not computed for {row.shortcut}: {row.note}." for row in absent]
    headings = ["Label", "Positive", "Negative", title(model), *map(str.capitalize, columns)]
    return Table(headings, body, notes=notes)


def information(results: Results) -> Table:
    sources = {"Diagnosis": results.shortcuts("information")}
    sources |= {
        f"Clusters of {name}": rows for name, rows in _maps(results, "_information").items()
    }
    body = []
    for name, rows in sources.items():
        for row in rows.records:
            note = row.note or (row.n < results.minimum and f"fewer than {results.minimum} people")
            figures = (
                [not_computed(note)]
                if note
                else [results.total(row.n), f"{row.information:.3f}", f"{row.adjusted:.3f}"]
            )
            body.append([name, row.second or "anything", *figures])
    return Table(
        ["Between", "and", "People", "Mutual information\nnats", "Adjusted\nfor chance"], body, 2
    )


def maps(results: Results) -> Iterator[Chart]:
    for name, rows in _maps(results, "").items():
        for by, some in rows.by("by").items():
            groups = sorted(some.by("group").items(), key=lambda item: -len(item[1].records))
            series = [
                Series(
                    f"{group} ({sum(dots.column('people'))})",
                    dots.column("x"),
                    dots.column("y"),
                    "dots",
                    style,
                )
                for style, (group, dots) in enumerate(groups[:MAPPED_GROUPS])
            ]
            about = f"t-SNE of {name}. A dot is the middle of {results.minimum} or more people"
            about += f". The {MAPPED_GROUPS} largest groups" * (len(groups) > MAPPED_GROUPS)
            yield Chart(f"Embeddings by {by}", about, "t-SNE 1", "t-SNE 2", series)


def _maps(results: Results, ending: str) -> dict[str, Rows]:
    own = {
        f"the embeddings inside {title(m)}": results.probed(m, "map" + ending)
        for m in results.models
    }
    return {"the scans' embeddings": results.shortcuts("map" + ending), **own}
