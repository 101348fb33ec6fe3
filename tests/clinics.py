"""A simulated parent study, and a simulated clinic with other prevalences and shifted scores."""

import shutil
from contextlib import chdir
from pathlib import Path

import numpy as np
import pandas as pd
from studies import MAIN, choose, train

from demdx.prediction.packing import pack_model
from demdx.simulate.cohort import MEMORY_CLINICS, Design, simulate_cohort
from demdx.simulate.disease import Population

CLINIC = Design(
    "CLINIC",
    Population((25, 25, 20, 0.1, 25, 1, 1, 2, 1, 1), (6, 8, 12, 20, 22, 20, 12), mixed=0.2),
)
SHIFTS = {"NACCMMSE": 3, "NACCMOCA": 3, "ANIMALS": 5, "VEG": 4}  # An easier way of scoring.
NOT_ASKED = ["TRAILA", "TRAILB"]
LABELS = ["NC", "MCI", "DE", "AD", "LBD", "VD", "FTD"]  # Those that are common at the clinic.


def cohort(export, name):
    export.to_csv(f"{name}.csv", index=False)
    return {name: {"format": "nacc", "tables": f"{name}.csv", "simulated": True}}


def parent_model(folder, people, method="transformer", **settings):
    """Train in a study of its own, which is then deleted."""
    (folder / "theirs").mkdir()
    with chdir(folder / "theirs"):
        cohorts = cohort(simulate_cohort(MEMORY_CLINICS, people, 0)[0], "big")
        config = {"cohorts": cohorts, "models": [method], "evaluation": {"folds": 1}}
        train(choose(config | settings))
        pack_model(MAIN.folder, method, 0, 11, simulated=True)
        shutil.move(MAIN.model(method), folder / "big")
    shutil.rmtree(folder / "theirs")
    return folder / "big"


def shifted_clinic(people, seed):
    export = simulate_cohort(CLINIC, people, seed)[0].drop(columns=NOT_ASKED)
    for name, shift in SHIFTS.items():
        top = 30 if name.startswith("NACC") else 77
        scored = export[name].between(0, top)
        export.loc[scored, name] = (export.loc[scored, name] + shift).clip(upper=top)
    return cohort(export, "clinic")


def scored(model):
    people = pd.read_parquet(MAIN.participants).filter(regex="^(participant_id|label_)")
    return pd.read_parquet(Path(MAIN.predictions(model))).merge(people)


def given(table, label):
    """Return a label's truth and probability: for a cause, given dementia."""
    if label in ("NC", "MCI", "DE"):
        return table[f"label_{label}"].to_numpy(), table[f"p_{label}"].to_numpy()
    ill = table[table["label_DE"] == 1]
    return ill[f"label_{label}"].to_numpy(), (ill[f"p_{label}"] / ill["p_DE"]).to_numpy()


def mean_over_labels(measure, model):
    table = scored(model)
    return np.mean([measure(*given(table, label)) for label in LABELS])


def calibration_error(truth, chance, bins=4):
    parts = np.array_split(np.argsort(chance), bins)
    return np.mean([abs(truth[part].mean() - chance[part].mean()) for part in parts])
