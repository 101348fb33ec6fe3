"""The case page. Its templates hold the words."""

import importlib
from bisect import bisect
from collections.abc import Iterator
from typing import Any

from markupsafe import Markup

from demdx.errors import InputError
from demdx.models.chances import fewest_inputs
from demdx.models.manifest import COVERAGE, Band, Population
from demdx.reports import findings, percentiles
from demdx.reports.card import describe
from demdx.reports.case import Case, Subject
from demdx.reports.pages import render
from demdx.tables.task import LABEL_NAMES

WORD_EDGES = (0.1, 0.33, 0.67, 0.9)
WORDS = ("very unlikely", "unlikely", "about as likely as not", "likely", "very likely")


def case_page(subject: Subject, template: str = "case/page.html", **more: Any) -> str:
    return render(
        template,
        subject=subject,
        simulated=any(case.manifest.simulated for case in subject.cases.values()),
        names=LABEL_NAMES,
        coverage=COVERAGE,
        findings=findings,
        fewest_inputs=fewest_inputs,
        percent=percent,
        likelihood=likelihood,
        describe=describe,
        track_record=track_record,
        panels=panels,
        **({"changed": None} | more),
    )


def percent(chance: float) -> str:
    """No model is sure, so nothing is rounded to 0% or 100%."""
    return "<1%" if chance < 0.005 else ">99%" if chance >= 0.995 else f"{chance:.0%}"


def likelihood(chance: float) -> str:
    return WORDS[bisect(WORD_EDGES, round(chance, 2))]


def track_record(case: Case, population: Population, question: str, label: str) -> Band | None:
    """Find how the model did among these people when it was as sure as it is of `label`."""
    chance = min(case.chances[label], 1 - 1e-9)
    bands = (band for band in population.bands if band.question == question)
    return next((band for band in bands if band.low <= chance < band.high), None)


def panels(case: Case) -> Iterator[Markup]:
    """A view that `STANDS_ALONE` has controls of its own, and so is live without a diagnosis."""
    yield percentiles.panel(case)
    if name := case.folder.method.view:
        view = importlib.import_module(name)
        try:
            if case.stage or (case.live and getattr(view, "STANDS_ALONE", False)):
                yield view.panel(case)
        except InputError as error:
            yield Markup('<p class="notice">{}</p>').format(str(error))
