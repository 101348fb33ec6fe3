"""Tables and charts that set groups of people, models, analyses or inputs side by side."""

from collections.abc import Iterator

from demdx.evaluation.comparisons import ALL_INPUTS
from demdx.evaluation.questions import CAUSES, STAGES, Family
from demdx.evaluation.subgroups import EVERY_SET
from demdx.reports.charts import Chart, Series, forest
from demdx.reports.privacy import is_hidden, show_counts
from demdx.reports.results import (
    Record,
    Results,
    Rows,
    Table,
    among,
    auroc_limits,
    label_name,
    not_computed,
    p_value,
    span,
    title,
    with_means,
)

LEADING = (STAGES, CAUSES)
_COUNTS = "Rows give positives/negatives, summed over the labels"


def macro(rows: Rows, family: Family) -> Record:
    return rows.one(label=f"macro_{family.name}", metric="auroc" + family.suffix)


def subgroups(results: Results, set_name: str, model: str) -> dict[str, Table]:
    """Give each way of grouping a table of AUROC. Groups that are too small are not even named."""
    tables = {}
    for by, rows in results.table("subgroups").where(set=set_name, model=model).by("by").items():
        groups, shown = rows.by("group"), _sizes(results, rows)
        large = {name: some for name, some in groups.items() if some.records[0].label}
        columns = [
            (label, "auroc" + family.suffix)
            for family in LEADING
            for label in with_means(family, ["macro"])
            if results.shown(rows.where(label=label, metric="auroc" + family.suffix).records)
        ]
        body = []
        for name, some in large.items():
            found = (some.one(label=label, metric=metric) for label, metric in columns)
            cells = [_counted(results, row, shown[name]) for row in found]
            heading = results.set_title(name) if set_name == EVERY_SET else name
            body.append([heading, shown[name], *(cells or [_no_label(results)])])
        if small := len(groups) - len(large):
            reason = not_computed(f"fewer than {results.minimum} people")
            body.append([f"{small} smaller group{'s' * (small > 1)}", reason])
        headings = [_column_name(rows, *column) for column in columns] or ["AUROC"]
        tables[by] = Table([by.capitalize(), "People", *headings], body)
    return tables


def subgroup_charts(results: Results, set_name: str) -> Iterator[Chart]:
    rows = results.table("subgroups").where(set=set_name)
    for by, some in rows.by("by").items():
        sizes = _sizes(results, some)
        for family in LEADING:
            means = some.where(label=f"macro_{family.name}", metric="auroc" + family.suffix)
            points = {
                title(model): {_group_name(row, sizes[row.group]): span(row) for row in own.records}
                for model, own in means.by("model").items()
            }
            if len(means.by("group")) > 1:
                where = "" if set_name == EVERY_SET else f"{results.set_title(set_name)}. "
                about = f"{where}{_over(means.records[0], family)}. {_COUNTS}"
                name = f"{family.name.capitalize()}, by {by}"
                yield forest(name, about, "Macro AUROC", points, 0.5, auroc_limits(points))


def comparisons(results: Results, on_subsets: bool, means_only: bool) -> Table:
    """List the comparisons that this analysis takes part in."""
    body = []
    for row in results.shown(results.comparisons.records):
        wanted = row.label.startswith("macro_") if means_only else row.label.isupper()
        if (
            wanted
            and (row.inputs != ALL_INPUTS) == on_subsets
            and row.metric.startswith("auroc")
            and results.name in (row.analysis, row.reference_analysis)
        ):
            people = results.set_title(row.set) + ", scanned only" * (row.among == "scanned")
            what = label_name(row.label) + (f"\n{row.labels}" if row.labels else "")
            figures = f"{row.value:.3f}", f"{row.reference:.3f}", results.difference(row)
            body.append(
                [contestants(row), people, what, *results.classes(row), *figures, p_value(row.p)]
            )
    columns = ["A against B", "People", "Label", "Positive", "Negative", "AUROC\nA", "AUROC\nB"]
    return Table([*columns, "A \N{MINUS SIGN} B", "p"], body, headings=3)


