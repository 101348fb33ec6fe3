"""A folder of scans through the workflow: what reruns, and what pybids makes of the results."""

from pathlib import Path

import nibabel as nib
import numpy as np
import pandas as pd
from bids import BIDSLayout
from commands import command, jobs_run
from mri.exports import write_series, write_text
from studies import clinic_table, write_clinic, write_config

from demdx.cli import init
from demdx.simulate.heads import write_head

GATHERING = ["gather_qc", "review_scans"]


def run():
    output = command(Path(), "snakemake", "--cores", "2", "preprocess")
    return jobs_run(output), pd.read_parquet("results/mri/qc.parquet").sort_values("source")


def write_t1(seed):
    write_head(Path("head.nii"), seed, {})
    head = nib.load("head.nii")
    data = (head.get_fdata() / head.get_fdata().max() * 1000).astype(np.int16)
    nib.save(nib.Nifti1Image(data, head.affine), "raw/sub-1_T1w.nii.gz")
    return data, head.affine


def test_a_folder_becomes_bids_derivatives_and_a_decision_prepares_nothing_again(study_folder):
    init(study_folder)
    write_config({"cohorts": {"clinic": write_clinic(clinic_table(5)) | {"scans": "raw"}}})
    write_text("raw/sub-2_T1w.nii.gz", "not an image")
    data, affine = write_t1(seed=1)
    t2 = np.where(data > 100, 1100 - data, data)
    write_series("raw/visit", "Ax T2", t2, affine, PatientID="0001")
    _, qc = run()
    assert qc["status"].tolist() == ["ok", "failed", "ok"]
    assert qc["participant_id"].tolist() == ["0001", "0002", "0001"]
    assert qc["aligned_to"].iloc[2] == qc["scan"].iloc[0]
    indexed = BIDSLayout("results/mri/clinic", is_derivative=True)
    images = indexed.get(
        subject="0001", space="MNI152NLin6Asym", desc="preproc", extension="nii.gz"
    )
    assert sorted(image.entities["suffix"] for image in images) == ["T1w", "T2w"]
    assert images[0].get_metadata()["SkullStripped"] is True
    assert run()[0] == []

    qc[:1].assign(decision="reject").to_csv("review.tsv", sep="\t")
    jobs, qc = run()
    assert (jobs, qc["status"].tolist()) == (GATHERING, ["rejected", "failed", "ok"])

    write_t1(seed=2)  # The T2 follows its T1.
    jobs, qc = run()
    assert jobs == sorted(["find_scans", "prepare_scan", "prepare_scan", *GATHERING])
    assert qc["status"].iloc[0] == "ok"
