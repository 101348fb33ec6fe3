"""Time one scan's whole job, start-up included, against deepbet and FLIRT as commands.

    python benchmarks/preparation.py [HEAD.nii.gz]

FLIRT counts as 5.4 times `niimath -allineate`. The head is resampled to 1 mm in a field of view of
176 x 256 x 256 mm first; without one, an invented head is used.
"""

# ruff: noqa: E402
from measure import compare, cpu_seconds, use_one_core

use_one_core()

import json
import subprocess
import sys
import tempfile
from contextlib import chdir
from pathlib import Path

import numpy as np
from registration import niimath

from demdx.mri.files import ScanFiles, scan_id
from demdx.mri.load import load_scan, save_nifti
from demdx.mri.status import read_json
from demdx.mri.volume import matrix, move, resample
from demdx.reruns.receipts import Call, Receipt
from demdx.simulate.heads import write_head

FLIRT_OVER_NIIMATH = 5.4
SHAPE = (176, 256, 256)
HEAD, BRAIN = Path("head.nii.gz"), Path("brain.nii.gz")


def write_1mm(source: Path) -> None:
    head = load_scan(source).head
    centre = move(head.affine, np.array(head.data.shape) / 2)
    head = resample(head, np.eye(4), SHAPE, matrix(np.eye(3), centre - np.array(SHAPE) / 2))
    save_nifti(HEAD, (head.data / head.data.max() * 4000).astype(np.int16), head.affine, "scanner")


def run(*command: object) -> None:
    subprocess.run([str(word) for word in command], check=True, capture_output=True)


def main(source: Path | None) -> None:
    if not source:
        write_head(source := Path("invented.nii"), 0, {"ventricles": 0.5})
    write_1mm(source)
    files = ScanFiles(scan_id("x", "1", "head", "T1w"))
    given = {"source": str(HEAD)}, {"scan": files.scan}, None, [str(HEAD)], [str(files.status)]
    call = json.dumps(vars(Call("demdx.mri.prepare:prepare_scan", "", *given)))
    ours = cpu_seconds(lambda: run(sys.executable, "-m", "demdx.step", "log", call, 1, 2500, 15))
    assert read_json(files.status)["status"] == "ok"
    deepbet = Path(sys.executable).with_name("deepbet-cli")
    strip = cpu_seconds(lambda: run(deepbet, "-i", HEAD, "-o", BRAIN))
    register = FLIRT_OVER_NIIMATH * cpu_seconds(lambda: niimath(BRAIN, Path("moved.nii")))
    compare("A raw head", ours, f"deepbet ({strip:.1f} s) and FLIRT", strip + register)
    print(f"Peak memory: {Receipt.read(str(files.status)).memory_mb} MB")


if __name__ == "__main__":
    given_head = Path(sys.argv[1]).resolve() if sys.argv[1:] else None
    with tempfile.TemporaryDirectory() as folder, chdir(folder):
        main(given_head)
