"""Dice of the white matter hyperintensities against raters' masks, from the files onwards.

python -m benchmarks.external.lesions FOLDER, which holds NAME_T1, NAME_FLAIR and NAME_GOLD.nii.gz.
"""

import sys
import tempfile
from pathlib import Path

import numpy as np
from scipy import ndimage

from demdx.json_files import read_json
from demdx.morphometry.lesions import WHITE
from demdx.morphometry.measure import measure_scan
from demdx.morphometry.reference import labels_on
from demdx.mri.files import ScanFiles
from demdx.mri.load import load_scan, read_result, save_nifti
from demdx.mri.prepare import prepare_scan
from demdx.mri.resampling import resample
from demdx.mri.volume import Mask, Volume

T1 = "t1_T1w"


def dice(found: Mask, truth: Mask) -> float:
    return float(2 * (found & truth).sum() / (found.sum() + truth.sum()))


def to_own_grid(image: Volume, files: ScanFiles, grid: Volume) -> np.ndarray:
    back = np.linalg.inv(read_json(files.status)["to_template"])
    return resample(image, back, grid.data.shape, grid.affine).data


def thick_slices(flair: Volume) -> Volume:

    step = round(5 / flair.spacing[2])
    averaged = ndimage.uniform_filter1d(flair.data, step, axis=2)
    return Volume(averaged, flair.affine).crop(np.s_[:, :, ::step])


def biased(flair: Volume) -> Volume:
    field = np.linspace(0.8, 1.2, flair.data.shape[1], dtype=np.float32)[:, None]
    return Volume(flair.data * field, flair.affine)


def healed(flair: Volume, truth: Mask) -> Volume:
    """Fill the lesions, and 2 mm around them, with voxels drawn from 4 to 6 mm away."""
    away = ndimage.distance_transform_edt(~truth, flair.spacing)
    ring = flair.data[(away > 4) & (away < 6)]
    ring = ring[ring > np.median(ring) / 2]
    filled = (away <= 2) & (flair.data > np.median(ring))
    data = flair.data.copy()
    data[filled] = np.random.default_rng(0).choice(ring, filled.sum())
    return Volume(data, flair.affine)


def best_threshold(files: ScanFiles, flair: Volume, truth: Mask) -> float:
    """The peer: a threshold inside the atlas's white matter, tuned on this person's own mask."""
    grid = read_result(files.image)
    white = np.isin(labels_on(grid.data.shape, grid.affine), WHITE).astype(np.float32)
    inside = to_own_grid(Volume(white, grid.affine), files, flair) >= 0.5
    levels = np.quantile(flair.data[inside], np.linspace(0.8, 0.999, 40))
    return max(dice(inside & (flair.data > level), truth) for level in levels)


def score(gold: Path, root: Path) -> None:
    def sibling(kind: str) -> Path:
        return gold.with_name(gold.name.replace("GOLD", kind))

    prepare_scan(T1, sibling("T1"), root)
    measure_scan(T1, root=root)
    flair, truth = load_scan(sibling("FLAIR")).head, load_scan(gold).head.data > 0
    print(f"{gold.name}: the raters found {truth.sum() * flair.voxel_ml:.1f} mL")
    versions = {
        "as it is": flair,
        "5 mm slices": thick_slices(flair),
        "40% bias": biased(flair),
        "lesions filled": healed(flair, truth),
    }
    for name, version in versions.items():
        files = ScanFiles("flair_FLAIR", root)
        save_nifti(root / "given.nii", version.data, version.affine, "scanner")
        prepare_scan(files.scan, root / "given.nii", root, t1=T1)
        measure_scan(files.scan, T1, root=root)
        found = to_own_grid(read_result(files.lesions), files, flair) >= 0.5
        ml = read_json(files.measured)["values"]["wmh_total_ml"]
        print(f"  {name}: Dice {dice(found, truth):.2f}, {ml:.1f} mL")
        if version is flair:
            print(f"  best threshold: Dice {best_threshold(files, flair, truth):.2f}")


if __name__ == "__main__":
    for path in sorted(Path(sys.argv[1]).glob("*_GOLD.nii.gz")):
        with tempfile.TemporaryDirectory() as folder:
            score(path, Path(folder))
