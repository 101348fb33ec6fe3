"""One embedding at 128x128x128, against MONAI's forward pass with the old voxel order.

Run `python -m benchmarks.embedding`. It takes about a minute, and MONAI needs 5 GB.
"""

import subprocess
import sys
import tempfile
from pathlib import Path

import nibabel as nib
import numpy as np
import torch
from safetensors.torch import save_file
from swin_reference import last_stage, random_encoder, with_old_order

from benchmarks import compare, cpu_seconds
from demdx.mri.embed import crop_and_resize
from demdx.mri.swin import encode

TOLERANCE = 1e-4

# The peak is read from Linux's /proc, since getrusage counts the parent's memory too.
JOB = """
import pathlib, re, sys
from demdx.mri.embed import embed_scan
embed_scan(*map(pathlib.Path, sys.argv[1:]), device="cpu")
status = pathlib.Path("/proc/self/status")
if status.exists():
    kibibytes = int(re.search(r"VmHWM:\\s*(\\d+)", status.read_text())[1])
    print(f"Peak memory of a whole job: {kibibytes * 1024 / 1e9:.2f} GB")
"""


def noisy_brain() -> np.ndarray:
    """Return noise in an ellipsoid as large as a brain, on the template's grid."""
    i, j, k = np.ogrid[:182, :218, :182]
    inside = ((i - 90) / 72) ** 2 + ((j - 108) / 90) ** 2 + ((k - 80) / 76) ** 2 < 1
    return np.random.default_rng(0).random(inside.shape, np.float32) * inside


def run_job(brain: np.ndarray, weights: dict[str, torch.Tensor]) -> np.ndarray:
    """Embed `brain` in a fresh process, as the workflow does, and print what that cost."""
    with tempfile.TemporaryDirectory() as folder:
        image, encoder, out = (Path(folder, name) for name in ("in.nii.gz", "encoder", "out.npy"))
        nib.Nifti1Image(brain, np.eye(4)).to_filename(image)
        save_file(weights, encoder)
        command = [sys.executable, "-c", JOB, image, encoder, out]
        seconds = cpu_seconds(lambda: subprocess.run(command, check=True), repeats=1)
        print(f"A whole job, with start-up and files: {seconds:.3g} s")
        return np.load(out)


def main() -> None:
    brain, reference = noisy_brain(), with_old_order(random_encoder())
    volume, weights = crop_and_resize(torch.from_numpy(brain)), reference.state_dict()
    saved = run_job(brain, weights)

    expected = []
    ours = cpu_seconds(lambda: encode(volume, weights))
    peer = cpu_seconds(lambda: expected.append(last_stage(reference, volume)), repeats=1)
    compare("Embedding, float32", ours, "MONAI", peer)

    difference = np.abs(saved - expected[0].numpy()).max()
    print(f"Largest difference from MONAI: {difference:.1e}")
    if not difference <= TOLERANCE:
        sys.exit(f"The embeddings differ by more than {TOLERANCE}.")


if __name__ == "__main__":
    main()
