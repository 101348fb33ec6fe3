"""Time raw heads to embeddings through `demdx run`, against deepbet, FLIRT and MONAI as commands.

    python -m benchmarks.preparation [HEAD.nii.gz ...]

FLIRT counts as 5.4 times `niimath -allineate`, and the peers run on the first head only. Heads are
resampled to 1 mm in a field of view of 176 x 256 x 256 mm first; without any, ten are invented.
"""

import sys
import tempfile
from contextlib import chdir
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks import command_seconds, compare, cpu_seconds
from benchmarks.registration import niimath
from demdx import layout
from demdx.mri.load import load_scan, save_nifti
from demdx.mri.resampling import resample
from demdx.mri.volume import matrix, move
from demdx.simulate.heads import write_head

FLIRT_OVER_NIIMATH = 5.4
SHAPE = (176, 256, 256)
BIN = Path(sys.executable).parent
CONFIG = "cohorts: {heads: {scans: scans.tsv}}\nmri: {weights: untrained}\ndevice: cpu\n"
MONAI = """
import sys, nibabel, torch
from monai.networks.nets import SwinUNETR
image = torch.from_numpy(nibabel.load(sys.argv[1]).get_fdata(dtype="f"))[None, None]
with torch.inference_mode():
    encoder = SwinUNETR(1, 1, feature_size=48).swinViT.eval()
    torch.save(encoder(torch.nn.functional.interpolate(image, (128,) * 3))[-1], "embedding.pt")
"""


def write_1mm(source: Path, out: Path) -> None:
    head = load_scan(source).head
    centre = move(head.affine, np.array(head.data.shape) / 2)
    head = resample(head, np.eye(4), SHAPE, matrix(np.eye(3), centre - np.array(SHAPE) / 2))
    save_nifti(out, (head.data / head.data.max() * 4000).astype(np.int16), head.affine, "scanner")


def main(sources: list[Path]) -> None:
    if not sources:
        sources = [Path(f"invented{seed}.nii") for seed in range(10)]
        for seed, path in enumerate(sources):
            write_head(path, seed, {"ventricles": 0.5})
    heads = [Path(f"{number}.nii.gz") for number in range(len(sources))]
    for source, head in zip(sources, heads, strict=True):
        write_1mm(source, head)
    listed = pd.DataFrame({"path": heads, "sequence": "T1w"}).rename_axis("participant_id")
    listed.to_csv("scans.tsv", sep="\t")
    command_seconds(BIN / "demdx", "init", ".")
    Path("config/config.yaml").write_text(CONFIG)

    prepared = command_seconds(BIN / "demdx", "run", "preprocess", "--cores=1") / len(heads)
    embedded = command_seconds(BIN / "demdx", "run", "embed", "--cores=1") / len(heads)
    assert (pd.read_parquet(layout.QC)["status"] == "ok").all()
    strip = command_seconds(BIN / "deepbet-cli", "-i", heads[0], "-o", "brain.nii.gz")
    moved = cpu_seconds(lambda: niimath(Path("brain.nii.gz"), Path("moved.nii")))
    before = strip + FLIRT_OVER_NIIMATH * moved
    monai = command_seconds(sys.executable, "-c", MONAI, "moved.nii")
    compare("A raw head to its image", prepared, f"deepbet ({strip:.1f} s) and FLIRT", before)
    compare(
        "To its embedding", prepared + embedded, f"those and MONAI ({monai:.1f} s)", before + monai
    )


if __name__ == "__main__":
    given = [Path(name).resolve() for name in sys.argv[1:]]
    with tempfile.TemporaryDirectory() as folder, chdir(folder):
        main(given)
