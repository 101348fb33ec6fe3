"""The study's report: one page that needs no network and no other file."""

import logging
from collections import Counter
from importlib.metadata import version
from typing import Any

import yaml

from demdx import layout
from demdx.models import METHODS
from demdx.reports.pages import PAGES
from demdx.reports.people import count_exclusions, describe_people
from demdx.reports.results import read_results
from demdx.reports.scans import summarize_scans
from demdx.selection.plan import Plan
from demdx.settings import Analysis, Study
from demdx.tables.task import LABEL_NAMES

log = logging.getLogger(__name__)


def write_report(study: Study, scans_used: bool) -> None:
    scans = summarize_scans() if scans_used else None
    good = scans.good if scans else set()
    # Paths stay out of a page that may be passed on.
    settings = study.model_dump(mode="json", include={"seed", "evaluation", *Analysis.model_fields})
    page = PAGES.get_template("report.html").render(
        analyses={name: _analysis(name, one, good) for name, one in study.every_analysis.items()},
        scans=scans,
        mri=study.mri,
        simulated=any(cohort.is_simulated for cohort in study.cohorts.values()),
        untrained=study.mri.weights == "untrained",
        methods=METHODS,
        label_names=LABEL_NAMES,
        settings=yaml.safe_dump(settings, sort_keys=False, allow_unicode=True),
        version=version("demdx"),
    )
    path = layout.REPORT / "index.html"
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(page, encoding="utf-8")
    log.info("The report is %s", path.resolve())


def _analysis(name: str, analysis: Analysis, good_scans: set[str]) -> dict[str, Any]:
    files = layout.AnalysisFiles.named(name)
    plan = Plan.read(files.plan)
    return {
        "models": analysis.models,
        "visit": analysis.people.visit,
        "folds": plan.folds,
        "groups": Counter(variable.group for variable in plan.variables),
        "cautions": [variable.name for variable in plan.variables if variable.caution],
        "scans": len(good_scans.intersection(plan.scans)),
        "people": describe_people(files, plan, good_scans),
        "exclusions": count_exclusions(files),
        "results": read_results(files, analysis.models),
    }
