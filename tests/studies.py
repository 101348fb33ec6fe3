"""Small studies for the tests, and the steps of the workflow called in this process."""

from pathlib import Path

import numpy as np
import pandas as pd
import yaml

from demdx import layout
from demdx.evaluation.comparisons import compare
from demdx.evaluation.metrics import evaluate
from demdx.evaluation.shortcuts import check_shortcuts
from demdx.explain.probe import probe_model
from demdx.models.fit import fit_model, gather_predictions
from demdx.models.interface import FitOptions, People
from demdx.mri.files import ScanFiles
from demdx.mri.find import find_scans
from demdx.selection.plan import Plan
from demdx.selection.select import select
from demdx.settings import load_study
from demdx.tables.dictionary import Variable
from demdx.tables.harmonize import harmonize, harmonize_cohort
from demdx.tables.mapping import load_mapping
from demdx.tables.task import DIAGNOSIS

MAIN = layout.AnalysisFiles.named("main")
CLINIC_MAPPING = """\
id: patient
date: seen_on
variables:
  NACCAGE: age
  NACCMMSE: mmse
  SEX: {column: sex, values: {M: 1, F: 2}}
extra:
  csf: [abeta42]
labels:
  NC: {column: dx, positive: [control], negative: [AD, FTD]}
  DE: {column: dx, positive: [AD, FTD], negative: [control]}
  AD: {column: dx, positive: [AD], negative: [control, FTD]}
"""


def clinic_table(people=60, seed=0):
    random = np.random.default_rng(seed)
    dx = np.resize(["control", "AD", "control", "FTD", "AD"], people)
    return pd.DataFrame(
        {
            "patient": [f"{n:04d}" for n in range(people)],
            "seen_on": pd.date_range("2020-01-13", periods=people, freq="5D").strftime("%Y-%m-%d"),
            "age": random.integers(50, 90, people),
            "sex": random.choice(["M", "F"], people),
            "mmse": random.binomial(30, np.where(dx == "control", 0.93, 0.72)),
            "abeta42": random.normal(np.where(dx == "AD", 600, 1100), 150).round(1),
            "dx": dx,
        }
    )


def write_clinic(table, folder=Path(), mapping=CLINIC_MAPPING, name="clinic"):
    """Write a table and its mapping, and return the cohort's settings."""
    table.to_csv(folder / f"{name}.csv", index=False)
    (folder / f"{name}.yaml").write_text(mapping)
    return {"format": str(folder / f"{name}.yaml"), "tables": str(folder / f"{name}.csv")}


def read_cohort(cohort):
    return harmonize(load_mapping(cohort["format"]), Path(cohort["tables"]))


def write_config(config, folder=Path()):
    (folder / "config").mkdir(exist_ok=True)
    (folder / "config/config.yaml").write_text(yaml.safe_dump(config))


def choose(config):
    """Harmonize and select, and return the study."""
    study = load_study(config, "config.yaml")
    for name in study.roles:
        harmonize_cohort(
            name, study.cohorts[name].format, study.cohorts[name].tables, study.crosswalk
        )
    find_scans(study.scanned)
    for name, one in study.every_analysis.items():
        folder, folds = layout.AnalysisFiles.named(name).folder, study.evaluation.folds
        select(
            folder,
            study.roles,
            one.choice,
            study.people,
            folds,
            study.seed,
            study.sharing,
        )
    return study


def train(study):
    """Fit and score the main analysis."""
    for model, parent in study.parents.items():
        given = study.model_settings(model), study.seed, "cpu"
        for fit in Plan.read(MAIN.plan).fits:
            fit_model(MAIN.folder, model, fit, *given, parent=parent)
        gather_predictions(MAIN.folder, model)
    settings = study.evaluation
    own = {model: one.folder.manifest.thresholds for model, one in study.untouched.items()}
    evaluate(
        MAIN.folder,
        study.models,
        study.seed,
        settings.minimum_group,
        settings.readers,
        own_thresholds=own,
    )


def examine(study):
    """After `train`: run the main analysis's other checks, which the report needs."""
    settings, seed = study.evaluation, study.seed
    sizes = settings.minimum_group, settings.shapley_people, settings.shapley_permutations
    for model, parent in study.parents.items():
        probe_model(
            MAIN.folder, model, study.model_settings(model), seed, "cpu", *sizes, parent=parent
        )
    check_shortcuts(MAIN.folder, seed, settings.minimum_group)
    compare({"main": study.models}, seed, settings.minimum_group, scans_used=False)


def toy_people(count, seed):
    """People whose `score` tells the stage, and whose `marker` tells AD from LBD."""
    random = np.random.default_rng(seed)
    stage, marker = np.arange(count) % 3, random.integers(0, 2, count)
    table = pd.DataFrame({"score": random.normal(-2.0 * stage), "marker": marker * 1.0})
    table["noise"] = np.where(random.random(count) < 0.3, np.nan, random.normal(size=count))
    labels = pd.DataFrame(np.eye(3)[stage], columns=DIAGNOSIS.stages)
    labels["AD"], labels["LBD"] = labels["DE"] * marker, labels["DE"] * (1 - marker)
    variables = [
        Variable("score", "a"),
        Variable("marker", "a", "category"),
        Variable("noise", "b"),
    ]
    labels = labels.reindex(columns=DIAGNOSIS.labels)
    return People(DIAGNOSIS, variables, table, labels, [[] for _ in range(count)])


def embedded(array, folder, name):
    """A scan that has only an embedding."""
    scan = ScanFiles(f"{name}_T1w", folder)
    np.save(scan.embedding, array.astype(np.float32))
    return scan


def options(seed=0, method="transformer", **settings):
    small = {"epochs": 60, "width": 64} if method == "transformer" else {}
    return FitOptions("test", seed, "cpu", small | settings, method)
