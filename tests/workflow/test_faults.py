"""Scans that go wrong under the papers' tools, which are stand-ins here."""

import os
import shutil
import signal
import time
from pathlib import Path

import pandas as pd
import pytest
from commands import command, jobs_run, start
from lab import PAPER, Lab, checksums, write_scan_list
from studies import write_config

from demdx.cli import init

CHAIN = ["prepare_scan", "register_scan", "strip_scan"]


@pytest.fixture
def lab(tmp_path, monkeypatch):
    init(tmp_path / "study")
    monkeypatch.chdir(tmp_path / "study")
    write_config({"cohorts": {"lab": {"scans": "scans.tsv"}}, "mri": PAPER})
    return Lab(tmp_path)


def run(lab, *arguments, **options):
    return command(Path(), "snakemake", "--cores", "2", *arguments, PATH=lab.path, **options)


def outcomes():
    return pd.read_parquet("results/mri/qc.parquet").sort_values("participant_id")


def test_a_crash_is_remembered_and_a_passing_fault_is_not(lab, tmp_path):
    write_config(
        {"cohorts": {"lab": {"scans": "scans.tsv"}}, "mri": PAPER | {"register": "builtin"}}
    )
    heads = [lab.add_head(tmp_path / f"{seed}.nii.gz", seed) for seed in range(2)]
    lab.misbehave(heads[1], "kill -KILL $$")
    write_scan_list(heads)
    run(lab)
    assert outcomes()["status"].tolist() == ["ok", "failed"]
    assert "Killed. The next run tries it again" in outcomes()["reason"].iloc[1]

    lab.misbehave(heads[1], "kill -SEGV $$")
    assert jobs_run(run(lab)) == ["gather_qc", "prepare_scan", "review_scans", "strip_scan"]
    assert "Segmentation fault" in outcomes()["reason"].iloc[1]
    assert "Nothing to be done" in run(lab)

    write_scan_list([*heads, "scans.tsv"])
    output = run(lab, fails=True)
    assert output.count("2 of the 3 scans failed") == 1
    assert "Traceback" not in output

    lab.misbehave(heads[1], "")
    run(lab)
    assert outcomes()["status"].tolist() == ["ok", "ok", "failed"]


def test_after_kill_9_a_plain_rerun_gives_the_same_results(lab, tmp_path):
    head = lab.add_head(tmp_path / "head.nii.gz", seed=1)
    write_scan_list([head])
    assert jobs_run(run(lab)) == sorted(
        [*CHAIN, "find_fsl", "find_scans", "find_synthstrip", "gather_qc", "review_scans"]
    )
    unbroken = checksums(Path())

    image = Path(outcomes()["image"].iloc[0])
    image.unlink()
    with start(Path(), "snakemake", "--cores", "2", PATH=lab.path) as process:
        while not image.exists() and process.poll() is None:
            time.sleep(0.002)
        os.killpg(process.pid, signal.SIGKILL)
    assert checksums(Path()) != unbroken
    assert jobs_run(run(lab)) == ["prepare_scan"]
    assert checksums(Path()) == unbroken

    with (lab.bin / "flirt").open("a") as program:
        program.write("# A new version.\n")
    assert jobs_run(run(lab)) == [
        "find_fsl",
        "gather_qc",
        "prepare_scan",
        "register_scan",
        "review_scans",
    ]

    head.rename(tmp_path / "unmounted")
    assert "1 of the 1 files do not exist" in run(lab, fails=True)
    (tmp_path / "unmounted").rename(head)
    assert jobs_run(run(lab)) == ["find_scans"]


@pytest.mark.parametrize("program", ["mri_synthstrip", "flirt"])
def test_a_missing_tool_is_found_before_any_job(lab, program):
    if shutil.which(program, path=os.defpath):
        pytest.skip(f"{program} is installed")
    (lab.bin / program).unlink()
    write_scan_list(["scans.tsv"])
    output = run(lab, fails=True)
    assert output.count(program + ",") == 1
    assert "Traceback" not in output
    assert not jobs_run(output)
    assert not list(Path("results").glob("*/*"))
