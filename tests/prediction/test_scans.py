import shutil
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from studies import options

import demdx
from demdx.models.folder import ModelFolder, seal
from demdx.models.manifest import ScanRecipe
from demdx.models.transformer.model import Transformer
from demdx.mri.files import ScanFiles
from demdx.prediction.batch import Batch


def test_a_raw_scan_reaches_its_person_s_visit_and_page(lab, shared, study_folder):
    manifest = ModelFolder.open(lab.model).manifest
    invented = [ScanFiles(f"{n}_T1w", study_folder) for n in range(24)]
    for n, scan in enumerate(invented):
        np.save(scan.embedding, np.random.default_rng(n).normal(size=(768, 4, 4, 4)).astype("f"))
    people = Batch(lab.people[:24]).people(manifest)
    labels = lab.people[:24].filter(regex="^label_").rename(columns=lambda name: name[6:])
    people = replace(people, labels=labels, scans=[[scan] for scan in invented])
    model = Transformer.fit(people, people, options(preset="paper", epochs=2, width=16))
    model.save(folder := shutil.copytree(lab.model, study_folder / "model"))
    tools = {"strip": "deepbet", "registration": "builtin", "weights": "untrained"}
    recipe = ScanRecipe(stages=["embed"], read=True, **tools)
    seal(folder, manifest.model_copy(update={"scans": recipe}))

    shutil.copy(min((shared / "data/ixi/heads").glob("*T1*")), "head.nii.gz")
    listed = {
        "participant_id": ["=a"],
        "path": "head.nii.gz",
        "sequence": "T1w",
        "date": "2020-02-01",
    }
    pd.DataFrame(listed).to_csv("scans.csv", index=False)
    dates = ["2020-01-13", "2023-01-13", "2020-01-13"]
    table = pd.DataFrame({"participant_id": ["=a", "=a", "b"], "visit_date": dates, "NACCAGE": 70})
    scored = demdx.predict(folder, table, scans="scans.csv", out="out")

    (embedding,) = study_folder.glob("out/**/*.embedding.npy")
    scan = ScanFiles(embedding.name.removesuffix(".embedding.npy"), embedding.parent)
    expected = model.predict(replace(Batch(table).people(manifest), scans=[[scan], [], []]))["DE"]
    assert list(scored["p_DE"]) == pytest.approx(list(expected), abs=1e-6)
    assert abs(expected[0] - expected[1]) > 1e-5
    assert list(scored["stage"].notna()) == [True, False, False]
    scanned, later, _ = (page.read_text() for page in sorted(study_folder.glob("out/cases/row-*")))
    assert "data:image/png" in scanned
    assert "No usable scan" in later
