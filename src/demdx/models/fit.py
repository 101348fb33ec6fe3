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
from demdx.models import Method
from demdx.models.adaptation import adapt
from demdx.models.borrowed import Borrowed, method_of
from demdx.models.folds import Folds
from demdx.models.interface import FitOptions, Model, People, Refitting, SavedModel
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
    parent: Borrowed | None = None,
) -> None:
    """Fit on the training and validation people of one fold, then score those held out."""
    files, method = layout.AnalysisFiles(folder), method_of(model, parent)
    learnt = method.settings(**settings).learns_from()
    folds = Folds.read(files, method.scans, learnt, parent, method.also_reads)
    train, validation = folds.train_and_validation(fit)
    out, work = files.fit(model, fit), files.work(model, fit)
    options = FitOptions(str(out), seed, device, settings, model, work, parts)
    if not (parent and parent.adapt == "none"):
        _check_trainable(f"{folder}: {model}", method, train, validation)
    if parent:
        _check_usable(f"{folder}: {model}", parent, folds.people)
        fitted: Model = adapt(parent.folder.model, parent.adapt, train, validation, options)
    else:
        fitted = method.load().fit(train, validation, options)

    def score(people: People, name: str) -> None:
        chances = fitted.predict(people) if len(people) else pd.DataFrame()
        write_table(folds.predictions(fit, people, chances), out / f"{name}.parquet")

    score(replace(validation, record=None), "validation")
    if isinstance(fitted, Refitting) and not parent:
        fitted = fitted.refit(train, validation, options)
    score(folds.held_out(fit), "predictions")
    if method.saved:
        (out / "model").mkdir(exist_ok=True)
        cast(SavedModel, fitted).save(out / "model")
    shutil.rmtree(work, ignore_errors=True)


def _check_trainable(name: str, method: Method, train: People, validation: People) -> None:
    if not len(train) or not len(validation):
        raise InputError(f"{name} has too few people for its folds. Use fewer folds.")
    if not (method.tables or any(train.scans)):
        raise InputError(f"{name} needs T1 scans, and no training person has a usable one.")
    if not train.present().any():
        raise InputError(f"{name} has no input that any training person has. Check `inputs`.")


def _check_usable(name: str, parent: Borrowed, people: People) -> None:
    read = [one.name for one in parent.folder.manifest.inputs if one.used]
    if not people.table[read].notna().any(axis=None) and not any(people.scans):
        raise InputError(
            f"{name}: nobody here has any input of the model in {parent.source}, such as "
            f"{', '.join(read[:5]) or 'a scan'}. Map the tables to those names."
        )


def gather_predictions(folder: Path, model: str) -> None:
    """Write one row for each person tested, from the fit that held them out."""
    files = layout.AnalysisFiles(folder)
    fits = [files.fit(model, fit) / "predictions.parquet" for fit in Plan.read(files.plan).fits]
    table = pd.concat(map(pd.read_parquet, fits)).sort_values(["cohort", "participant_id"])
    write_table(table, files.predictions(model))
