"""Tables and charts of agreement with other evidence, and with clinicians."""

from collections.abc import Iterator

from demdx.evaluation import readers
from demdx.evaluation.evidence import EVERY_STAGE, SEVERITY
from demdx.evaluation.measures import AREAS
from demdx.reports.charts import Chart, forest
from demdx.reports.results import (
    Record,
    Results,
    Rows,
    Table,
    auroc_limits,
    label_name,
    not_computed,
    p_value,
    span,
    title,
    with_interval,
)
from demdx.tables.task import DIAGNOSIS

STRATA = {EVERY_STAGE: "Everyone", **{stage: f"Within {stage}" for stage in DIAGNOSIS.stages}}
RATER_NAMES = {"reader": "Readers alone", "assisted": "Averaged with model", "model": "Model alone"}


def evidence(results: Results, set_name: str, model: str) -> Table:
    """Give a row to each test of each kind of evidence, and a column to each stage."""
    rows = results.table("evidence").where(set=set_name, model=model, between=None)
    body, absent = [], []
    for (name, score), some in _checks(rows).items():
        if some.records[0].note == "not recorded":
            absent.append(name)
            continue
        heading = (
            f"{name}\nagainst {_score_name(score)}" + ", and an input" * some.records[0].is_input
        )
        tests = [test for test in some.by("test") if test]
        if not tests:
            body.append([heading, "", not_computed(some.records[0].note)])
        for test in tests:
            cells = [some.one(stage=s, test=test) or some.one(stage=s, test=None) for s in STRATA]
            body.append([heading, test, *(_test(results, cell) for cell in cells)])
    notes = [
        f"Not computed, as not recorded or behind the labels: {', '.join(dict.fromkeys(absent))}."
    ] * bool(absent)
    return Table(["Evidence", "Test", *STRATA.values()], body, 2, notes)


def post_hoc(results: Results, set_name: str, model: str) -> Table:
    body = [
        [row.evidence, STRATA[row.stage], row.test, row.between, _test(results, row)]
        for row in results.table("evidence").where(set=set_name, model=model).records
        if row.between
    ]
    return Table(["Evidence", "People", "Test", "Levels", "Result"], body, headings=4)


def evidence_charts(results: Results, set_name: str, model: str) -> Iterator[Chart]:
    rows = results.table("evidence_groups").where(set=set_name, model=model)
    for (name, score), some in _checks(rows).items():
        quartiles = {
            f"{STRATA[row.stage]}: {row.level} ({row.people:,.0f})": (
                row.median,
                row.lower_quartile,
                row.upper_quartile,
            )
            for row in some.records
        }
        about = f"{title(model)}, {results.set_title(set_name)}. Medians and quartiles"
        limits = (0, 2 if score == SEVERITY else 1)
        yield forest(name, about, _score_name(score), {"": quartiles}, limits=limits)


def reader_scores(results: Results, panel: str, model: str) -> Table:
    keys = {"panel": panel, "model": model}
    means = results.table("readers").where(reader=readers.MEAN_READER, **keys)
    body = []
    for label, tests in results.table("reader_tests").where(**keys).by("label").items():
        first, cells = tests.records[0], []
        for metric in AREAS if first.test else ():
            rows = [means.one(label=label, metric=metric, rater=r) for r in readers.RATERS]
            cells += [*map(results.figure, rows), _p(tests.one(test=f"Wilcoxon, {metric}"))]
        body.append(
            [label_name(label), *results.classes(first), *(cells or [not_computed(first.note)])]
        )
    names = ["readers", "averaged", "model", "p of the gain"]
    columns = [f"{metric.upper()}\n{name}" for metric in AREAS for name in names]
    return Table(["Label", "Positive", "Negative", *columns], body)


def reader_agreement(results: Results, panel: str, model: str) -> Table:
    measures = [
        readers.BETWEEN_READERS,
        readers.WITH_MODEL,
        readers.KAPPA,
        readers.KAPPA_WITH_MODEL,
    ]
    tests = [f"Brunner-Munzel, {who}" for who in ("readers", "model")]
    body = []
    for label, rows in (
        results.table("reader_tests").where(panel=panel, model=model).by("label").items()
    ):
        if rows.records[0].test:
            cells = [
                not_computed(row.note)
                if row.note
                else with_interval(row.statistic, row.low, row.high, 2)
                for row in (rows.one(test=name) for name in measures)
            ]
            cells += [_p(rows.one(test=name)) for name in tests]
            body.append([label_name(label), f"{rows.records[0].readers:.0f}", *cells])
    return Table(["Label", "Readers", *measures, *(f"{name}\np" for name in tests)], body)


def reader_charts(results: Results, panel: str, model: str) -> Iterator[Chart]:
    keys = {"panel": panel, "model": model, "reader": readers.MEAN_READER}
    for metric, rows in results.table("readers").where(**keys).by("metric").items():
        points = {
            RATER_NAMES[rater]: {
                f"{r.label} ({r.positives}/{r.negatives})": span(r) for r in some.records
            }
            for rater, some in rows.by("rater").items()
        }
        about = f"Panel: {panel}. Mean over readers. Rows give positives/negatives"
        yield forest(
            f"Readers and {title(model)}",
            about,
            metric.upper(),
            points,
            limits=auroc_limits(points),
        )


def _checks(rows: Rows) -> dict[tuple[str, str], Rows]:
    return {
        (name, score): own
        for name, some in rows.by("evidence").items()
        for score, own in some.by("score").items()
    }


def _score_name(score: str) -> str:
    return "Expected stage" if score == SEVERITY else f"P({score})"


def _p(row: Record) -> str:
    return not_computed(row.note) if row.note else p_value(row.p)


def _test(results: Results, row: Record) -> str:
    if row is None or row.note:
        return not_computed(row.note) if row else ""
    statistic = f"{row.statistic:,.0f}" if abs(row.statistic) >= 100 else f"{row.statistic:.2f}"
    by_area = row.auroc is not None and row.test.startswith("Mann-Whitney")
    size = "" if row.between else f", n {results.count(row.n)}"
    return f"p {_p(row)}\n" + (f"AUROC {row.auroc:.2f}" if by_area else statistic) + size
