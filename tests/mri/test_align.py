"""Other sequences, by way of their visit's T1."""

import json

import nibabel as nib
import numpy as np
import pytest
from mri.scan_helpers import ixi_head, millimetres_apart, prepare, turn, written_transform

from demdx.mri.files import ScanFiles, scan_id
from demdx.mri.prepare import prepare_scan
from demdx.mri.status import write_status


def raw(shared, sequence):
    return shared / f"data/ms/raw/patient01_study2_{sequence}.nii.gz"


@pytest.fixture(scope="module")
def t1(shared, tmp_path_factory):
    files, status = prepare(raw(shared, "T1W"), tmp_path_factory.mktemp("visit"))
    assert status["status"] == "ok"
    return files


def aligned(source, t1):
    files = ScanFiles(scan_id("cohort", "01", "other", "FLAIR"), t1.root)
    prepare_scan(files.scan, source, t1.root, t1=t1.scan)
    status = json.loads(files.status.read_text())
    assert status["status"] == "ok"
    return files, status


@pytest.mark.parametrize(
    ("sequence", "motion"),
    [("T2W", turn([4, -3, 5], [5, -6, 4])), ("FLAIR", turn([0, 10, 25], [90, 0, -70]))],
    ids=["the head moved", "another origin"],
)
def test_a_sequence_finds_its_t1_and_takes_its_mask(shared, t1, tmp_path, sequence, motion):
    image, moved = nib.load(raw(shared, sequence)), tmp_path / "moved.nii"
    nib.save(nib.Nifti1Image(image.dataobj, motion @ image.affine), moved)
    files, status = aligned(moved, t1)
    assert status["aligned_to"] == t1.scan
    assert files.mask.read_bytes() == t1.mask.read_bytes()
    as_scanned, of_t1 = (
        written_transform(files, moved) @ motion,
        written_transform(t1, raw(shared, "T1W")),
    )
    assert millimetres_apart(as_scanned, of_t1) < 1.5
    between = np.linalg.solve(of_t1, as_scanned)[:3, :3]
    assert between @ between.T == pytest.approx(np.eye(3), abs=1e-4)


def test_another_head_is_not_forced_onto_the_t1(shared, t1):
    path, flirt, _ = ixi_head(shared, "IXI132")
    files, status = aligned(path, t1)
    assert status["aligned_to"] is None
    assert millimetres_apart(written_transform(files, path), flirt) < 2


def test_without_a_sound_t1_a_t2_goes_straight_to_the_template(shared, t1, tmp_path):
    broken = ScanFiles(t1.scan, tmp_path)
    write_status(broken.status, "failed", "Damaged.")
    files, status = aligned(raw(shared, "T2W"), broken)
    assert status["aligned_to"] is None
    found = written_transform(files, raw(shared, "T2W"))
    assert millimetres_apart(found, written_transform(t1, raw(shared, "T1W"))) < 2
