import errno
import json
import shutil
from importlib.metadata import version

import nibabel as nib
import numpy as np
import pytest
from fsl.data.image import Image
from fsl.utils.image.resample import resampleToReference
from mri.scan_helpers import ixi_head, millimetres_apart, prepare, turn, written_transform
from nibabel.affines import from_matvec
from nibabel.processing import resample_from_to
from PIL import Image as Picture

from demdx.mri.template import load_template
from demdx.simulate.heads import true_transform, write_head

SEED = 3
SEVERE = {"ventricles": 1, "temporal": 1, "frontal": 1}


@pytest.fixture(scope="module")
def source(tmp_path_factory):
    path = tmp_path_factory.mktemp("raw") / "head.nii.gz"
    write_head(path, SEED, SEVERE)
    return path


@pytest.fixture(scope="module")
def prepared(source, tmp_path_factory):
    return prepare(source, tmp_path_factory.mktemp("results"))


def contents(root):
    return {path.name: path.read_bytes() for path in root.rglob("*") if path.is_file()}


def saved(image, folder):
    nib.save(image, folder / "changed.nii")
    return folder / "changed.nii"


def turned_in_the_voxels(image, to_template, pose, size=140):
    """Move the head by `pose` about the brain, on a 2 mm grid; return it and its true transform."""
    change = pose @ turn([0, 0, 0], -np.linalg.inv(to_template)[:3, 3])
    grid = (size,) * 3, from_matvec(np.eye(3) * 2, [-size] * 3)
    moved = resample_from_to(nib.Nifti1Image(image.get_fdata(), change @ image.affine), grid, 1)
    return moved, to_template @ np.linalg.inv(change)


def assert_found(path, truth, folder):
    files, status = prepare(path, folder / "results")
    assert (status["status"], status["reason"]) == ("ok", None)
    assert millimetres_apart(written_transform(files, path), truth) < 2
    return status


def test_a_severely_atrophied_head_lands_where_it_came_from(source, prepared):
    files, status = prepared
    assert (status["status"], status["reason"]) == ("ok", None)
    assert millimetres_apart(written_transform(files, source), true_transform(SEED)) < 1.5


def test_the_image_runs_from_0_to_1_on_the_template_grid(prepared):
    files, status = prepared
    image, mask, template = nib.load(files.image), nib.load(files.mask), load_template()
    for written in (image, mask):
        assert written.shape == (182, 218, 182)
        assert np.array_equal(written.get_sform(), template.affine)
        assert np.array_equal(written.get_qform(), template.affine)
    data, inside = image.get_fdata(), template.data > 0
    assert (data.min(), data.max()) == (0, 1)
    assert not data[mask.get_fdata() == 0].any()
    correlation = np.corrcoef(data[inside], template.data[inside])[0, 1]
    assert status["measures"]["correlation"] == pytest.approx(correlation, abs=1e-5)


def test_fslpy_reproduces_the_image_from_the_source_and_the_matrix(source, prepared):
    files, _ = prepared
    ours = Image(str(files.image))
    raw = Image(nib.load(source).get_fdata(), header=nib.load(source).header)
    theirs, _ = resampleToReference(raw, ours, written_transform(files, source), smooth=False)
    deep = np.s_[60:120, 70:150, 60:110]
    assert np.corrcoef(ours.data[deep].ravel(), theirs[deep].ravel())[0, 1] > 0.9999


def test_the_sidecar_and_the_picture_describe_the_result(prepared):
    files, _ = prepared
    tools = json.loads(files.sidecar.read_text())["GeneratedBy"]
    assert {tool["Name"]: tool["Version"] for tool in tools}["deepbet"] == version("deepbet")
    axial = np.asarray(Picture.open(files.picture).convert("RGB"))[:, -182:].astype(int)
    outline = axial[..., 0] != axial[..., 1]
    left_on_the_left = nib.as_closest_canonical(nib.load(files.image)).get_fdata()[:, ::-1, 82].T
    assert np.abs(axial[..., 0] - 255 * left_on_the_left)[~outline].max() < 1.5
    assert 400 < outline.sum() < 800


