import shutil
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from studies import MAIN, choose, train, write_clinic

from demdx.prediction.packing import pack_model

MAPPING = """\
id: patient
date: seen_on
variables:
  NACCAGE: age
  NACCMMSE: mmse
  BILLS: bills
  SEX: {column: sex, values: {M: 1, F: 2}}
extra:
  csf: [abeta42]
  referral: {referrer: {kind: category}}
labels:
  NC: {column: dx, positive: [control], negative: [MCI, AD, FTD]}
  MCI: {column: dx, positive: [MCI], negative: [control, AD, FTD]}
  DE: {column: dx, positive: [AD, FTD], negative: [control, MCI]}
  AD: {column: dx, positive: [AD], negative: [control, MCI, FTD]}
  FTD: {column: dx, positive: [FTD], negative: [control, MCI, AD]}
"""


def clinic(people, seed):
    random = np.random.default_rng(seed)
    dx = random.choice(["control", "MCI", "AD", "FTD"], people)
    severity = pd.Series(dx).map({"control": 0, "MCI": 1, "AD": 2, "FTD": 2}).to_numpy()
    table = {
        "patient": [f"secret{seed}x{n:04d}" for n in range(people)],
        "seen_on": "2020-01-13",
        "age": random.integers(50, 90, people),
        "sex": random.choice(["M", "F"], people),
        "mmse": random.binomial(30, 0.97 - 0.17 * severity),
        "bills": np.where(random.random(people) < 0.2, np.nan, random.binomial(3, 0.3 * severity)),
        "abeta42": random.normal(np.where(dx == "AD", 600, 1100), 150).round(4),
        "referrer": ["secret doctor", *random.choice(["<b>gp", "self"], people - 1)],
        "dx": dx,
    }
    return pd.DataFrame(table)


@pytest.fixture(scope="session")
def lab(tmp_path_factory):
    """Model folders whose study has been deleted, with what that study had predicted."""
    study, kept = (tmp_path_factory.mktemp(name) for name in ("study", "elsewhere"))
    here, far = clinic(500, 0), clinic(40, 1)
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(study)
        cohorts = {
            "here": write_clinic(here, kept, MAPPING, "here"),
            "far": write_clinic(far, kept, MAPPING, "far") | {"role": "external"},
        }
        settings = {"models": ["transformer", "catboost"], "evaluation": {"folds": 1}}
        sizes = {"transformer": {"epochs": 60, "width": 32, "learning_rate": 0.01}}
        train(chosen := choose({"cohorts": cohorts, "pool": ["csf"]} | settings | sizes))
        for model in chosen.models:
            pack_model(MAIN.folder, model, seed=0, minimum=11, simulated=model == "transformer")
            shutil.copytree(MAIN.model(model), kept / model)
        predicted = {model: pd.read_parquet(MAIN.predictions(model)) for model in chosen.models}
        people = pd.read_parquet(MAIN.participants)
    shutil.rmtree(study)
    return SimpleNamespace(
        folder=kept,
        model=kept / "transformer",
        mapping=str(kept / "far.yaml"),
        here=here,
        far=far,
        people=people,
        predicted=predicted,
    )
