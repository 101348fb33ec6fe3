"""Invented people for the tests of the Disease State Index."""

import numpy as np
import pandas as pd

from demdx.models.dsi.model import Dsi
from demdx.models.interface import FitOptions, People
from demdx.tables.dictionary import Variable
from demdx.tables.task import DIAGNOSIS


def diagnosed(diagnoses, columns):
    """People with one diagnosis each, and the variables named as `group/name`."""
    variables = [Variable(*key.split("/")[::-1], assay=True) for key in columns]
    table = pd.DataFrame({key.split("/")[1]: own for key, own in columns.items()}, dtype=float)
    labels = pd.get_dummies(np.array(diagnoses), dtype=float)
    labels["DE"] = 1.0 * ~np.isin(diagnoses, ["NC", "MCI"])
    labels = labels.reindex(columns=DIAGNOSIS.labels)
    return People(DIAGNOSIS, variables, table, labels, [[] for _ in diagnoses])


def clinic(count, seed):
    """Memory tells the stage, amyloid AD, the frontal lobe FTD, and lesions VD."""
    random = np.random.default_rng(seed)
    dx = np.resize(["NC", "MCI", "AD", "NC", "VD", "AD", "FTD", "MCI", "NC", "AD"], count)
    age, sex, education, head, scanner = random.integers(
        [55, 1, 8, 1200, 0], [90, 3, 20, 1800, 2], (count, 5)
    ).T
    stage = np.select([dx == "NC", dx == "MCI"], [0, 1], 2)
    means = {
        "tests/memory": -1.8 * stage - 0.05 * age + 0.2 * education,
        "csf/amyloid": -2 * (dx == "AD") - 0.02 * age,
        "ratings/fazekas": 1.5 * (dx == "VD") + 0.02 * age,
        "measurements/frontal": -2 * np.isin(dx, ["FTD", "VD"]) + head / 200 + scanner,
        "measurements/wmh_ml": 2.0 * (dx == "VD"),
        "history/noise": 0.15 * stage,
    }
    columns = {name: random.normal(mean) for name, mean in means.items()}
    columns["csf/amyloid"][random.random(count) < 0.3] = np.nan
    columns |= {"history/NACCAGE": age, "history/SEX": sex, "history/EDUC": education}
    return diagnosed(dx, columns | {"measurements/ICV": head, "history/scanner": scanner})


def fit(train, validation=None, **settings):
    return Dsi.fit(train, validation or train, FitOptions("test", 0, "cpu", settings, "dsi"))
