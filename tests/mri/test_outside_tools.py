"""SynthStrip and FSL up to the process boundary, and the real programs where they are installed."""

import json
import os
import shutil
from pathlib import Path

import nibabel as nib
import numpy as np
import pytest
from lab import Lab
from mri.scan_helpers import ixi_head, millimetres_apart, turn, written_transform
from scipy.ndimage import binary_fill_holes

from demdx.errors import InputError
from demdx.json_files import read_json
from demdx.mri import engines, fsl
from demdx.mri.engines import SYNTHSTRIP_IMAGE, SynthStrip
from demdx.mri.files import ScanFiles, scan_id
from demdx.mri.flirt import register_scan
from demdx.mri.prepare import prepare_scan
from demdx.mri.programs import PassingError
from demdx.mri.synthstrip import strip_scan
from demdx.simulate.heads import true_transform, write_head

NATIVE = SynthStrip("native", SYNTHSTRIP_IMAGE)
FILES = ScanFiles(scan_id("lab", "1", "head", "T1w"))


@pytest.fixture
def lab(study_folder, monkeypatch):
    lab = Lab(study_folder)
    monkeypatch.setenv("PATH", lab.path)
    monkeypatch.delenv("FSLDIR", raising=False)
    return lab


@pytest.fixture
def head(lab, study_folder):
    (study_folder / "Zoë's scans").mkdir()
    return lab.add_head(study_folder / "Zoë's scans/a $head.nii.gz", seed=1)


def strip(head, tool=NATIVE):
    engines.describe(tool, Path("synthstrip.json"))
    strip_scan(head, tool, Path("synthstrip.json"), FILES.stripped)
    return read_json(FILES.stripped)


def register(head, earlier=FILES.stripped):
    fsl.describe(Path("fsl.json"))
    register_scan(head, earlier, Path("fsl.json"), FILES.registered)
    return read_json(FILES.registered)


def finish(head, earlier):
    prepare_scan(FILES.scan, head, earlier=earlier)
    return read_json(FILES.status)


def tools_named():
    return [tool["Name"] for tool in read_json(FILES.sidecar)["GeneratedBy"]]


def give_ixi(lab, shared, name, transform=None):
    head, real, correlation = ixi_head(shared, name)
    labels = nib.load(next(shared.glob(f"data/ixi/labels/{name}*"))).get_fdata()
    lab.teach(head, binary_fill_holes(labels > 0), real if transform is None else transform)
    return head, real, correlation


def test_synthstrips_mask_feeds_the_built_in_registration(head):
    strip(head)
    assert finish(head, FILES.stripped)["status"] == "ok"
    assert millimetres_apart(written_transform(FILES, head), true_transform(1)) < 1
    assert tools_named() == ["SynthStrip", "demdx", "torch"]


def test_flirts_real_result_comes_through_unchanged(lab, shared):
    head, real, correlation = give_ixi(lab, shared, "IXI174")
    register(head, earlier=None)
    status = finish(head, FILES.registered)
    assert status["status"] == "ok"
    assert millimetres_apart(written_transform(FILES, head), real) < 0.001
    assert status["measures"]["correlation"] == pytest.approx(correlation, abs=0.02)
    assert tools_named() == ["deepbet", "FSL", "demdx", "torch"]


def test_flirts_real_failure_is_rejected(lab, shared):
    upside_down = np.loadtxt(shared / "data/ixi/IXI252_failed_world_to_mni.txt")
    head, _, _ = give_ixi(lab, shared, "IXI252", upside_down)
    strip(head)
    register(head)
    status = finish(head, FILES.registered)
    assert status["status"] == "rejected"
    assert "does not lie as the header says" in status["reason"]


@pytest.mark.parametrize(
    ("script", "reason"),
    [
        ("kill -SEGV $$", "ended by Segmentation fault"),
        ("echo ValueError: odd; exit 1", "ended with status 1. ValueError: odd"),
        ("exit 0", "wrote no usable result"),
    ],
)
def test_a_crash_of_synthstrip_fails_the_scan_to_the_end(lab, head, script, reason):
    lab.misbehave(head, script)
    strip(head)
    register(head)
    status = finish(head, FILES.registered)
    assert status["status"] == "failed"
    assert reason in status["reason"]


