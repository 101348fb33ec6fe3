"""A whole study with scans, in a folder with an awkward name."""

import re
from pathlib import Path

import nibabel as nib
import numpy as np
import pandas as pd
import psutil
from commands import command, jobs_run
from studies import clinic_table, write_clinic, write_config

from demdx.simulate.heads import write_head


def test_a_study_runs_past_bad_scans_and_then_has_nothing_to_do(tmp_path, monkeypatch):
    folder = tmp_path / "Zoë's study"
    command(tmp_path, "demdx", "init", folder)
    monkeypatch.chdir(folder)
    table = clinic_table(15)
    write_head(Path("a head's $scan.nii.gz"), seed=1, atrophy={})
    Path("text.nii.gz").write_text("not an image")
    names = ["a head's $scan.nii.gz", "text.nii.gz", "absent.nii.gz"]
    scans = pd.DataFrame({"participant_id": table["patient"][:3], "path": names, "sequence": "T1w"})
    scans.to_csv("scans.tsv", sep="\t", index=False)
    config = {
        "cohorts": {"clinic": write_clinic(table) | {"scans": "scans.tsv"}},
        "mri": {"weights": "untrained"},
        "transformer": {"epochs": 2},
        "evaluation": {"folds": 1},
    }
    write_config(config)

    output = command(folder, "demdx", "run", "--cores", "16")
    assert jobs_run(output).count("embed_scan") == 1
    limit = int(re.search(r"Provided resources:.*?(\d+)", output)[1])
    assert 0 < limit < psutil.virtual_memory().total / 1e6
    qc = pd.read_parquet("results/mri/qc.parquet").set_index("source").loc[names]
    assert qc["status"].tolist() == ["ok", "failed", "failed"]
    assert qc["reason"].notna().tolist() == [False, True, True]
    image = nib.load(qc["image"].iloc[0]).get_fdata()
    assert (image.shape, image.min(), image.max()) == ((182, 218, 182), 0, 1)
    assert np.load(next(Path("results/mri").rglob("*.npy"))).shape == (768, 4, 4, 4)
    page = Path("results/report/index.html").read_text()
    assert "Untrained image encoder" in page
    assert page.count("<img") == 1
    assert Path("results/models/transformer/weights.safetensors").exists()
    assert "Nothing to be done" in command(folder, "snakemake", "--cores", "16")

    write_config(config | {"transformer": {"epochs": 2, "width": 32}})
    again = ["fit", "gather_predictions", "save_model", "score_predictions", "write_report"]
    assert jobs_run(command(folder, "demdx", "run")) == again

    write_head(Path("absent.nii.gz"), seed=2, atrophy={"ventricles": 1})
    assert jobs_run(command(folder, "demdx", "run")) == sorted(
        [*again, "prepare_scan", "gather_qc", "embed_scan"]
    )
