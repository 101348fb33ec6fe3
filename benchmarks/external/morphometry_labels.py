"""Measure real heads and compare them with labels. Exits with 1 if a target is missed.

    python -m benchmarks.external.morphometry_labels FOLDER

FOLDER holds `heads/<scan>.nii.gz` and, on the same grids, `labels/<scan>_DLMUSE.nii.gz`, whose
numbers are those of Neuromorphometrics. Overlap is counted on the scan's own grid.
"""

import sys
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd
from morphometry.changes import measure_head
from scipy import ndimage

from demdx.morphometry.atlas import REGIONS
from demdx.mri.load import load_oriented, load_scan

TARGETS = {"hippocampus": (0.78, 0.75), "lateral_ventricle": (0.87, 0.97)}  # Dice, correlation
OTHERS = ("amygdala", "caudate", "putamen", "thalamus", "entorhinal_area", "precuneus")


def score(path: Path, labels: Path) -> Iterator[dict[str, object]]:
    brain, to_template = measure_head(load_scan(path).head)
    truth = load_oriented(labels).head
    to_grid = np.linalg.inv(brain.corrected.affine) @ to_template @ truth.affine
    found = ndimage.affine_transform(brain.labels, to_grid, output_shape=truth.data.shape, order=0)
    modulated = brain.grey_matter.data.sum(dtype=float) * brain.grey_matter.voxel_ml
    for structure in (*TARGETS, *OTHERS):
        for name in (f"{structure}_left", f"{structure}_right"):
            ours, theirs = found == REGIONS[name].number, truth.data == REGIONS[name].number
            yield {
                "scan": path.name.partition("-")[0],
                "structure": structure,
                "dice": 2 * (ours & theirs).sum() / (ours.sum() + theirs.sum()),
                "ml": brain.volumes[name],
                "labelled_ml": theirs.sum() * truth.voxel_ml,
                "modulation": modulated / brain.volumes["grey_matter"],
                "least_jacobian": brain.measures["least_jacobian"],
                "faults": len(brain.faults),
            }


def summarize(rows: pd.DataFrame) -> pd.Series:
    """Each side of each head counts as one case."""
    return pd.Series(
        {
            "dice": rows.dice.mean(),
            "least_dice": rows.dice.min(),
            "correlation": rows.ml.corr(rows.labelled_ml),
            "size_ratio": rows.ml.sum() / rows.labelled_ml.sum(),
        }
    )


def main(folder: Path) -> bool:
    table = pd.DataFrame(
        row
        for path in sorted(folder.glob("heads/*.nii.gz"))
        for row in score(path, folder / "labels" / path.name.replace(".nii", "_DLMUSE.nii"))
    )
    print(table[table.structure.isin(TARGETS)].round(4).to_string(index=False))
    summary = table.groupby("structure", sort=False).apply(summarize)
    print(summary.round(3).to_string())
    reached = summary.loc[list(TARGETS), ["dice", "correlation"]] >= np.array([*TARGETS.values()])
    sound = table.modulation.between(0.99, 1.01) & (table.faults == 0)
    return bool(reached.all(axis=None) and sound.all())


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    sys.exit(not main(Path(sys.argv[1])))
