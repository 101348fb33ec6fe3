"""Prepare a marked head in all 48 storage orders, and tilted. Exits with 1 if the marker strays.

python -m benchmarks.external.orientation HEAD.nii.gz
"""

import sys
import tempfile
from pathlib import Path

import numpy as np
from mri import marker

from demdx.mri.load import load_scan
from demdx.mri.prepare import strip_and_register

TILTS = [(20, 0, 0), (0, -25, 0), (0, 0, 30), (-15, 15, -15)]


def main(path: Path, folder: Path) -> bool:
    head = marker.marked(path, strip_and_register(load_scan(path).head).brain.to_template)
    first = marker.landing(head, folder)
    print(f"The marker was put at {marker.PLACE} and lands at {first.round(2)}", flush=True)
    oblique = marker.tilted_in_the_header(head, TILTS[-1])
    kinds = {
        "48 orders, tilted": (oblique.as_reoriented(order) for order in marker.ORDERS),
        "tilted in the header": (marker.tilted_in_the_header(head, tilt) for tilt in TILTS),
        "tilted in the voxels": (marker.tilted_in_the_voxels(head, tilt) for tilt in TILTS),
    }
    good = first[0] < 0
    for kind, images in kinds.items():
        furthest = max(np.linalg.norm(marker.landing(image, folder) - first) for image in images)
        print(f"{kind}: at most {furthest:.2f} mm from there", flush=True)
        good &= furthest < 1
    return bool(good)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary:
        sys.exit(not main(Path(sys.argv[1]), Path(temporary)) if sys.argv[1:] else __doc__)
