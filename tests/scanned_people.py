"""Simulated people with measured scans, and fusion fitted to them as the workflow does it."""

from dataclasses import replace

import numpy as np
import pandas as pd

from demdx.layout import AnalysisFiles
from demdx.models.cnn.model import Cnn
from demdx.models.fusion.inner import score_part
from demdx.models.fusion.model import Fusion
from demdx.models.fusion.parts import SCORES_FILE, parts_of
from demdx.models.interface import People
from demdx.mri.files import ScanFiles
from demdx.storage import write_table
from demdx.tables.dictionary import Variable
from demdx.tables.task import DIAGNOSIS


def with_atrophy(phantom, count, folder, seed, severity=1):
    """A quarter each of NC, MCI, AD and FTD. People with MCI have a little of either disease."""
    random, kinds = np.random.default_rng(seed), np.resize(["NC", "MCI", "AD", "FTD"], count)
    grades = {"NC": (0, 0), "MCI": (0.3, 0.6), "AD": (0.7, 1.3), "FTD": (0.7, 1.3)}
    causes = np.where(kinds == "MCI", random.choice(["AD", "FTD"], count), kinds)
    atrophy = [
        {} if kind == "NC" else {cause: severity * random.uniform(*grades[kind])}
        for kind, cause in zip(kinds, causes, strict=True)
    ]
    labels = pd.get_dummies(kinds, dtype=float).eval("DE = AD + FTD")
    return _people(
        phantom, atrophy, labels, pd.DataFrame(index=range(count)), folder / f"a{seed}", random
    )


def half_and_half(phantom, count, folder, seed):
    """Dementia is a high sum of two independent burdens: a scan shows one, a test the other."""
    random = np.random.default_rng(seed)
    seen, tested = random.uniform(0, 2, (2, count))
    ill = (seen + tested > 2) * 1.0
    labels, table = pd.DataFrame({"NC": 1 - ill, "DE": ill}), pd.DataFrame({"test": tested})
    return _people(
        phantom, [{"AD": grade} for grade in seen], labels, table, folder / f"h{seed}", random
    )


def fit_fusion(train, validation, options, folder):
    outer, *inner = parts = parts_of(AnalysisFiles(folder), "fold-0")
    (outer / "model").mkdir(parents=True)
    Cnn.fit(train, validation, options).save(outer / "model")
    for part, path in enumerate(inner):
        write_table(score_part(train, validation, part, options), path / SCORES_FILE)
    return Fusion.fit(train, validation, replace(options, parts=parts))


def _people(phantom, atrophy, labels, table, folder, random):
    scans = [ScanFiles(f"{n}_T1w", folder) for n in range(len(atrophy))]
    for scan, own in zip(scans, atrophy, strict=True):
        phantom.write(scan, random.integers(2**32), own, random.uniform(55, 85))
    variables, labels = (
        [Variable(name, "tests") for name in table],
        labels.reindex(columns=DIAGNOSIS.labels),
    )
    return People(DIAGNOSIS, variables, table, labels, [[scan] for scan in scans])