def test_a_rerun_gives_the_same_bytes(source, prepared, tmp_path):
    prepare(source, tmp_path)
    assert len(contents(tmp_path)) == 6
    assert contents(tmp_path) == contents(prepared[0].root)


def test_a_failed_scan_keeps_nothing_from_an_earlier_run(prepared, tmp_path):
    shutil.copytree(prepared[0].root, tmp_path, dirs_exist_ok=True)
    files, status = prepare(tmp_path / "missing.nii.gz", tmp_path)
    reason = "The file cannot be opened: No such file or directory."
    assert status == {"status": "failed", "reason": reason, "measures": {}}
    assert list(contents(tmp_path)) == [files.status.name]


def test_a_full_disk_is_raised_and_leaves_no_status(source, prepared, tmp_path, monkeypatch):
    def fail(*args):
        raise OSError(errno.ENOSPC, "No space left on device")

    shutil.copytree(prepared[0].root, tmp_path, dirs_exist_ok=True)
    monkeypatch.setattr("demdx.mri.prepare.save_picture", fail)
    with pytest.raises(OSError, match="No space"):
        prepare(source, tmp_path)
    assert not list(tmp_path.rglob("*.status.json"))


def test_a_header_that_has_the_head_upside_down_is_rejected_but_kept(source, tmp_path):
    raw = nib.load(source)
    wrong = nib.Nifti1Image(raw.get_fdata(), np.diag([1, 1, -1, 1]) @ raw.affine)
    files, status = prepare(saved(wrong, tmp_path), tmp_path)
    assert status["status"] == "rejected"
    assert files.image.exists()
    assert files.picture.exists()


@pytest.mark.parametrize("content", ["noise", "ball", "speck"])
def test_what_is_not_a_head_is_not_ok(tmp_path, content):
    radius = np.linalg.norm(np.indices((80, 80, 80)) - 40, axis=0)
    noise = np.random.default_rng(0).random(radius.shape)
    data = {"noise": noise, "ball": (radius < 24) + noise / 10, "speck": 1.0 * (radius < 2)}
    image = nib.Nifti1Image(data[content], np.diag([3, 3, 3, 1]))
    _, status = prepare(saved(image, tmp_path), tmp_path)
    assert status["status"] in ("failed", "rejected")
    assert status["reason"]


def test_a_brain_that_is_already_stripped_is_processed(tmp_path):
    brain, pose = load_template().thin(2), turn([8, 0, -5], [30, 0, 0])
    path = saved(nib.Nifti1Image(brain.data, pose @ brain.affine), tmp_path)
    assert assert_found(path, np.linalg.inv(pose), tmp_path)["measures"]["dice"] > 0.97


def test_a_head_far_off_centre_in_a_wide_image_is_found(source, tmp_path):
    pose = turn([0, 0, 0], [90, -80, 70])
    image, truth = turned_in_the_voxels(nib.load(source), true_transform(SEED), pose, size=200)
    assert_found(saved(image, tmp_path), truth, tmp_path)


@pytest.mark.parametrize("name", ["IXI174"])
def test_real_heads_match_flirt(shared, tmp_path, name):
    path, flirt, correlation = ixi_head(shared, name)
    assert assert_found(path, flirt, tmp_path)["measures"]["correlation"] > correlation - 0.01


@pytest.mark.parametrize("degrees", [(45, 0, 0), (-26, 26, 26)])
def test_a_real_head_turned_by_45_degrees_in_the_voxels_is_found(shared, tmp_path, degrees):
    path, flirt, correlation = ixi_head(shared, "IXI338")  # It lies 27 degrees nose up already.
    image, truth = turned_in_the_voxels(nib.load(path), flirt, turn(degrees))
    status = assert_found(saved(image, tmp_path), truth, tmp_path)
    assert status["measures"]["correlation"] > correlation - 0.01


def test_a_real_head_turned_by_45_degrees_in_the_header_is_found(shared, tmp_path):
    path, flirt, _ = ixi_head(shared, "IXI252")
    raw, pose = nib.load(path), turn([0, 45, 0], [200, -150, 90])
    image = nib.Nifti1Image(raw.get_fdata(), pose @ raw.affine)
    assert_found(saved(image, tmp_path), flirt @ np.linalg.inv(pose), tmp_path)
