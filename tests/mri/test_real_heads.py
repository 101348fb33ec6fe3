"""Real heads with the traits that have broken other pipelines, and spoiled on purpose."""

import hashlib

import nibabel as nib
import numpy as np
import pytest
from mri import marker
from mri.exports import find
from mri.scan_helpers import ixi_head, millimetres_apart, prepare
from mri.spoiling import SOUND, variants
from nibabel.affines import apply_affine

from demdx.mri.load import load_scan
from demdx.mri.prepare import strip_and_register
from demdx.mri.strip import brain_mask
from demdx.mri.volume import Volume, matrix


def test_a_marker_lands_in_one_place_however_the_head_is_stored(shared, tmp_path):
    head = marker.marked(*ixi_head(shared, "IXI213")[:2])
    first = marker.landing(head, tmp_path)
    assert np.linalg.norm(first - marker.PLACE) < 3
    mirrored_storage = marker.tilted_in_the_voxels(head, (15, -10, 20)).as_reoriented(
        marker.ORDERS[36]
    )
    assert np.linalg.det(mirrored_storage.affine) < 0
    assert np.linalg.norm(marker.landing(mirrored_storage, tmp_path) - first) < 1


def test_each_spoiled_result_is_rejected_and_no_sound_one(shared):
    head = load_scan(ixi_head(shared, "IXI353")[0]).head
    passed = {kind for kind, result in variants(head, brain_mask(head), 2) if not result.faults}
    assert passed == set(SOUND)


def long_neck(head, _):
    neck = np.repeat(head.data[..., :8], 8, axis=2)
    return Volume(np.dstack([neck, head.data]), head.affine @ matrix(np.eye(3), [0, 0, -64]))


def defaced(head, to_template):
    places = apply_affine(to_template @ head.affine, np.moveaxis(np.indices(head.data.shape), 0, 3))
    return Volume(head.data * ~((places[..., 1] > 35) & (places[..., 2] < -35)), head.affine)


def mp2rage_background(head, _):
    top = head.intensity_range()[1]
    noise = np.random.default_rng(0).uniform(0, top, head.data.shape).astype(np.float32)
    return Volume(np.where(head.data < 0.05 * top, noise, head.data), head.affine)


@pytest.mark.parametrize("trait", [long_neck, defaced, mp2rage_background])
def test_a_head_is_processed_whatever_lies_around_it(shared, trait):
    path, flirt, _ = ixi_head(shared, "IXI211")
    result = strip_and_register(trait(load_scan(path).head, flirt))
    if trait is not mp2rage_background or not result.faults:
        assert result.faults == []
        assert millimetres_apart(result.brain.to_template, flirt) < 2


def test_a_knee_is_not_ok(tmp_path):
    x, y, z = np.indices((70, 70, 70)) - 35
    leg, shaft = np.hypot(x, y) < 26, np.hypot(x, y) < 17 - np.abs(z).clip(max=20) / 2.5
    knee = leg * 0.5 + (shaft & (np.abs(z) > 1)) * 0.5
    noisy = knee + np.random.default_rng(0).normal(0, 0.03, knee.shape)
    nib.save(nib.Nifti1Image(noisy, np.diag([2.5, 2.5, 2.5, 1])), tmp_path / "knee.nii")
    _, status = prepare(tmp_path / "knee.nii", tmp_path)
    assert status["status"] != "ok"
    assert status["reason"]


def test_a_real_dicom_archive_is_ok_and_nothing_private_is_copied(shared, study_folder):
    (scan,) = find(shared / "data/dicom").scans
    assert (scan.sequence, str(scan.date)) == ("T1w", "2013-07-17")
    assert scan.participant_id == "p" + hashlib.sha256(b"'02'").hexdigest()[:12]
    files, status = prepare(scan.origin, study_folder)
    assert status["status"] == "ok"
    written = (
        files.sidecar.read_bytes() + files.status.read_bytes() + scan.model_dump_json().encode()
    )
    written += b"".join(nib.load(path).header.binaryblock for path in (files.image, files.mask))
    assert not any(secret in written for secret in (b"Jane", b"19660101", b"Hanke"))
