"""The job for one scan: from a prepared T1 or FLAIR to its maps and measurements."""

from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from demdx.fingerprints import content_hash
from demdx.json_files import read_json
from demdx.morphometry import lesions
from demdx.morphometry.brain import measure_brain
from demdx.morphometry.inputs import grey_of, volume_of
from demdx.morphometry.overlay import draw_lesions, draw_regions
from demdx.mri.files import ROOT, ScanFiles
from demdx.mri.load import read_result, save_nifti
from demdx.mri.status import UnusableScanError, write_status
from demdx.mri.volume import Matrix, Volume


@dataclass(frozen=True)
class Outcome:
    values: dict[str, float]  # By the names of `inputs.variables`.
    faults: list[str]
    measures: dict[str, float] = field(default_factory=dict)  # Of quality.


def measure_scan(
    scan: str, t1: str | None = None, scanner: str | None = None, root: Path = ROOT
) -> list[Path]:
    """Measure a prepared scan, and write the files of `ScanFiles(scan, root)`.

    A FLAIR needs `t1`, measured already. The status is written last, and holds the values unless
    the scan is rejected. Any other fault is raised and leaves no status, as in `prepare_scan`.
    """
    files = ScanFiles(scan, root)
    for path in (files.measured, *files.maps):
        path.unlink(missing_ok=True)
    to_template = np.array(read_json(files.status)["to_template"])
    try:
        if files.sequence == "T1w":
            outcome = _measure_t1(files, to_template)
        else:
            outcome = _measure_flair(files, to_template, _measured_t1(files, t1))
    except UnusableScanError as error:
        outcome = Outcome({}, [str(error)])
    written = [path for path in files.maps if path.exists()]
    write_status(
        files.measured,
        "rejected" if outcome.faults else "ok",
        " ".join(outcome.faults) or None,
        measures=outcome.measures,
        values={} if outcome.faults else {k: round(v, 4) for k, v in outcome.values.items()},
        scanner=scanner,
        checksum=content_hash(written),
    )
    return written


def _measure_t1(files: ScanFiles, to_template: Matrix) -> Outcome:
    image = read_result(files.image)
    brain = measure_brain(image, read_result(files.mask).data > 0, to_template)
    maps = (  # The large ones are stored as integers, which are far quicker to compress.
        (files.corrected, brain.corrected, np.uint16),
        (files.tissue("GM"), Volume(brain.grey, image.affine), np.uint8),
        (files.tissue("WM"), Volume(brain.white, image.affine), np.uint8),
        (files.tissue("CSF"), Volume(brain.csf, image.affine), np.uint8),
        (files.warp, brain.warp.as_volume(), np.int16),
        (files.grey_matter, brain.grey_matter, np.float32),
        (files.smoothed_grey_matter, brain.smoothed_grey_matter, np.float32),
        (files.jacobian, brain.jacobian, np.float32),
    )
    for path, volume, stored in maps:
        save_nifti(path, volume.data, volume.affine, "mni", stored)
    save_nifti(files.labels, brain.labels, image.affine, "mni")
    draw_regions(files.overlay, image.data, brain.labels)
    values = {volume_of(name): ml for name, ml in brain.volumes.items()}
    values |= {grey_of(name): share for name, share in brain.mean_grey.items()}
    return Outcome(values, brain.faults, brain.measures)


def _measured_t1(flair: ScanFiles, t1: str | None) -> ScanFiles:
    needs = "Lesions are found with the help of the same visit's T1"
    if not t1:
        raise UnusableScanError(f"{needs}, and there is none that is ok.")
    if read_json(flair.status)["aligned_to"] != t1:
        raise UnusableScanError(f"{needs}, to which this FLAIR could not be aligned.")
    files = ScanFiles(t1, flair.root)
    if read_json(files.measured)["status"] != "ok":
        raise UnusableScanError(f"{needs}, which could not be measured.")
    return files


def _measure_flair(files: ScanFiles, to_template: Matrix, t1: ScanFiles) -> Outcome:
    image = read_result(files.image)
    labels = read_result(t1.labels).data.astype(np.uint8)
    found = lesions.find_lesions(image, labels)
    save_nifti(files.lesions, found, image.affine, "mni")
    draw_lesions(files.overlay, image.data, found)
    voxel_ml = image.voxel_ml / abs(float(np.linalg.det(to_template)))
    counts = lesions.count_by_lobe(found, labels)
    return Outcome({volume_of(f"wmh_{part}"): n * voxel_ml for part, n in counts.items()}, [])
