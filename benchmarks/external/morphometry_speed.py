"""Time bias correction, tissues, warp and regions against ANTs, on one core.

    python -m benchmarks.external.morphometry_speed [HEAD.nii.gz]

ANTs's programs must be on PATH. Both start from the same stripped brain, as new processes, and find
their own affine. ANTs gets a 1.5 mm template, and is spared modulation and regions. Without a head,
an invented one is used.
"""

import os
import resource
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np

from benchmarks import compare, cpu_seconds
from demdx.mri.load import load_scan, save_nifti
from demdx.mri.normalize import extract_brain
from demdx.mri.resampling import resample
from demdx.mri.strip import brain_mask
from demdx.mri.template import load_template
from demdx.mri.volume import matrix
from demdx.simulate.heads import write_head

OURS = """
from pathlib import Path
from demdx.morphometry.brain import measure_brain
from demdx.mri.load import load_scan, save_nifti
from demdx.mri.normalize import normalize
from demdx.mri.register import register
from demdx.mri.template import load_template
from demdx.mri.volume import Volume

native = load_scan(Path("brain.nii")).head
placed = normalize(native, native.data > 0, register(native))
brain = measure_brain(Volume(placed.image, load_template().affine), placed.mask, placed.to_template)
for name in ("corrected", "grey_matter", "smoothed_grey_matter", "jacobian"):
    save_nifti(Path(f"{name}.nii"), getattr(brain, name).data, getattr(brain, name).affine, "mni")
"""
PEER = """
N4BiasFieldCorrection -d 3 -i brain.nii -x mask.nii -o even.nii
Atropos -d 3 -a even.nii -x mask.nii -i 'KMeans[3]' -c '[5,0]' -m '[0.1,1x1x1]' -o tissue.nii
antsRegistrationSyNQuick.sh -d 3 -n 1 -f template.nii -m even.nii -o ants
"""


def write_inputs(source: Path, folder: Path) -> None:
    head = load_scan(source).head
    brain = extract_brain(head, brain_mask(head))
    save_nifti(folder / "brain.nii", brain.data, brain.affine, "scanner")
    save_nifti(folder / "mask.nii", brain.data > 0, brain.affine, "scanner")
    fine = load_template()
    coarse = resample(fine, np.eye(4), (121, 145, 121), fine.affine @ matrix(np.eye(3) * 1.5))
    save_nifti(folder / "template.nii", coarse.data, coarse.affine, "mni")


def main(folder: Path) -> None:
    def run(*command: str) -> None:
        subprocess.run(command, cwd=folder, check=True, stdout=subprocess.DEVNULL)

    head = Path(sys.argv[1]) if len(sys.argv) > 1 else folder / "head.nii"
    if len(sys.argv) == 1:
        write_head(head, 0, {"ventricles": 0.5})
    write_inputs(head, folder)
    os.environ["ITK_GLOBAL_DEFAULT_NUMBER_OF_THREADS"] = "1"
    ours = cpu_seconds(lambda: run(sys.executable, "-c", OURS))
    print(f"Memory: at most {resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 1e6:.2f} GB")
    compare("Morphometry", ours, "ANTs", cpu_seconds(lambda: run("bash", "-ec", PEER), repeats=1))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary:
        main(Path(temporary))
