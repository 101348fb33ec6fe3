"""Boosted trees' inputs by TreeSHAP: ranked in the report, and for a person on the case page."""

from collections.abc import Iterable
from typing import TYPE_CHECKING, cast

from markupsafe import Markup

from demdx.models.fusion.parts import SCORE_INPUTS
from demdx.reports.case import Case
from demdx.reports.charts import Chart, Gallery, draw, forest
from demdx.reports.pages import render
from demdx.reports.results import Results, label_name, span
from demdx.tables.dictionary import Variable

if TYPE_CHECKING:
    from demdx.models.boosting import CatBoost

RANKED, RANKED_FOR_ONE = 15, 8


def section(results: Results, gallery: Gallery, model: str) -> Markup:
    names, charts = _names(results.plan.variables), []
    for label, rows in results.probed(model, "tree_shap").by("label").items():
        points = {names[row.input]: span(row) for row in rows.records[:RANKED]}
        among = " with dementia" * (label in results.plan.task.causes)
        about = (
            f"{results.count(rows.records[0].people)} held-out people{among}, with 95% intervals"
        )
        charts.append(forest(label_name(label), about, "Mean size, in log odds", {"": points}, 0))
    return render("methods/trees.html", charts=charts, gallery=gallery, minimum=results.minimum)


def panel(case: Case) -> Markup:
    charts = (_shares(case, label) for label in (case.stage, case.cause) if label)
    drawn = [draw(chart, case.manifest.simulated) for chart in charts if chart.rows]
    return render("methods/trees_panel.html", charts=drawn) if drawn else Markup()


def _shares(case: Case, label: str) -> Chart:
    shares = cast("CatBoost", case.model).tree_shap(case.person, label).iloc[0]
    names, table = _names(case.person.variables), case.person.table
    missing = table.columns[table.iloc[0].isna()]
    points = {
        names[name] + " (missing)" * (name in missing): (share, min(share, 0), max(share, 0))
        for name in shares.abs().sort_values(ascending=False).index[:RANKED_FOR_ONE]
        if (share := shares[name])
    }
    return forest(label_name(label), "", "Log odds: against, and for", {"": points}, 0)


def _names(variables: Iterable[Variable]) -> dict[str, str]:
    return {one.name: one.title for one in (*variables, *SCORE_INPUTS.values())}
