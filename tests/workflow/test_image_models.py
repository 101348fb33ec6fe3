"""`cnn`, `fusion` and `svm` through the workflow's rules, on simulated scans as if measured."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from commands import command, jobs_run
from grey_people import measured
from lab import write_scan_list
from phantom import Phantom
from studies import clinic_table, write_clinic, write_config

from demdx.check import check_study
from demdx.cli import init
from demdx.errors import InputError
from demdx.mri.files import ScanFiles, scan_id
from demdx.mri.status import write_status


def write_study(table, scans, **settings):
    paths = [Path(f"{person}.nii") for person in table["patient"][:scans]]
    for path in paths:
        path.write_text(path.name)
    write_scan_list(paths)
    cohort = write_clinic(table) | {"scans": "scans.tsv", "simulated": True}
    write_config({"cohorts": {"clinic": cohort}, "evaluation": {"folds": 1}} | settings)


def skip_the_scans_jobs(table):
    """Write what they would, and have the rules find them no work."""
    phantom, random = Phantom.at(8), np.random.default_rng(0)
    for row in table.itertuples():
        scan = ScanFiles(scan_id("clinic", row.patient, f"{row.patient}.nii", "T1w"))
        measured(phantom, scan, random, {} if row.dx == "control" else {row.dx: 1}, row.age)
        write_status(scan.status, "ok", checksum=row.patient)
    with Path("Snakefile").open("a") as file:
        file.write("\n\nwork_left = lambda *_: []\n")


@pytest.mark.parametrize(
    ("model", "scans", "message"),
    [("svm", 9, "two diagnoses"), ("fusion", 2, "usable T1 scans of 3"), ("cnn", 1, "usable")],
)
def test_too_few_scans_are_refused_from_their_list_alone(study_folder, model, scans, message):
    write_study(clinic_table(40), scans, models=["logistic", model])
    with pytest.raises(InputError, match=rf"{model} \(analysis main, fold-0\) needs {message}"):
        check_study(Path("config/config.yaml"))


def test_image_models_are_fitted_and_analyses_share_their_networks(study_folder):
    init(study_folder)
    table, cnn = clinic_table(40), {"epochs": 1}
    analyses = {"age": {"models": ["fusion"], "inputs": {"only": ["mri", "NACCAGE"]}}}
    write_study(table, 35, models=["cnn", "svm"], cnn=cnn, analyses=analyses)
    skip_the_scans_jobs(table[:35])
    fits = [f"results/{one}/fold-0" for one in ("fits/svm", "analyses/age/fits/fusion")]
    output = command(study_folder, "demdx", "run", "--cores", "1", *fits)
    assert output.rindex("count_scans") < output.index("gather_qc")
    jobs = jobs_run(output)
    assert (jobs.count("fit"), jobs.count("fit_inner_cnn")) == (3, 3)
    svm, fusion, cnn = (
        pd.read_parquet(f"{fit}/predictions.parquet") for fit in (*fits, "results/fits/cnn/fold-0")
    )
    has_scan = svm["participant_id"].astype(int) < 35
    assert 0 < has_scan.sum() < len(svm)
    assert svm["p_DE"].notna().equals(has_scan)
    assert fusion["p_DE"].notna().all()
    assert fusion["score_DEMO"].equals(cnn["score_DEMO"])
