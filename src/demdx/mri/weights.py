"""Fetching the Swin UNETR encoder's weights, and checking them once for a whole study."""

import logging
import re
import zipfile
from pathlib import Path
from typing import TYPE_CHECKING

from demdx.download import download
from demdx.errors import InputError
from demdx.fingerprints import file_sha256

# PyTorch is imported where it is used, since the download does not need it.
if TYPE_CHECKING:
    from torch import Tensor

log = logging.getLogger(__name__)

URL = (
    "https://github.com/Project-MONAI/MONAI-extra-test-data/releases/download/0.8.1/"
    "model_swinvit.pt"
)
SHA256 = "1cf19eca3ed0472daf33dedd2f095b118db16edac0fc53d9e878f328ca68c988"

# The published file also holds a final norm and the heads used in pre-training.
ENCODER_KEY = re.compile(r"module\.(patch_embed|layers)")


def download_weights(out: Path) -> None:
    """Download the published `model_swinvit.pt` (411 MB) to `out`."""
    remedy = (
        "Or fetch the file on another machine, copy it here, and name it in the settings "
        "with `mri.weights: PATH`."
    )
    download(URL, out, SHA256, remedy)


def export_encoder(out: Path, checkpoint: Path | None = None) -> None:
    """Write the encoder's tensors to `out` as safetensors, under MONAI's names.

    They come from `checkpoint`, a file in the layout of `model_swinvit.pt` that must fill every
    one of them. Without a checkpoint they are untrained, and the same on every call.
    """
    from safetensors.torch import save

    from demdx.mri.untrained import untrained_tensors

    if checkpoint is None:
        tensors, source = untrained_tensors(), "untrained"
    else:
        tensors = _match(_read_checkpoint(checkpoint), untrained_tensors(), checkpoint)
        source = checkpoint_name(checkpoint)
    out.parent.mkdir(parents=True, exist_ok=True)
    out.write_bytes(save(tensors, metadata={"weights": source}))
    log.info("Wrote the encoder's %d tensors (%s) to %s", len(tensors), source, out)


def checkpoint_name(path: Path) -> str:
    """Name a file of weights by its content, as a model's manifest does."""
    digest = file_sha256(path)
    return "published" if digest == SHA256 else f"sha256:{digest}"


def _read_checkpoint(path: Path) -> "dict[str, Tensor]":
    """Return the checkpoint's encoder tensors under MONAI's names, running no code from it."""
    import torch

    if not path.is_file():
        raise _refusal(path, "there is no such file")
    try:
        zipped = zipfile.is_zipfile(path)
        if zipped:
            _check_archive(path)
        content = torch.load(path, map_location="cpu", weights_only=True, mmap=zipped)
    except OSError as error:
        raise _refusal(path, f"it cannot be read ({error.strerror})") from error
    except Exception as error:  # Unpickling a foreign file can raise almost anything.
        problem = "it is damaged, or is not a PyTorch file that holds only tensors and plain values"
        raise _refusal(path, problem) from error
    state = content.get("state_dict") if isinstance(content, dict) else None
    if not isinstance(state, dict):
        raise _refusal(path, "it has no `state_dict`")
    return {
        key.removeprefix("module.").replace(".mlp.fc", ".mlp.linear"): value
        for key, value in state.items()
        if ENCODER_KEY.match(str(key)) and isinstance(value, torch.Tensor)
    }


def _check_archive(path: Path) -> None:
    """Verify the checksums inside a checkpoint, which PyTorch writes but does not read."""
    with zipfile.ZipFile(path) as archive:
        if damaged := archive.testzip():
            raise zipfile.BadZipFile(f"{damaged} fails its checksum")


def _match(
    found: "dict[str, Tensor]", expected: "dict[str, Tensor]", path: Path
) -> "dict[str, Tensor]":
    """Return `found` in the types of `expected`, if it has just those names and shapes."""
    if missing := [name for name in expected if name not in found]:
        count = f"{len(missing)} of the encoder's {len(expected)} tensors"
        raise _refusal(path, f"it lacks {count}, such as module.{missing[0]}")
    if unknown := [name for name in found if name not in expected]:
        raise _refusal(path, f"it is for another encoder, which has module.{unknown[0]}")
    for name, tensor in found.items():
        if tensor.shape != expected[name].shape:
            shapes = f"{tuple(tensor.shape)}, not {tuple(expected[name].shape)}"
            raise _refusal(path, f"module.{name} has the shape {shapes}")
        if not tensor.isfinite().all():
            raise _refusal(path, f"module.{name} holds values that are not finite")
    return {name: tensor.copy_(found[name].detach()) for name, tensor in expected.items()}


def _refusal(path: Path, problem: str) -> InputError:
    return InputError(
        f"Cannot use the weights in {path}: {problem}. "
        f"Set `mri.weights` to `published`, or to the path of a copy of {URL}"
    )