@pytest.mark.parametrize(
    "script", ["kill -KILL $$", "exit 143", "exit 125", "echo No space left on device; exit 1"]
)
def test_a_passing_fault_leaves_no_status(lab, head, script):
    lab.misbehave(head, script)
    with pytest.raises(PassingError):
        strip(head)
    assert not FILES.stripped.exists()


@pytest.mark.parametrize("change", [turn([0, 0, 0], [1, 0, 0]), np.diag([1.005, 1.005, 1.005, 1])])
def test_a_mask_on_a_shifted_or_rescaled_grid_is_refused(lab, head, change):
    mask = nib.load(lab.mask(head))
    nib.save(nib.Nifti1Image(mask.get_fdata(), change @ mask.affine), lab.mask(head))
    assert "does not lie on the scan's grid" in strip(head)["reason"]


def test_synthstrip_gets_a_clean_copy_of_a_file_with_a_fourth_axis(lab, head):
    image = nib.load(head)
    nib.save(nib.Nifti1Image(image.get_fdata()[..., None], image.affine), "series.nii")
    shutil.copyfile(lab.mask(head), lab.bin / "masks/other.nii.gz")
    (lab.bin / "masks/other.sh").write_text('cp "$image" given.nii')
    assert strip(Path("series.nii"))["status"] == "ok"
    assert sorted(nib.load("given.nii").shape) == sorted(image.shape)


@pytest.mark.parametrize(
    ("script", "reason"),
    [
        ("kill -SEGV $$", "flirt was ended by Segmentation fault"),
        ("echo nan > flirt.mat; touch moved.nii", "flirt wrote no usable result"),
    ],
)
def test_a_crash_of_flirt_fails_the_scan(lab, head, script, reason):
    (lab.bin / "flirt").write_text(f"#!/bin/bash\n{script}\n")
    strip(head)
    assert reason in register(head)["reason"]


def test_docker_mounts_the_scan_read_only_and_runs_as_the_user(lab, head):
    native = strip(head)["mask"]
    assert strip(head, SynthStrip("docker", SYNTHSTRIP_IMAGE))["mask"] == native
    calls = [json.loads(line) for line in (lab.bin / "docker.calls").read_text().splitlines()]
    assert ["pull", "freesurfer/synthstrip:1.8"] in calls
    assert f"{head}:/in/a__head.nii.gz:ro" in calls[-1]
    assert f"--network none --user {os.getuid()}:{os.getgid()}" in " ".join(calls[-1])


def test_a_missing_engine_is_named_with_those_that_are_there(lab, monkeypatch):
    monkeypatch.setenv("PATH", str(lab.bin))
    with pytest.raises(InputError, match=r"needs apptainer.*to `docker` or `native`"):
        engines.launcher("apptainer")


@pytest.mark.parametrize("engine", ["native", "docker", "apptainer"])
def test_the_real_synthstrip(study_folder, engine):
    """Apptainer's image is named by SYNTHSTRIP_SIF; Docker's must have been pulled."""
    image = os.environ.get("SYNTHSTRIP_SIF", "") if engine == "apptainer" else SYNTHSTRIP_IMAGE
    tool = SynthStrip(engine, image)
    if not (image if engine == "apptainer" else engines.identity(tool)):
        pytest.skip(f"needs the real SynthStrip for the engine {engine}")
    write_head(head := Path("head.nii.gz"), seed=1, atrophy={})
    strip(head, tool)
    assert finish(head, FILES.stripped)["status"] == "ok"


def test_the_real_fsl(study_folder):
    if not fsl.identity():
        pytest.skip("needs the real FSL")
    write_head(head := Path("head.nii.gz"), seed=1, atrophy={})
    register(head, earlier=None)
    assert finish(head, FILES.registered)["status"] == "ok"
    assert millimetres_apart(written_transform(FILES, head), true_transform(1)) < 3
