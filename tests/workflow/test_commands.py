import shutil
import zipfile
from pathlib import Path

import pandas as pd
import pytest
from commands import CHECKOUT, command, jobs_run
from studies import clinic_table, write_clinic, write_config


@pytest.mark.parametrize(
    ("cohort", "settings", "message"),
    [
        ({}, {"evalution": {}}, "Did you mean 'evaluation'"),
        ({"tables": "absent.csv"}, {}, "absent.csv does not exist"),
        ({"format": "oasis2"}, {}, "clinic.csv has no column Subject ID"),
        ({}, {"analyses": {"a": {"inputs": {"drop": ["mrii"]}}}}, "Did you mean 'mri'"),
    ],
)
def test_bad_input_stops_before_any_long_job(study_folder, cohort, settings, message):
    command(study_folder, "demdx", "init", ".")
    Path("scans.tsv").write_text("participant_id\tpath\tsequence\n0001\tclinic.csv\tT1w\n")
    cohort = write_clinic(clinic_table()) | {"scans": "scans.tsv"} | cohort
    write_config({"cohorts": {"clinic": cohort}} | settings)
    output = command(study_folder, "demdx", "run", "--cores", "16", fails=True)
    assert output.count(message) == 1
    assert "Traceback" not in output
    assert set(jobs_run(output)) <= {"harmonize_cohort", "find_scans", "select"}


def test_a_config_file_replaces_the_checkouts_study(study_folder):
    shutil.copytree(CHECKOUT / "config", "config")
    Path("own").mkdir()
    write_config({"cohorts": {"clinic": write_clinic(clinic_table())}}, Path("own"))
    arguments = ["-s", CHECKOUT / "Snakefile", "-c1", "--configfile", "own/config/config.yaml"]
    command(study_folder, "snakemake", "harmonize", *arguments)
    assert set(pd.read_parquet("results/tables/participants.parquet")["cohort"]) == {"clinic"}
    assert not Path("results/simulated").exists()
    assert not Path("results/analyses").exists()


def test_init_overwrites_nothing_and_run_needs_a_study(study_folder):
    write_config({"mine": 1})
    assert "exists already" in command(study_folder, "demdx", "init", ".", fails=True)
    assert Path("config/config.yaml").read_text() == "mine: 1\n"
    assert "not a study folder" in command(study_folder, "demdx", "run", fails=True)


def test_the_wheel_carries_the_workflow_and_the_data(tmp_path):
    command(CHECKOUT, "python", "-m", "build", "--no-isolation", "--outdir", tmp_path)
    packed = set(zipfile.ZipFile(next(tmp_path.glob("*.whl"))).namelist())
    needed = [*(CHECKOUT / "workflow").rglob("*"), *(CHECKOUT / "src/demdx").rglob("*")]
    for path in needed:
        if path.is_file() and path.suffix != ".pyc":
            assert "demdx/" + str(path.relative_to(CHECKOUT)).removeprefix("src/demdx/") in packed
