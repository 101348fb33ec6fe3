import shutil
import zipfile
from pathlib import Path

import pandas as pd
import pytest
import yaml
from commands import CHECKOUT, command, jobs_run
from lab import Lab
from studies import clinic_table, write_clinic, write_config

from demdx.settings import load_study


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
    Path("results/models/catboost").mkdir(parents=True)
    output = command(study_folder, "snakemake", "harmonize", *arguments)
    assert "Not from these settings, and not used: results/models/catboost\n" in output
    assert set(pd.read_parquet("results/tables/participants.parquet")["cohort"]) == {"clinic"}
    assert not Path("results/simulated").exists()
    assert not Path("results/analyses").exists()


def test_snakemakes_own_arguments(study_folder):
    def run(*arguments):
        return command(study_folder, "demdx", "run", *arguments)

    def recorded():
        return set(pd.read_parquet("results/provenance/steps.parquet")["output"])

    command(study_folder, "demdx", "init", ".")
    study = {"models": ["logistic"], "evaluation": {"folds": 1}, "mri": {"weights": "untrained"}}
    write_config({"cohorts": {"clinic": write_clinic(clinic_table())}} | study)
    assert "rule write_report" in run("--dry-run")
    assert jobs_run(run("--until", "fit")) == ["find_scans", "fit", "harmonize_cohort", "select"]
    assert jobs_run(run("--", "train")) == ["gather_predictions", "train"]
    trained = recorded()

    run("fetch")
    assert jobs_run(run("train")) == ["train"]
    assert recorded() == trained

    assert "write_report" in jobs_run(run())
    settings = Path("results/provenance/settings.yaml").read_text()
    run("--touch", "--config", "seed=1")
    assert Path("results/provenance/settings.yaml").read_text() == settings
    assert {"fit", "score_predictions", "write_report"} < set(jobs_run(run("--config", "seed=1")))


def test_init_overwrites_nothing_and_run_needs_a_study(study_folder):
    write_config({"mine": 1})
    assert "exists already" in command(study_folder, "demdx", "init", ".", fails=True)
    assert Path("config/config.yaml").read_text() == "mine: 1\n"
    assert "not a study folder" in command(study_folder, "demdx", "run", fails=True)


def test_init_writes_the_papers_tools_and_the_doctor_tries_them(study_folder):
    lab = Lab(study_folder)
    (lab.bin / "docker").unlink()
    (lab.bin / "fslreorient2std").unlink()
    command(study_folder, "demdx", "init", "--tools", "paper", ".", PATH=str(lab.bin))
    mri = yaml.safe_load(Path("config/config.yaml").read_text())["mri"]
    assert mri == {"strip": "synthstrip", "engine": "native", "register": "flirt"}
    lab.add_head(Path("head.nii.gz"), seed=0)  # The one that the doctor makes.
    output = command(study_folder, "demdx", "doctor", PATH=lab.path, fails=True)
    assert "ok   Stripping: SynthStrip (native) stripped" in output
    assert "FIX  Registration: `mri.register: flirt` needs FSL's fslreorient2std" in output
    assert "ok   Preparation" in output


def test_the_papers_example_is_a_valid_study(study_folder):
    shutil.copytree(CHECKOUT / "config", "config")
    config = yaml.safe_load(Path("config/examples/xue2024.yaml").read_text())
    Path("data").mkdir()
    for cohort in config["cohorts"].values():
        Path(cohort["tables"]).touch()
        Path(cohort["scans"]).touch()
    study = load_study(config, "xue2024.yaml")
    assert [name for name, role in study.roles.items() if role == "external"] == ["adni", "fhs"]
    assert study.mri.synthstrip().image == "docker://freesurfer/synthstrip:1.8"


def test_the_wheel_carries_the_workflow_and_the_data(tmp_path):
    command(CHECKOUT, "python", "-m", "build", "--no-isolation", "--outdir", tmp_path)
    packed = set(zipfile.ZipFile(next(tmp_path.glob("*.whl"))).namelist())
    needed = [*(CHECKOUT / "workflow").rglob("*"), *(CHECKOUT / "src/demdx").rglob("*")]
    for path in needed:
        if path.is_file() and path.suffix != ".pyc":
            assert "demdx/" + str(path.relative_to(CHECKOUT)).removeprefix("src/demdx/") in packed
