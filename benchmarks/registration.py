"""Time the registration of a stripped 1 mm brain against `niimath -allineate`, on one core.

    python -m benchmarks.registration [HEAD.nii.gz]

Both read the same uncompressed brain and the template, register, resample trilinearly and write.
Importing PyTorch is not counted, since the job has already done that to strip the head. The head
is resampled to 1 mm first; without one, an invented head is used.
"""

import subprocess
import sys
import tempfile
from pathlib import Path

import nibabel as nib
import numpy as np

from benchmarks import compare, cpu_seconds
from demdx.mri import register as registration
from demdx.mri.load import load_scan, save_nifti
from demdx.mri.normalize import extract_brain, normalize
from demdx.mri.resampling import resample
from demdx.mri.strip import brain_mask
from demdx.mri.template import load_template, template_path
from demdx.mri.volume import matrix
from demdx.simulate.heads import write_head


def write_brain(source: Path, path: Path) -> None:
    head = load_scan(source).head
    shape = tuple(int(size) for size in head.spacing * head.data.shape)
    head = resample(head, np.eye(4), shape, head.affine @ matrix(np.diag(1 / head.spacing)))
    brain = extract_brain(head, brain_mask(head))
    save_nifti(path, brain.data, brain.affine, "scanner")


def ours(source: Path, path: Path) -> None:
    load_template.cache_clear()  # Each job starts with nothing in memory.
    registration._template_samples.cache_clear()
    brain = load_scan(source).head
    result = normalize(brain, brain.data > 0, registration.register(brain))
    save_nifti(path, result.image, load_template().affine, "mni")


def niimath(source: Path, path: Path) -> None:
    import niimath as package

    # The binary itself, so that the start of its Python wrapper does not count against it.
    program = next(Path(package.__file__).parent.rglob("bin/niimath*"))
    options = ["-allineate", template_path(), "-final", "linear", "-gz", "0"]
    subprocess.run([program, source, *options, path], check=True, capture_output=True)


def correlation(path: Path) -> float:
    template = load_template().data
    return np.corrcoef(nib.load(path).get_fdata()[template > 0], template[template > 0])[0, 1]


def main(folder: Path) -> None:
    head, brain = folder / "head.nii", folder / "brain.nii"
    if len(sys.argv) > 1:
        head = Path(sys.argv[1])
    else:
        write_head(head, 0, {"ventricles": 0.5})
    write_brain(head, brain)
    our_result, peer_result = folder / "ours.nii", folder / "peer.nii"
    our_time = cpu_seconds(lambda: ours(brain, our_result))
    peer_time = cpu_seconds(lambda: niimath(brain, peer_result))
    compare("Registration", our_time, "niimath -allineate", peer_time)
    print(
        f"Correlation: demdx {correlation(our_result):.3f}, niimath {correlation(peer_result):.3f}"
    )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary:
        main(Path(temporary))
