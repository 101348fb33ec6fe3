"""The steps that run any method: one fit, and the gathering of a model's fits."""

import logging
import shutil
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, cast

import pandas as pd

from demdx import layout
from demdx.devices import Device
from demdx.errors import InputError
from demdx.models import METHODS
from demdx.models.folds import Folds
from demdx.models.interface import FitOptions, SavedModel
from demdx.selection.plan import Plan
from demdx.storage import write_table

log = logging.getLogger(__name__)


def fit_model(
    folder: Path,
    model: str,
    fit: str,
    settings: dict[str, Any],
    seed: int,
    device: Device,
    parts: Sequence[Path] = (),
) -> None:
    """Fit on the training and validation people of one fold, then score those held out."""
    files, method = layout.AnalysisFiles(folder), METHODS[model]
    folds = Folds.read(files, method.scans, method.settings(**settings).learns_from())
    train, validation = folds.train_and_validation(fit)
    if not len(train) or not len(validation):
        count = folds.plan.folds
        raise InputError(f"{folder} has too few people for {count} folds. Use fewer folds.")
    if not (method.tables and train.table.notna().any(axis=None)) and not any(train.scans):
        raise InputError(f"{folder}: no training person has an input for {model}. Check `inputs`.")
    out, work = files.fit(model, fit), files.work(model, fit)
    options = FitOptions(str(out), seed, device, settings, model, work, parts)
    fitted = method.load().fit(train, validation, options)

    scored = {"validation": replace(validation, record=None), "predictions": folds.held_out(fit)}
    for name, people in scored.items():
        chances = fitted.predict(people) if len(people) else pd.DataFrame()
        write_table(folds.predictions(fit, people, chances), out / f"{name}.parquet")
    if method.saved:
        (out / "model").mkdir(exist_ok=True)
        cast(SavedModel, fitted).save(out / "model")
    shutil.rmtree(work, ignore_errors=True)


def gather_predictions(folder: Path, model: str) -> None:
    """Write one row for each person tested, from the fit that held them out."""
    files = layout.AnalysisFiles(folder)
    fits = [files.fit(model, fit) / "predictions.parquet" for fit in Plan.read(files.plan).fits]
    table = pd.concat(map(pd.read_parquet, fits)).sort_values(["cohort", "participant_id"])
    write_table(table, files.predictions(model))
