"""One embedding a scan, from the frozen Swin UNETR encoder (Xue et al. 2024)."""

import logging
import zlib
from pathlib import Path

import nibabel as nib
import numpy as np
import torch
import torch.nn.functional as F
from nibabel.filebasedimages import ImageFileError
from nibabel.spatialimages import HeaderDataError
from nibabel.wrapstruct import WrapStructError
from safetensors import SafetensorError
from safetensors.torch import load_file
from torch import Tensor

from demdx.devices import Device, choose_device
from demdx.errors import InputError
from demdx.mri.files import ScanFiles
from demdx.mri.status import write_status
from demdx.mri.swin import Weights, encode

log = logging.getLogger(__name__)

INPUT_SHAPE = (128, 128, 128)
UNREADABLE = (OSError, EOFError, zlib.error, ImageFileError, HeaderDataError, WrapStructError)


def embed_prepared(scan: str, encoder: Path, device: Device) -> list[Path]:
    """The workflow's job: embed a prepared scan, and then write its status."""
    files = ScanFiles(scan)
    files.embedding.unlink(missing_ok=True)
    embed_scan(files.image, encoder, files.embedding, device)
    write_status(files.embedded, "ok")
    return [files.embedding]


def embed_scan(image: Path, encoder: Path, out: Path, device: Device = "auto") -> None:
    """Save the 768x4x4x4 float32 embedding of a prepared image to `out`, in NumPy's format.

    `image` is zero outside the brain, and `encoder` comes from `weights.export_encoder`.
    """
    target = choose_device(device)
    volume = crop_and_resize(_read_image(image))
    embedding = encode(volume.to(target), _read_encoder(encoder, target))
    out.parent.mkdir(parents=True, exist_ok=True)
    with out.open("wb") as file:
        np.save(file, embedding.cpu().numpy())
    log.info("Embedded %s on the %s", image, target.type.upper())


def crop_and_resize(volume: Tensor) -> Tensor:
    """Stretch the box around the positive voxels to the encoder's input, averaging by area."""
    foreground = volume > 0
    box = []
    for others in ((1, 2), (0, 2), (0, 1)):
        filled = foreground.any(dim=others).nonzero()
        box.append(slice(int(filled[0]), int(filled[-1]) + 1))
    return F.interpolate(volume[tuple(box)][None, None], INPUT_SHAPE, mode="area")[0, 0]


def _read_image(path: Path) -> Tensor:
    remedy = "Delete the scan's results, and run again to prepare it afresh."
    try:
        voxels = nib.Nifti1Image.from_filename(path).get_fdata(dtype=np.float32)
    except UNREADABLE as error:
        raise InputError(f"Cannot read the prepared image {path}: {error}. {remedy}") from error
    if voxels.ndim != 3 or not np.isfinite(voxels).all() or not (voxels > 0).any():
        raise InputError(f"{path} is empty, not finite or not three-dimensional. {remedy}")
    return torch.from_numpy(voxels)


def _read_encoder(path: Path, device: torch.device) -> Weights:
    try:
        return load_file(path, device=str(device))
    except (OSError, SafetensorError) as error:
        raise InputError(
            f"Cannot read the encoder {path}: {error}. Delete it, and run again to make it afresh."
        ) from error
