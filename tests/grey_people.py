"""Simulated people with grey matter maps, an age, a sex and a head size."""

import numpy as np
import pandas as pd

from demdx.models.interface import People
from demdx.mri.files import ScanFiles
from demdx.mri.status import write_status
from demdx.tables.dictionary import Variable
from demdx.tables.task import DIAGNOSIS


def measured(phantom, scan, random, atrophy, age):
    phantom.write(scan, random.integers(2**32), atrophy, age)
    write_status(scan.measured, "ok", values={"intracranial_ml": random.normal(1450, 130)})
    return scan


def grey_people(phantom, kinds, folder, seed, grades=(0.4, 1.0), ages=None):
    """`kinds` are NC or causes, each of which shrinks its region by a grade within `grades`."""
    random, kinds = np.random.default_rng(seed), np.asarray(kinds)
    ages = random.uniform(55, 85, len(kinds)) if ages is None else ages
    scans = []
    for number, (kind, age) in enumerate(zip(kinds, ages, strict=True)):
        atrophy = {} if kind == "NC" else {kind: random.uniform(*grades)}
        scan = ScanFiles(f"{seed}-{number}_T1w", folder)
        scans.append([measured(phantom, scan, random, atrophy, age)])
    labels = pd.get_dummies(kinds, dtype=float).assign(DE=(kinds != "NC") * 1.0)
    table = pd.DataFrame({"NACCAGE": ages, "SEX": random.integers(1, 3, len(kinds)) * 1.0})
    variables = [Variable("NACCAGE", "history"), Variable("SEX", "history", "category")]
    return People(DIAGNOSIS, variables, table, labels.reindex(columns=DIAGNOSIS.labels), scans)
