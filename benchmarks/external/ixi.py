"""Prepare real heads and compare each with FLIRT's result. Exits with 1 if any falls short.

    python -m benchmarks.external.ixi FOLDER

FOLDER holds `heads/<scan>_T1.nii.gz` and `scans.tsv`, whose columns are `scan`, FLIRT's
correlation `flirt_r`, and `m00` to `m23`, its matrix from scan to MNI millimetres.
"""

import json
import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
from fsl.data.image import Image
from fsl.transform.flirt import fromFlirt

from demdx.mri.files import ScanFiles, scan_id
from demdx.mri.prepare import prepare_scan
from demdx.mri.template import load_template
from demdx.mri.volume import move


def score(source: Path, flirt: pd.Series, root: Path) -> dict[str, object]:
    files = ScanFiles(scan_id("ixi", "head", "source", "T1w"), root)
    prepare_scan(files.scan, source, root)
    status = json.loads(files.status.read_text())
    if status["status"] == "failed":
        return {"status": "failed"}
    images = Image(str(source)), Image(str(files.image))
    ours = fromFlirt(np.loadtxt(files.matrix), *images, "world", "world")
    theirs = np.vstack([flirt["m00":"m23"].to_numpy(float).reshape(3, 4), [0, 0, 0, 1]])
    template = load_template()
    points = move(template.affine, np.argwhere(template.data > 0))
    apart = np.linalg.norm(move(ours @ np.linalg.inv(theirs), points) - points, axis=1)
    return {
        "status": status["status"],
        "over_flirt": status["measures"]["correlation"] - flirt["flirt_r"],
        "mm_from_flirt": np.median(apart),
        **status["measures"],
    }


def main(folder: Path, root: Path) -> bool:
    scans = pd.read_csv(folder / "scans.tsv", sep="\t", index_col="scan")
    rows = [score(folder / f"heads/{name}_T1.nii.gz", row, root) for name, row in scans.iterrows()]
    table = pd.DataFrame(rows, scans.index)
    print(table.round(3).to_string())
    print(table.drop(columns="status").agg(["min", "median", "max"]).round(3).to_string())
    good = table.eval("status == 'ok' and over_flirt >= -0.01 and mm_from_flirt <= 2")
    print(f"{good.sum()} of {len(good)} are ok, within 0.01 of FLIRT or above, and within 2 mm")
    return bool(good.all())


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    with tempfile.TemporaryDirectory() as temporary:
        sys.exit(not main(Path(sys.argv[1]), Path(temporary)))
