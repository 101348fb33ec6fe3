"""What the tests of scan preparation share."""

import csv
import json
from functools import cache

import numpy as np
from fsl.data.image import Image
from fsl.transform.flirt import fromFlirt, readFlirt
from nibabel.affines import apply_affine, from_matvec
from scipy.spatial.transform import Rotation

from demdx.mri.files import ScanFiles, scan_id
from demdx.mri.prepare import prepare_scan
from demdx.mri.template import load_template


def turn(degrees, shift=(0, 0, 0)):
    return from_matvec(Rotation.from_rotvec(degrees, degrees=True).as_matrix(), shift)


@cache
def brain_points():
    template = load_template()
    return apply_affine(template.affine, np.argwhere(template.data > 0)[::101])


def millimetres_apart(found, truth):
    """The median distance, over the template's brain, between two transforms to the template."""
    points = brain_points()
    moved = apply_affine(found @ np.linalg.inv(truth), points)
    return np.median(np.linalg.norm(moved - points, axis=1))


def prepare(source, root, sequence="T1w"):
    files = ScanFiles(scan_id("cohort", "01", "source", sequence), root)
    prepare_scan(files.scan, source, root)
    return files, json.loads(files.status.read_text())


def written_transform(files, source):
    """The matrix file as fslpy understands it, from millimetres to millimetres."""
    images = Image(str(source)), Image(str(files.image))
    return fromFlirt(readFlirt(str(files.matrix)), *images, "world", "world")


def ixi_head(shared, name):
    """Return the head's path, FLIRT's transform for it and the correlation that this reached."""
    with (shared / "data/ixi/scans.tsv").open() as file:
        row = next(r for r in csv.DictReader(file, delimiter="\t") if r["scan"].startswith(name))
    rows = [[float(row[f"m{i}{j}"]) for j in range(4)] for i in range(3)]
    path = shared / f"data/ixi/heads/{row['scan']}_T1.nii.gz"
    return path, np.array([*rows, [0, 0, 0, 1]]), float(row["flirt_r"])
