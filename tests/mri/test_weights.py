import hashlib
from pathlib import Path
from urllib.error import URLError

import pytest
import torch
from safetensors import safe_open
from safetensors.torch import load_file
from swin_reference import random_encoder, swin_unetr

from demdx.errors import InputError
from demdx.mri import weights
from demdx.mri.untrained import SEED, untrained_tensors
from demdx.mri.weights import download_weights, export_encoder

QKV = "module.layers2.0.blocks.1.attn.qkv.weight"


@pytest.fixture(scope="module")
def state():
    """A `state_dict` in the published layout, with small stand-ins for the pre-training heads."""
    tensors = {
        "module." + name.replace("linear1", "fc1").replace("linear2", "fc2"): tensor
        for name, tensor in random_encoder().state_dict().items()
    }
    for head in ("norm", "convTrans3d", "rotation_head", "contrastive_head"):
        tensors |= {f"module.{head}.weight": torch.ones(4), f"module.{head}.bias": torch.ones(4)}
    return tensors


def save_checkpoint(folder, state, **options):
    parameter = torch.nn.Parameter(torch.ones(3))
    parameter.grad = torch.ones(3)
    optimizer = torch.optim.AdamW([parameter])
    optimizer.step()
    path = folder / "model_swinvit.pt"
    content = {"global_step": 1000, "state_dict": state, "optimizer": optimizer.state_dict()}
    torch.save(content, path, **options)
    return path


def recorded_source(path):
    with safe_open(path, "pt") as file:
        return file.metadata()["weights"]


def assert_refused(checkpoint, problem):
    out = checkpoint.parent / "encoder.safetensors"
    with pytest.raises(InputError, match=problem) as caught:
        export_encoder(out, checkpoint)
    assert str(checkpoint) in str(caught.value)
    assert "`mri.weights`" in str(caught.value)
    assert not out.exists()


@pytest.mark.parametrize("zipped", [True, False])
def test_a_checkpoint_saved_on_a_gpu_loads_as_in_monai(tmp_path, monkeypatch, state, zipped):
    with monkeypatch.context() as patch:
        patch.setattr(torch.serialization, "location_tag", lambda storage: "cuda:0")
        checkpoint = save_checkpoint(tmp_path, state, _use_new_zipfile_serialization=zipped)
    assert b"cuda:0" in checkpoint.read_bytes()
    out = tmp_path / "new" / "encoder.safetensors"
    export_encoder(out, checkpoint)

    model = swin_unetr()
    model.load_from({"state_dict": state})
    torch.testing.assert_close(load_file(out), dict(model.swinViT.state_dict()), atol=0, rtol=0)
    assert recorded_source(out) == "sha256:" + hashlib.sha256(checkpoint.read_bytes()).hexdigest()


def test_a_copy_of_the_published_file_is_recorded_as_such(tmp_path, monkeypatch, state):
    checkpoint = save_checkpoint(tmp_path, state)
    monkeypatch.setattr(weights, "SHA256", hashlib.sha256(checkpoint.read_bytes()).hexdigest())
    export_encoder(tmp_path / "encoder", checkpoint)
    assert recorded_source(tmp_path / "encoder") == "published"


def test_untrained_weights_ignore_and_keep_the_global_seed(tmp_path):
    for seed in (1, 2):
        before = torch.manual_seed(seed).get_state()
        export_encoder(tmp_path / str(seed))
        assert torch.equal(torch.get_rng_state(), before)
    assert (tmp_path / "1").read_bytes() == (tmp_path / "2").read_bytes()
    assert recorded_source(tmp_path / "1") == "untrained"


def test_untrained_weights_are_those_that_monai_draws():
    torch.manual_seed(SEED)
    torch.testing.assert_close(
        untrained_tensors(), dict(swin_unetr().swinViT.state_dict()), atol=0, rtol=0
    )


def test_refuses_a_checkpoint_that_leaves_tensors_unfilled(tmp_path, state):
    without_mlp = {key: tensor for key, tensor in state.items() if ".mlp." not in key}
    assert_refused(save_checkpoint(tmp_path, without_mlp), "lacks 32 of the encoder's 126")


@pytest.mark.parametrize(
    ("change", "problem"),
    [
        ({QKV: torch.ones(1, 96)}, r"shape \(1, 96\), not \(288, 96\)"),
        ({QKV: torch.full((288, 96), torch.nan)}, "not finite"),
        ({QKV: "text"}, f"lacks 1 .* {QKV}"),
        ({"module.layers3.0.blocks.2.norm1.bias": torch.ones(192)}, "another encoder"),
    ],
)
def test_refuses_tensors_that_do_not_fit(tmp_path, state, change, problem):
    assert_refused(save_checkpoint(tmp_path, state | change), problem)


def test_refuses_a_copy_with_one_changed_bit(tmp_path, state):
    checkpoint = save_checkpoint(tmp_path, state)
    content = bytearray(checkpoint.read_bytes())
    content[content.index(state[QKV].numpy().tobytes())] ^= 1
    checkpoint.write_bytes(content)
    assert_refused(checkpoint, "damaged")


def test_refuses_what_is_not_a_checkpoint(tmp_path, state):
    assert_refused(tmp_path / "absent.pt", "no such file")
    checkpoint = save_checkpoint(tmp_path, state)
    for content in (checkpoint.read_bytes()[:100_000], b"<html>Not found</html>", b""):
        checkpoint.write_bytes(content)
        assert_refused(checkpoint, "damaged")
    torch.save([torch.ones(1)], checkpoint)
    assert_refused(checkpoint, "no `state_dict`")


def test_runs_no_code_from_a_checkpoint(tmp_path):
    marker = tmp_path / "ran"

    class Touch:
        def __reduce__(self):
            return Path.touch, (marker,)

    assert_refused(save_checkpoint(tmp_path, {"extra": Touch()}), "only tensors")
    assert not marker.exists()


def test_offline_the_download_names_the_setting(tmp_path, monkeypatch):
    def offline(url, timeout):
        raise URLError("Name or service not known")

    monkeypatch.setattr("demdx.download.urlopen", offline)
    with pytest.raises(InputError, match=r"model_swinvit\.pt.*not known.*`mri\.weights: PATH`"):
        download_weights(tmp_path / "weights.pt")
