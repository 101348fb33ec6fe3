import subprocess
import sys

import nibabel as nib
import numpy as np
import pytest
import torch
from monai.transforms import CropForeground, Resize
from safetensors.torch import save_file
from swin_reference import last_stage, random_encoder, with_old_order

from demdx.errors import InputError
from demdx.mri import embed
from demdx.mri.embed import crop_and_resize, embed_scan


@pytest.fixture(scope="module")
def encoder():
    return random_encoder()


@pytest.fixture(scope="module")
def encoder_file(encoder, tmp_path_factory):
    path = tmp_path_factory.mktemp("weights") / "encoder.safetensors"
    save_file(encoder.state_dict(), path)
    return path


@pytest.fixture(scope="module")
def brain():
    """A ball of noise, off centre, that touches one face and is under 128 voxels on one axis."""
    i, j, k = np.ogrid[:182, :218, :182]
    inside = ((i - 85) / 70) ** 2 + ((j - 120) / 88) ** 2 + ((k - 50) / 60) ** 2 < 1
    return np.random.default_rng(0).random(inside.shape, np.float32) * inside


def save_image(path, voxels):
    nib.Nifti1Image(voxels, np.diag([-1.0, 1, 1, 1])).to_filename(path)
    return path


def monai_input(voxels, shape):
    return Resize(shape)(CropForeground()(torch.from_numpy(voxels)[None]))[0].as_tensor()


def test_crops_and_resizes_as_monai_does(brain):
    expected = monai_input(brain, (128, 128, 128))
    torch.testing.assert_close(crop_and_resize(torch.from_numpy(brain)), expected)


def test_the_saved_embedding_equals_monais(tmp_path, monkeypatch, brain, encoder, encoder_file):
    shape = (32, 64, 32)  # MONAI needs 5 GB at full size, which the benchmark covers.
    monkeypatch.setattr(embed, "INPUT_SHAPE", shape)
    out = tmp_path / "new" / "scan.embedding.npy"
    embed_scan(save_image(tmp_path / "scan.nii.gz", brain), encoder_file, out, "cpu")
    expected = last_stage(with_old_order(encoder), monai_input(brain, shape))
    np.testing.assert_allclose(np.load(out), expected, atol=1e-4, rtol=0)


def test_a_job_saves_the_last_stage_without_importing_monai(tmp_path, brain, encoder_file):
    job = (
        "import pathlib, sys; from demdx.mri.embed import embed_scan;"
        "embed_scan(*map(pathlib.Path, sys.argv[1:])); assert 'monai' not in sys.modules"
    )
    image, out = save_image(tmp_path / "scan.nii", brain), tmp_path / "out.npy"
    subprocess.run([sys.executable, "-c", job, image, encoder_file, out], check=True)
    embedding = np.load(out)
    assert (embedding.shape, embedding.dtype) == ((768, 4, 4, 4), np.float32)
    np.testing.assert_allclose(embedding.std(axis=0), 1, atol=1e-3)


@pytest.mark.parametrize(
    "voxels", [np.zeros((4, 4, 4)), np.ones((4, 4, 4, 2)), np.array([[[1, np.nan]]])]
)
def test_refuses_an_image_with_no_usable_brain(tmp_path, encoder_file, voxels):
    with pytest.raises(InputError, match=r"scan\.nii is empty, not finite or not three"):
        embed_scan(save_image(tmp_path / "scan.nii", voxels), encoder_file, tmp_path / "out.npy")
    assert not (tmp_path / "out.npy").exists()


@pytest.mark.parametrize("name", ["scan.nii", "scan.nii.gz"])
def test_names_an_image_that_cannot_be_read(tmp_path, encoder_file, name):
    image = save_image(tmp_path / name, np.random.default_rng(0).random((16, 16, 16)))
    for content in (image.read_bytes()[:5000], b"text" * 200, b""):
        image.write_bytes(content)
        with pytest.raises(InputError, match=f"Cannot read the prepared image .*{name}"):
            embed_scan(image, encoder_file, tmp_path / "out.npy")


def test_names_an_encoder_that_cannot_be_read(tmp_path):
    image = save_image(tmp_path / "scan.nii", np.ones((4, 4, 4)))
    (tmp_path / "damaged").write_bytes(b"text")
    for name in ("damaged", "absent"):
        with pytest.raises(InputError, match=f"Cannot read the encoder .*{name}"):
            embed_scan(image, tmp_path / name, tmp_path / "out.npy")
