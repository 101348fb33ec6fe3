"""The study's report: a page for each analysis, which needs no network and describes nobody."""

import importlib
import logging
import shutil
from collections import Counter
from collections.abc import Sequence
from importlib.metadata import version
from pathlib import Path
from typing import Any

import yaml
from markupsafe import Markup

from demdx import layout
from demdx.evaluation import bootstrap, flags, questions, subgroups
from demdx.models import METHODS
from demdx.reports import (
    agreement,
    confounding,
    contrasts,
    decisions,
    explanations,
    measurements,
    people,
    performance,
    summary,
)
from demdx.reports.charts import Gallery
from demdx.reports.harmonization import write_harmonization
from demdx.reports.pages import render
from demdx.reports.results import Results
from demdx.reports.scans import count_scans
from demdx.settings import Analysis, Study
from demdx.tables.task import LABEL_NAMES

log = logging.getLogger(__name__)

FIGURES = layout.REPORT / "figures"
HARMONIZATION = layout.REPORT / "harmonization.html"
# The templates hold the words, and call these modules for their tables and charts.
VIEWS = (agreement, confounding, contrasts, decisions, explanations, people, performance, summary)
CONSTANTS = (bootstrap, flags, questions, subgroups)


def write_report(study: Study, scans_used: bool, measured: Sequence[str] = ()) -> list[Path]:
    """Return the files that were written. `measured` names the analyses with measurements."""
    shutil.rmtree(FIGURES, ignore_errors=True)
    for old in layout.REPORT.glob("analysis-*.html"):
        old.unlink()
    FIGURES.mkdir(parents=True)
    invented = [name for name, cohort in study.cohorts.items() if cohort.is_simulated]
    simulated = bool(invented)
    pages = {layout.MAIN: "index.html"} | {name: f"analysis-{name}.html" for name in study.analyses}
    written = []
    for name, analysis in study.every_analysis.items():
        results, gallery = Results(name, analysis, study), Gallery(FIGURES, name, simulated)
        page = render(
            "report.html",
            **{module.__name__.rpartition(".")[2]: module for module in VIEWS + CONSTANTS},
            results=results,
            gallery=gallery,
            pages=pages,
            simulated=invented,
            scans=count_scans(results.minimum) if scans_used else None,
            groups=Counter(variable.group for variable in results.plan.variables),
            anatomy=measurements.section(results, simulated) if name in measured else "",
            methods=analysis.methods,
            sections=_sections(results, gallery),
            label_names=LABEL_NAMES,
            settings=_settings(study, analysis),
            version=version,
        )
        (layout.REPORT / pages[name]).write_text(page, encoding="utf-8")
        written += [layout.REPORT / pages[name], *gallery.written]
    write_harmonization(layout.RESULTS, HARMONIZATION, study.evaluation.minimum_group, simulated)
    written.append(HARMONIZATION)
    log.info("The report is %s", (layout.REPORT / pages[layout.MAIN]).resolve())
    return written


def _sections(results: Results, gallery: Gallery) -> dict[str, Markup]:
    """Ask each model's method for what it has to show of itself."""
    return {
        name: importlib.import_module(method.view).section(results, gallery, name)
        for name, method in results.analysis.methods.items()
        if method.view
    }


def _settings(study: Study, analysis: Analysis) -> str:
    """Leave out paths, and conditions that list identifiers: the page may be passed on."""
    used = {name for model, how in analysis.methods.items() for name in (model, *how.builds_on)}
    unused = set(METHODS) - used | ({"conversion"} if analysis.task == "diagnosis" else set())
    own = _without_paths(analysis.model_dump(exclude=unused, exclude_none=True))
    if "participant_id" in own["people"]["include"]:
        own["people"]["include"]["participant_id"] = "not shown"
    evaluation = _without_paths(study.evaluation.model_dump(exclude_none=True))
    shown = {"seed": study.seed, "evaluation": evaluation, **own}
    return yaml.safe_dump(shown, sort_keys=False, allow_unicode=True)


def _without_paths(settings: Any) -> Any:
    if isinstance(settings, dict):
        return {key: _without_paths(value) for key, value in settings.items()}
    if isinstance(settings, list | tuple):
        return [_without_paths(value) for value in settings]
    return "not shown" if isinstance(settings, Path) else settings
