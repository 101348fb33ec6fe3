"""The job for one scan: from a raw head to a checked brain on the template's grid."""

import json
from collections.abc import Mapping
from importlib.metadata import version
from pathlib import Path

import numpy as np

from demdx.mri import template
from demdx.mri.check import Checked, check
from demdx.mri.files import ROOT, SPACE, ScanFiles
from demdx.mri.load import Scan, UnusableScanError, load_scan, save_nifti, world_to_fsl
from demdx.mri.normalize import Normalized, extract_brain, normalize
from demdx.mri.picture import save_picture
from demdx.mri.register import register
from demdx.mri.strip import brain_mask, find_pose, upright_brain_mask
from demdx.mri.volume import Mask, Volume, degrees_turned

# Within these, the first mask is trusted. The tilt is that between the head and the voxel axes.
MAX_TILT_DEGREES = 30
GOOD_DICE = 0.94


def prepare_scan(scan: str, source: Path, root: Path = ROOT) -> list[Path]:
    """Strip, register, scale and check `source`, and write the files of `ScanFiles(scan, root)`.

    A fault of the scan is recorded in the status file, which is written last. Any other fault,
    such as a full disk, is raised and leaves no status, so that the scan is tried again.
    """
    files = ScanFiles(scan, root)
    files.status.parent.mkdir(parents=True, exist_ok=True)
    for path in (files.status, *files.prepared):
        path.unlink(missing_ok=True)
    try:
        loaded = load_scan(source)
        result = strip_and_register(loaded.head)
    except UnusableScanError as error:
        _write_status(files, "failed", str(error), {})
        return []
    _write_result(files, loaded, result.brain)
    reason = " ".join(result.faults) or None
    _write_status(files, "rejected" if reason else "ok", reason, result.measures)
    return files.prepared


def strip_and_register(head: Volume) -> Checked:
    """Run the built-in tools.

    deepbet expects an upright head. One that proves tilted or fits poorly is stripped again in the
    pose found, and the better result is kept.
    """
    first = _register(head, brain_mask(head))
    pose = first.brain.to_template
    tilt = degrees_turned(pose[:3, :3] @ head.affine[:3, :3] / head.spacing)
    if first.faults:
        pose = find_pose(head, pose)
    elif tilt <= MAX_TILT_DEGREES and first.measures["dice"] >= GOOD_DICE:
        return first
    try:
        second = _register(head, upright_brain_mask(head, pose))
    except UnusableScanError:
        return first
    return max(first, second, key=lambda result: (-len(result.faults), result.measures["dice"]))


def _register(head: Volume, mask: Mask) -> Checked:
    brain = extract_brain(head, mask)
    return check(normalize(brain, mask, register(brain)))


def _write_result(files: ScanFiles, scan: Scan, result: Normalized) -> None:
    grid = template.load_template()
    save_nifti(files.image, result.image, grid.affine, "mni")
    save_nifti(files.mask, result.mask, grid.affine, "mni")
    flirt = world_to_fsl(grid, grid.spacing) @ result.to_template @ np.linalg.inv(scan.world_to_fsl)
    np.savetxt(files.matrix, flirt, fmt="%.10f", delimiter="  ")
    save_picture(files.picture, result.image)
    steps = {
        "deepbet": "Skull stripping",
        "demdx": "Affine registration (12 degrees of freedom), trilinear resampling, scaling",
        "torch": "Computation for both, on the CPU",
    }
    sidecar = {
        "SkullStripped": True,
        "Space": SPACE,
        "Template": {"Name": template.NAME, "SHA256": template.SHA256},
        "SourceOrientation": scan.form,
        "GeneratedBy": [
            {"Name": name, "Version": version(name), "Description": step}
            for name, step in steps.items()
        ],
    }
    _write_json(files.sidecar, sidecar)


def _write_status(
    files: ScanFiles, status: str, reason: str | None, measures: Mapping[str, float]
) -> None:
    _write_json(files.status, {"status": status, "reason": reason, "measures": measures})


def _write_json(path: Path, content: Mapping[str, object]) -> None:
    """Write the file whole or not at all."""
    partial = path.with_suffix(".partial")
    partial.write_text(json.dumps(content, indent=2, allow_nan=False) + "\n")
    partial.replace(path)
