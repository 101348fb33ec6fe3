"""Which jobs run after each kind of change, in a study whose folder has an awkward name."""

import json
import os
import re
import shutil
from pathlib import Path

import nibabel as nib
import numpy as np
import pandas as pd
import psutil
import yaml
from commands import CHECKOUT, command, jobs_run
from lab import write_scan_list
from studies import clinic_table, write_clinic, write_config

from demdx.cli import init
from demdx.fingerprints import file_sha256
from demdx.simulate.heads import write_head

HEAD = Path("a head's $scan.nii.gz")
SCANS = [HEAD, "text.nii.gz"]
CONFIG = {
    "mri": {"weights": "untrained"},
    "models": ["transformer"],
    "transformer": {"epochs": 2, "width": 32},
    "evaluation": {"folds": 1},
}
TRAINING = ["fit", "gather_predictions", "pack_model"]


class Study:
    """Runs with a copy of the package, whose modules may be changed."""

    def __init__(self, folder):
        self.package = folder / "package/demdx"
        shutil.copytree(CHECKOUT / "src/demdx", self.package)
        self.target, self.output = "all", ""

    def run(self):
        path = str(self.package.parent)
        self.output = command(Path(), "snakemake", self.target, "--cores", "16", PYTHONPATH=path)
        return [job for job in jobs_run(self.output) if job != self.target]

    def reruns(self, *jobs):
        assert self.run() == sorted(jobs), self.output
        assert jobs or "Nothing to be done" in self.output

    def edit(self, module):
        with (self.package / module).open("a") as file:
            file.write("CHANGED = True\n")


def test_only_what_changed_runs_again(tmp_path, monkeypatch):
    init(tmp_path / "Zoë's study")
    monkeypatch.chdir(tmp_path / "Zoë's study")
    study, table = Study(tmp_path), clinic_table(15)
    write_head(HEAD, seed=1, atrophy={})
    Path("text.nii.gz").write_text("not an image")
    write_scan_list(SCANS)
    config = CONFIG | {"cohorts": {"clinic": write_clinic(table) | {"scans": "scans.tsv"}}}
    write_config(config)
    assert study.run().count("embed_scan") == 1
    check_results(study.output)
    check_provenance()

    study.reruns()

    for path in Path().glob("*.*"):
        os.utime(path)
    study.reruns()

    # Moved as to another disk: with new dates, and here without Snakemake's own records.
    left_out = shutil.ignore_patterns(".snakemake")
    moved = shutil.copytree(Path(), tmp_path / "moved", True, left_out, shutil.copyfile)
    monkeypatch.chdir(moved)
    shutil.rmtree(tmp_path / "Zoë's study")
    study.reruns()

    study.target = "train"  # The report is slow, and `test_commands` shows that it follows.
    write_config(config | {"transformer": {"epochs": 2, "width": 16}})
    study.reruns(*TRAINING)

    table.loc[7, "mmse"] -= 9
    write_clinic(table)
    study.reruns("harmonize_cohort", "select", *TRAINING)

    change_scans(study)

    study.edit("mri/swin.py")  # The embedding comes out as before, so no model is fitted again.
    study.reruns("embed_scan")

    next(Path("results/mri").rglob("*_mask.nii.gz")).unlink()
    study.reruns("prepare_scan")


def change_scans(study):
    old = HEAD.stat()
    write_head(HEAD, seed=2, atrophy={"ventricles": 1})
    os.utime(HEAD, ns=(old.st_atime_ns, old.st_mtime_ns))
    study.reruns("prepare_scan", "gather_qc", "embed_scan", *TRAINING)

    listing = ["find_scans", "select", "gather_qc", *TRAINING]
    write_head(Path("new.nii.gz"), seed=3, atrophy={})
    write_scan_list([*SCANS, "new.nii.gz"])
    study.reruns("prepare_scan", "embed_scan", *listing)

    write_scan_list(SCANS)
    study.reruns(*listing)
    assert len(pd.read_parquet("results/mri/qc.parquet")) == 2


def check_results(output):
    limit = int(re.search(r"Provided resources:.*?(\d+)", output)[1])
    assert 0 < limit < psutil.virtual_memory().total / 1e6
    qc = pd.read_parquet("results/mri/qc.parquet").sort_values("participant_id")
    assert qc["status"].tolist() == ["ok", "failed"]
    assert qc["reason"].notna().tolist() == [False, True]
    image = nib.load(qc["image"].iloc[0]).get_fdata()
    assert (image.shape, image.min(), image.max()) == ((182, 218, 182), 0, 1)
    assert np.load(next(Path("results/mri").rglob("*.npy"))).shape == (768, 4, 4, 4)
    assert "Untrained image encoder" in Path("results/report/index.html").read_text()
    assert Path("results/mri/index.html").read_text().count('"picture": ') == 1
    assert Path("results/models/transformer/weights.safetensors").exists()


def check_provenance():
    folder = Path("results/provenance")
    given = [*map(str, SCANS), "clinic.csv", "clinic.yaml", "scans.tsv"]
    inputs = pd.read_parquet(folder / "inputs.parquet").set_index("path")["sha256"]
    assert inputs.to_dict() == {path: file_sha256(path) for path in given}
    steps = pd.read_parquet(folder / "steps.parquet")
    prepared = steps[steps["step"].str.endswith(":prepare_scan")]
    assert len(prepared) == 2
    assert 500 < prepared["memory_mb"].max() < 2500
    assert (steps["cpu_seconds"] > 0).all()
    assert yaml.safe_load((folder / "settings.yaml").read_text())["transformer"]["width"] == 32
    assert json.loads((folder / "versions.json").read_text())["packages"]["numpy"] == np.__version__
