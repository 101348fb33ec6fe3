"""Tables and charts of how well the models do in one set of people."""

from collections.abc import Iterator, Sequence

from demdx.evaluation.measures import AREAS, AT_THRESHOLD, CALIBRATION
from demdx.evaluation.questions import Family
from demdx.reports.charts import Chart, Series
from demdx.reports.privacy import show_counts
from demdx.reports.results import (
    Results,
    Rows,
    Table,
    among,
    label_name,
    not_computed,
    title,
    with_means,
)

METRIC_NAMES = {
    **{name: name.upper() for name in ("auroc", "aupr", "ppv", "npv", "f1", "mcc")},
    "brier": "Brier score",
}
AXES = {
    "roc": ("1 \N{MINUS SIGN} specificity", "Sensitivity"),
    "precision_recall": ("Recall", "Precision"),
    "calibration": ("Predicted probability", "Observed share"),
    "decision": ("Threshold probability", "Net benefit"),
}


def metric_name(metric: str) -> str:
    return METRIC_NAMES.get(metric, metric.replace("_", " ").capitalize())


def areas(results: Results, set_name: str, family: Family) -> Table:
    rows = results.metrics.where(set=set_name)
    return _table(results, rows, with_means(family), family.suffix, results.models, AREAS)


def at_thresholds(results: Results, set_name: str, family: Family, model: str) -> Table:
    rows = results.metrics.where(set=set_name)
    return _table(results, rows, family.labels, family.suffix, [model], AT_THRESHOLD, digits=2)


def calibration(results: Results, set_name: str, family: Family) -> Table:
    rows = results.metrics.where(set=set_name)
    return _table(results, rows, family.labels, family.suffix, results.models, CALIBRATION)


def pairs(results: Results, set_name: str, family: Family) -> Table:
    rows = results.table("pairs").where(set=set_name)
    return _table(results, rows, list(rows.by("label")), family.suffix, results.models, AREAS)


def curves(results: Results, set_name: str, family: Family, curve: str) -> Iterator[Chart]:
    points = results.table("curves").where(set=set_name).by("label")
    for label in (label for label in family.labels if label in points):
        lines = points[label].where(curve=curve + family.suffix).by("model")
        if not lines:
            continue
        keys = {"set": set_name, "label": label, "metric": "auroc" + family.suffix}
        counted = results.metrics.one(model=next(iter(lines)), **keys)
        share = counted.positives / counted.n
        everyone = points[label].where(curve="treat_all" + family.suffix, model=counted.model)
        series = [_guide(curve, share, everyone)]
        for model, line in lines.items():
            x, y, style = line.column("x"), line.column("y"), results.models.index(model)
            dotted = curve == "calibration"
            series.append(Series(title(model), x, y, "line and dots" if dotted else "line", style))
        subtitle = f"{results.set_title(set_name)}, {among(family)}: {results.balance(counted)}"
        limits = (share * -0.25, share * 1.05) if curve == "decision" else (0, 1)
        yield Chart(label_name(label), subtitle, *AXES[curve], series, (0, 1), limits)


def stage_confusion(results: Results, set_name: str, model: str) -> Table:
    rows = results.table("confusion").where(set=set_name, model=model, label="stage").by("truth")
    body = [
        [label_name(truth), *show_counts(some.column("people"), results.minimum)]
        for truth, some in rows.items()
    ]
    return Table(["Diagnosis", *(f"Likeliest: {stage}" for stage in rows)], body)


def label_confusion(results: Results, set_name: str, family: Family, model: str) -> Table:
    rows, body = results.table("confusion").where(set=set_name, model=model), []
    for label in family.labels:
        classes = [
            s.column("people") for s in rows.where(label=label + family.suffix).by("truth").values()
        ]
        if classes and min(map(sum, classes)) >= results.minimum:
            cells = (cell for counts in classes for cell in show_counts(counts, results.minimum))
            body.append([label_name(label), *cells])
    return Table(
        ["Label", "True positive", "False negative", "False positive", "True negative"], body
    )


def _guide(curve: str, share: float, everyone: Rows) -> Series:
    if curve == "decision":
        return Series("Treat all", everyone.column("x"), everyone.column("y"), "guide")
    y = [share, share] if curve == "precision_recall" else [0, 1]
    return Series("Perfect" if curve == "calibration" else "Chance", [0, 1], y, "guide")


def _table(
    results: Results,
    rows: Rows,
    labels: Sequence[str],
    suffix: str,
    models: Sequence[str],
    metrics: Sequence[str],
    digits: int = 3,
) -> Table:
    """Give a row to each label, and a column to each model and metric."""
    body, notes, unrecorded, unequal = [], [], [], False
    for label in labels:
        some = rows.where(label=label)
        cells = [some.one(model=m, metric=metric + suffix) for m in models for metric in metrics]
        if not (found := [cell for cell in cells if cell]):
            unrecorded += [label] * (label in results.plan.task.labels)
            continue
        obstacles = {results.obstacle(cell) for cell in cells}
        reason = obstacles.pop() if len(obstacles) == 1 else None
        figures = [not_computed(reason)] if reason else [results.figure(c, digits) for c in cells]
        body.append([label_name(label), *results.classes(found[0]), *figures])
        notes += [(cell.model, cell.labels) for cell in found if cell.labels]
        unequal |= len({cell.n for cell in results.shown(found)}) > 1
    averaged = dict(notes)
    words = [f"{title(model)}'s means are over {over}." for model, over in averaged.items()]
    if len(set(averaged.values())) == 1:
        words = [f"Means are over {notes[0][1]}, and their counts are sums over those."]
    words += [f"Not computed, as not recorded: {', '.join(unrecorded)}."] * bool(unrecorded)
    if unequal:
        words.append("The models scored different people: counts are the first's. See Comparisons.")
    headings = [f"{metric_name(m)}\n{title(model)}" for model in models for m in metrics]
    headings = headings if len(models) > 1 else [metric_name(metric) for metric in metrics]
    return Table(["Label", "Positive", "Negative", *headings], body, notes=words)
