"""The Disease State Index against logistic regression: time at scale, and real accuracy."""

import argparse
import os
import resource
import tempfile
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pandas as pd
from sklearn.metrics import roc_auc_score
from studies import MAIN, choose

from benchmarks import CHECKOUT, compare, cpu_seconds
from demdx.models import METHODS
from demdx.models.fit import fit_model, gather_predictions
from demdx.models.interface import FitOptions, People
from demdx.reports.methods.dsi import panel
from demdx.selection.plan import Plan
from demdx.tables.dictionary import Variable
from demdx.tables.task import DIAGNOSIS

EXAMPLES = CHECKOUT / "config/examples"
PEOPLE, FOLDS = 50_000, 10
SHARES = {"NC": 0.38, "MCI": 0.17, "AD": 0.3, "VD": 0.03, "FTD": 0.06, "LBD": 0.04, "PSY": 0.02}
GROUPS = {"neuropsychology": 100, "faq": 10, "npiq": 12, "gds": 15, "csf": 4, "ratings": 5}
GROUPS |= {"measurements": 154, "history": 60, "neurological_exam": 40}


def simulated_people() -> People:
    """Seven diagnoses and 400 continuous features, the slowest kind, a fifth of them missing."""
    random = np.random.default_rng(0)
    variables = [
        Variable(f"{g}{n}", g, assay=True) for g, size in GROUPS.items() for n in range(size)
    ]
    which = random.choice(len(SHARES), PEOPLE, p=list(SHARES.values()))
    values = random.normal(random.normal(0, 0.15, (len(SHARES), len(variables)))[which])
    values[random.random(values.shape) < 0.2] = np.nan
    table = pd.DataFrame(values, columns=[variable.name for variable in variables])
    for name, low, high in (("NACCAGE", 50, 95), ("SEX", 1, 3), ("EDUC", 8, 21)):
        variables.append(Variable(name, "history"))
        table[name] = random.integers(low, high, PEOPLE).astype(float)
    labels = pd.DataFrame(np.eye(len(SHARES))[which], columns=list(SHARES)).assign(DE=which > 1)
    labels = labels.reindex(columns=DIAGNOSIS.labels).astype(float)
    return People(DIAGNOSIS, variables, table, labels, [[] for _ in range(PEOPLE)])


def cross_validate(method: str, people: People, folds: int = FOLDS) -> None:
    part = np.arange(len(people)) % FOLDS
    for fold in range(folds):
        test, validation = part == fold, part == (fold + 1) % FOLDS
        parts = people.take(~test & ~validation), people.take(validation)
        model = METHODS[method].load().fit(*parts, FitOptions(method, 0, "cpu", {}, method))
        model.predict(people.take(test))


def speed() -> None:
    people = simulated_people()
    ours = cpu_seconds(lambda: cross_validate("dsi", people), 1)
    print(f"Peak memory: {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6:.1f} GB")
    peer = FOLDS * cpu_seconds(lambda: cross_validate("logistic", people, 1), 1)
    compare("Ten folds of 50,000 x 400", ours, "logistic regression (one fold, times ten)", peer)


def fingerprint() -> None:
    people = simulated_people().take(np.arange(5000))
    model = METHODS["dsi"].load().fit(people, people, FitOptions("dsi", 0, "cpu", {}))
    person = people.take(np.arange(1))
    case = SimpleNamespace(model=model, person=person, fields={}, live=True)
    case.manifest = SimpleNamespace(inputs=[])
    seconds = cpu_seconds(lambda: panel(case), 9)
    print(f"A fingerprint of {person.present().sum()} inputs: {1000 * seconds:.0f} ms")


def accuracy(title: str, cohort: dict, label: str, seeds: int, **more: dict) -> None:
    """Pool the five folds of the pipeline. A cause is scored among people with dementia."""
    areas = []
    for seed in range(seeds):
        choose({"cohorts": {"real": cohort}, "seed": seed} | more)
        areas.append({})
        for method in ("dsi", "logistic"):
            for fit in Plan.read(MAIN.plan).fits:
                fit_model(MAIN.folder, method, fit, {}, seed, "cpu")
            gather_predictions(MAIN.folder, method)
            rows = pd.read_parquet(MAIN.predictions(method))
            rows = rows.merge(pd.read_parquet(MAIN.participants), on="participant_id")
            if label != "DE":
                rows = rows[rows["label_DE"] == 1]
                rows[f"p_{label}"] /= rows["p_DE"]
            areas[-1][method] = roc_auc_score(rows[f"label_{label}"], rows[f"p_{label}"])
    print(f"{title}, {len(rows)} people: AUROC", pd.DataFrame(areas).mean().round(3).to_dict())


def real_tables(data: Path, seeds: int) -> None:
    oasis = {"format": str(EXAMPLES / "oasis1_thickness.yaml"), "tables": data / "oasis"}
    eeg = {"format": str(EXAMPLES / "ds004504.yaml"), "tables": data / "ds004504/participants.tsv"}
    older = {"include": {"NACCAGE": {"min": 60}}}
    accuracy("OASIS-1 with thickness", oasis, "DE", seeds)
    accuracy("The same, from 60 years", oasis, "DE", seeds, people=older)
    accuracy(
        "The same, thickness alone",
        oasis,
        "DE",
        seeds,
        people=older,
        inputs={"only": ["thickness"]},
    )
    accuracy("ds004504, dementia", eeg, "DE", seeds)
    accuracy("ds004504, FTD against AD", eeg, "FTD", seeds)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, help="for accuracy: holds oasis/ and ds004504/")
    parser.add_argument("--seeds", type=int, default=5)
    given = parser.parse_args()
    if given.data:
        data = given.data.resolve()
        with tempfile.TemporaryDirectory() as study:
            os.chdir(study)
            real_tables(data, given.seeds)
    else:
        speed()
        fingerprint()
