"""TBM and VBM scores, on simulated maps whose atrophy is known."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from indexed import diagnosed, fit
from phantom import Phantom
from sklearn.metrics import roc_auc_score

from demdx.models.dsi import maps
from demdx.models.dsi.model import Dsi
from demdx.mri.files import ScanFiles
from demdx.mri.status import write_status

DIAGNOSES = ["NC", "AD", "FTD", "LBD"]  # The last has no atrophy here.


@pytest.fixture(scope="module")
def study(tmp_path_factory):
    phantom, folder, diagnoses = Phantom.at(12), tmp_path_factory.mktemp("scans"), DIAGNOSES * 30
    scans = [ScanFiles(f"{seed}_T1w", folder) for seed in range(len(diagnoses))]
    for seed, (scan, diagnosis) in enumerate(zip(scans, diagnoses, strict=True)):
        phantom.write(scan, seed, {diagnosis: 0.6} if diagnosis in ("AD", "FTD") else {})
        write_status(scan.measured, "ok", scanner=["A 3 T", "B 1.5 T", None][seed % 3])
    people = replace(
        diagnosed(diagnoses, {"tests/empty": [np.nan] * 120}), scans=[[s] for s in scans]
    )
    train, validation, test = map(people.take, np.split(np.arange(120), [72, 88]))
    return phantom, fit(train, validation), test


def test_scans_alone_find_the_atrophy_and_tell_the_diagnoses_apart(study):
    phantom, model, test = study
    for cause in ("AD", "FTD"):
        assert roc_auc_score(test.labels[cause], model.predict(test)[cause]) > 0.9
        pair = model.index.outline.pairs.index([0, model.index.outline.diagnoses.index(cause)])
        for weights in model.index.maps.weights[:, pair]:
            assert phantom.regions[cause].ravel()[weights.argmax()]
    assert len(model.index.outline.covariates.scanners) == 2


def test_a_pair_uses_only_its_own_scores_and_noise_wins_no_relevance(study):
    index = study[1].index
    relevance = index.curves["group/MRI measurements"].relevance.reshape(2, 6, 6)
    own = relevance.diagonal(axis1=1, axis2=2)
    assert relevance.sum() == pytest.approx(own.sum())
    alike = index.outline.pairs.index([0, index.outline.diagnoses.index("LBD")])
    assert own[:, alike].max() < 0.5 < 0.7 < np.delete(own, alike, axis=1).min()


def test_a_loaded_model_reads_each_scan_once_and_does_without_one(study, tmp_path, monkeypatch):
    _, model, test = study
    model.save(tmp_path)
    expected, loaded, read, reads = model.predict(test), Dsi.load(tmp_path), maps._read, []
    monkeypatch.setattr(maps, "_read", lambda scan: reads.append(scan) or read(scan))
    for _ in range(2):
        pd.testing.assert_frame_equal(loaded.predict(test), expected)
    assert len(reads) == len(test)
    unscanned = loaded.predict(test.showing(np.zeros(2, bool)))
    assert unscanned["score_AD"].isna().all()
    assert unscanned["AD"].between(0.05, 0.5).all()
