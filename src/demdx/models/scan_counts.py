"""Whether enough scans are listed for each model: asked before hours go into processing them."""

from pathlib import Path
from pkgutil import resolve_name
from typing import Any

import pandas as pd

from demdx import layout
from demdx.models import METHODS
from demdx.models.folds import Folds
from demdx.models.interface import FitOptions, People
from demdx.mri.files import ScanFiles
from demdx.selection.plan import Plan

Settings = dict[str, dict[str, Any]]  # Of each model that has a `check`.


def count_scans(folder: Path, name: str, models: Settings) -> None:
    files = layout.AnalysisFiles(folder)
    check_scans(name, Plan.read(files.plan), pd.read_parquet(files.participants), models)
    files.scans_counted.parent.mkdir(exist_ok=True)
    files.scans_counted.touch()


def check_scans(name: str, plan: Plan, table: pd.DataFrame, models: Settings) -> None:
    """Raise what a fit of the analysis would, even if every T1 proved usable."""
    scans: list[list[ScanFiles]] = [[] for _ in range(len(table))]
    for scan, row in plan.scans.items():
        if ScanFiles(scan).sequence == "T1w":
            scans[row].append(ScanFiles(scan))
    labels = pd.DataFrame({label: table[f"label_{label}"] for label in plan.task.labels})
    people = People(plan.task, [], table[[]], labels, scans, table[["primary_diagnosis"]])
    for model, settings in models.items():
        for fit in plan.fits:
            options = FitOptions(f"{model} (analysis {name}, {fit})", 0, "cpu", settings)
            check = resolve_name(METHODS[model].check)
            check(*Folds(plan, table, people).train_and_validation(fit), options)
