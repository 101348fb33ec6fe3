"""The steps that run any method: one fit, and the gathering of a model's fits."""

import logging
import shutil
from collections.abc import Collection
from pathlib import Path
from typing import Any, cast

import numpy as np
import pandas as pd

from demdx import layout
from demdx.devices import Device
from demdx.errors import InputError
from demdx.models import METHODS
from demdx.models.interface import FitOptions, People, SavedModel
from demdx.mri.files import ScanFiles
from demdx.mri.manifest import read_scans
from demdx.selection.plan import Plan
from demdx.storage import write_table
from demdx.tables.task import DIAGNOSIS

log = logging.getLogger(__name__)


def fit_model(
    folder: Path, model: str, fit: str, settings: dict[str, Any], seed: int, device: Device
) -> None:
    """Fit on the training and validation people of one fold, then score those held out."""
    files, method = layout.AnalysisFiles(folder), METHODS[model]
    plan, table = Plan.read(files.plan), pd.read_parquet(files.participants)
    scans = read_scans(layout.GOOD_SCANS) if method.embeddings and plan.scans else []
    people = _people(table, plan, {scan.id for scan in scans})
    sets = _sets(table, plan, fit)
    train, validation = (people.take((sets == name).to_numpy()) for name in ("train", "validation"))
    if not len(train) or not len(validation):
        raise InputError(f"{folder} has too few people for {plan.folds} folds. Use fewer folds.")
    if not train.table.notna().any(axis=None) and not any(train.embeddings):
        raise InputError(f"{folder}: no training person has an input for {model}. Check `inputs`.")
    options = FitOptions(f"{files.fit(model, fit)}", seed, device, settings)
    fitted = method.load().fit(train, validation, options)

    scored = (sets.notna() & (sets != "train")).to_numpy()
    chances = fitted.predict(people.take(scored)).reindex(columns=people.task.labels).astype(float)
    predictions = table.loc[scored, ["cohort", "participant_id", "fold"]].assign(
        set=sets.mask(sets == "external", table["cohort"]),
        validation=sets == "validation",
        **{f"p_{label}": chances[label].to_numpy() for label in chances},
    )
    out = files.fit(model, fit)
    for name, held_out in (("validation", True), ("predictions", False)):
        rows = predictions[predictions["validation"] == held_out].drop(columns="validation")
        write_table(rows, out / f"{name}.parquet")
    if method.saved:
        (out / "model").mkdir(exist_ok=True)
        cast(SavedModel, fitted).save(out / "model")


def gather_predictions(folder: Path, model: str) -> None:
    """Write one row for each person tested, from the fit that held them out."""
    files = layout.AnalysisFiles(folder)
    fits = [files.fit(model, fit) / "predictions.parquet" for fit in Plan.read(files.plan).fits]
    table = pd.concat(map(pd.read_parquet, fits)).sort_values(["cohort", "participant_id"])
    write_table(table, files.predictions(model))


def save_model(folder: Path, model: str) -> None:
    """Put the last fit's model where users look for it."""
    files = layout.AnalysisFiles(folder)
    last = files.fit(model, Plan.read(files.plan).fits[-1])
    shutil.copytree(last / "model", files.model(model), dirs_exist_ok=True)


def _people(table: pd.DataFrame, plan: Plan, good_scans: Collection[str]) -> People:
    embeddings: list[list[Path]] = [[] for _ in range(len(table))]
    for scan, row in plan.scans.items():
        if scan in good_scans:
            embeddings[row].append(ScanFiles(scan).embedding)
    labels = pd.DataFrame({label: table[f"label_{label}"] for label in DIAGNOSIS.labels})
    inputs = table[[variable.name for variable in plan.variables]]
    return People(DIAGNOSIS, plan.variables, inputs, labels, embeddings)


def _sets(table: pd.DataFrame, plan: Plan, fit: str) -> "pd.Series[str]":
    """Say what each person is to this fit; null for those whom it has nothing to do with."""
    test, validation = plan.parts(fit)
    fold = table["fold"].to_numpy(float, na_value=np.nan)
    sets = pd.Series("train", table.index, dtype="str")
    sets[fold == validation] = "validation"
    sets[fold == test] = "test" if plan.folds == 1 else "cv"
    sets[np.isnan(fold)] = "external"
    return sets if fit == plan.fits[-1] else sets.mask(sets == "external")