def contestants(row: Record) -> str:
    ours, theirs = title(row.model), title(row.reference_model)
    if row.analysis != row.reference_analysis:
        ours, theirs = f"{ours} in {row.analysis}", f"{theirs} in {row.reference_analysis}"
    return f"{ours} against {theirs}" + (f"\n{row.inputs}" if row.inputs != ALL_INPUTS else "")


def missing_charts(results: Results, set_name: str, kind: str) -> Iterator[Chart]:
    for family in LEADING:
        keys = {"label": f"macro_{family.name}", "metric": "auroc" + family.suffix}
        rows = {
            model: results.probed(model, "missing_data").where(set=set_name, kind=kind, **keys)
            for model in results.models
        }
        if every := [row for some in rows.values() for row in some.records]:
            name, where = family.name.capitalize(), results.set_title(set_name)
            if kind == "group":
                points = {title(m): dict(map(_loss, some.records)) for m, some in rows.items()}
                about = f"{where}, {among(family)}. {_COUNTS} that the table names"
                yield forest(f"{name}, without a group", about, "Change in macro AUROC", points, 0)
            else:
                about = f"{where}. {_over(every[0], family)}: {results.balance(every[0])}"
                series = [_decline(m, some, results) for m, some in rows.items() if some.records]
                axes = "Share of inputs removed", "Macro AUROC"
                limits = min(0.5, *(row.value for row in every)), 1
                yield Chart(f"{name}, as inputs are lost", about, *axes, series, (0, 1), limits)


def missing_table(results: Results, set_name: str, model: str) -> Table:
    body = []
    for removed, rows in (
        results.probed(model, "missing_data").where(set=set_name).by("removed").items()
    ):
        random = rows.records[0].kind == "random"
        cells = []
        for row in (macro(rows, family) for family in LEADING):
            cells += (
                [f"{row.value:.3f}\n{row.labels}", results.difference(row)]
                if row
                else [_no_label(results), ""]
            )
        people = results.count(max(rows.column("n")))
        body.append([f"{float(removed):.0%} at random" if random else removed, people, *cells])
    columns = ["Stages\nmacro AUROC", "Change", "Causes\nmacro AUROC", "Change"]
    return Table(["Removed", "People", *columns], body)


def _no_label(results: Results) -> str:
    return not_computed(f"no label has {results.minimum} people in each class")


def _over(row: Record, family: Family) -> str:
    return f"Mean over {row.labels}, {among(family)}"


def _sizes(results: Results, rows: Rows) -> dict[str, str]:
    """Write each group's size. Where that is hidden, its classes' sizes must be too."""
    sizes = {name: some.records[0].people for name, some in rows.by("group").items()}
    return dict(zip(sizes, show_counts(list(sizes.values()), results.minimum), strict=True))


def _group_name(row: Record, size: str) -> str:
    name = row.group if len(row.group) <= 26 else f"{row.group[:15]}…{row.group[-10:]}"
    counts = f"{size} people" if is_hidden(size) else f"{row.positives:.0f}/{row.negatives:.0f}"
    return f"{name} ({counts})"


def _column_name(rows: Rows, label: str, metric: str) -> str:
    over = rows.one(label=label, metric=metric).labels
    return f"{label_name(label)}\n{over}" if over else label


def _counted(results: Results, row: Record, size: str) -> str:
    if results.obstacle(row):
        return results.figure(row) if row else not_computed("lacks the labels")
    counts = "" if is_hidden(size) else "\n{} / {}".format(*results.classes(row))
    return results.figure(row, 2) + counts


def _loss(row: Record) -> tuple[str, tuple[float, float, float]]:
    name = f"{row.removed} ({row.positives}/{row.negatives})"
    return name, (row.difference, row.difference_low, row.difference_high)


def _decline(model: str, rows: Rows, results: Results) -> Series:
    x = [0, *map(float, rows.column("removed"))]
    y = [rows.records[0].reference, *rows.column("value")]
    return Series(title(model), x, y, "line and dots", results.models.index(model))
