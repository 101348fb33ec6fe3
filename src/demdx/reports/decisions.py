"""Tables and charts of how far a model's answer can be acted on, and of naming one diagnosis."""

import math
from collections.abc import Iterator

from demdx.evaluation.differential import METRICS
from demdx.evaluation.questions import Family
from demdx.evaluation.usefulness import MIRROR, NEEDED
from demdx.reports.charts import Chart, Series
from demdx.reports.performance import metric_name
from demdx.reports.results import (
    Record,
    Results,
    Rows,
    Table,
    among,
    label_name,
    not_computed,
    span,
    title,
    with_interval,
)

RULING = {"ppv": "Ruling in", "npv": "Ruling out"}


def usefulness(rows: Rows, family: Family) -> Table:
    body = []
    for label in family.labels:
        found = [rows.one(label=label, metric=metric + family.suffix) for metric in NEEDED]
        if all(found):
            body.append([label_name(label), *(c for row in found for c in _ruling(row))])
    columns = [
        name
        for metric, (value, share) in NEEDED.items()
        for name in (
            f"{RULING[metric]}\n{metric.upper()} over {value:.0%}",
            "Cut point",
            metric.upper(),
            f"Useful\nfor {share:.0%} of people",
        )
    ]
    return Table(["Label", *columns], body)


def predictive_values(results: Results, set_name: str, family: Family, model: str) -> Table:
    rows = results.table("predictive").where(set=set_name, model=model)
    body = [
        [label_name(label), metric.upper(), *(_rate(row) for row in some)]
        for label in family.labels
        for metric in NEEDED
        if (some := rows.where(label=label, metric=metric + family.suffix).records)
    ]
    return Table(["Label", "", *rows.by("group")], body, headings=2)


def predictive_charts(results: Results, set_name: str, family: Family) -> Iterator[Chart]:
    points = results.table("curves").where(set=set_name).by("label")
    about = f"{results.set_title(set_name)}, {among(family)}"
    for label in (label for label in family.labels if label in points and label != MIRROR):
        for metric, (needed, _) in NEEDED.items():
            lines = points[label].where(curve=metric + family.suffix).by("model")
            series = [
                Series(title(m), line.column("x"), line.column("y"), style=results.models.index(m))
                for m, line in lines.items()
            ]
            if series:
                series.insert(0, Series("Needed", [0, 1], [needed, needed], "guide"))
                axes = "Cut point on the probability", metric.upper()
                yield Chart(label_name(label), about, *axes, series, (0, 1), (0, 1))


def calls(results: Results, set_name: str) -> Table:
    rows = results.table("calls").where(set=set_name)
    return _calls(results, rows, "model", {model: title(model) for model in results.models})


def reader_calls(results: Results, panel: str, model: str) -> Table:
    rows = results.table("reader_calls").where(panel=panel, model=model)
    return _calls(results, rows, "rater", {"readers": "Readers", "model": title(model)})


def subtypes(results: Results, set_name: str) -> Table:
    rows = results.table("subtypes").where(set=set_name, metric="auroc_given_dementia")
    body = [
        [label_name(cause), *(_area(results, some.one(model=model)) for model in results.models)]
        for cause, some in rows.by("label").items()
        if results.shown(some.records)
    ]
    return Table(["AD against", *(f"AUROC\n{title(model)}" for model in results.models)], body)


def _ruling(row: Record) -> list[str]:
    if row.share is None:
        return ["nobody", "", "", "no"]
    verdict = "yes" + "\nby prevalence alone" * row.unaided if row.useful else "no"
    return [f"{row.share:.0%}", _cut_point(row.cut_point), _rate(row), verdict]


def _cut_point(chance: float) -> str:
    """Give two figures of its distance from 0 or 1, which a confident model brings it close to."""
    distance = max(min(chance, 1 - chance), 1e-5)
    return f"{chance:.{1 - math.floor(math.log10(distance))}f}"


def _rate(row: Record) -> str:
    return not_computed("too few people") if row.value is None else with_interval(*span(row), 2)


def _area(results: Results, row: Record) -> str:
    counts = "" if results.obstacle(row) else "\n{} / {}".format(*results.classes(row))
    return results.figure(row) + counts


def _calls(results: Results, rows: Rows, key: str, names: dict[str, str]) -> Table:
    body = []
    for comparison, some in rows.by("label").items():
        for who, own in some.by(key).items():
            if (first := own.records[0]).note:
                body.append([comparison, names[who], not_computed(first.note)])
            else:
                figures = (with_interval(*span(own.one(metric=metric)), 2) for metric in METRICS)
                people = f"{results.count(first.n)}\n{first.labels}"
                body.append([comparison, names[who], people, *figures])
    return Table(["Comparison", "By", "People", *map(metric_name, METRICS)], body, headings=2)
