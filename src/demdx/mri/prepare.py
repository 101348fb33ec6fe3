"""The job for one scan: from a raw head to a checked brain on the template's grid."""

from pathlib import Path

import numpy as np

from demdx.fingerprints import content_hash
from demdx.mri import template
from demdx.mri.check import Checked, check
from demdx.mri.files import ROOT, SPACE, ScanFiles
from demdx.mri.handover import Handover, Tool, library
from demdx.mri.load import Scan, load_scan, save_nifti, world_to_fsl
from demdx.mri.normalize import Normalized, extract_brain, normalize
from demdx.mri.picture import save_picture
from demdx.mri.register import register
from demdx.mri.status import UnusableScanError, write_json, write_status
from demdx.mri.strip import brain_mask, find_pose, upright_brain_mask
from demdx.mri.volume import Mask, Matrix, Volume, degrees_turned

# Within these, the first mask is trusted. The tilt is that between the head and the voxel axes.
MAX_TILT_DEGREES = 30
GOOD_DICE = 0.94


def prepare_scan(
    scan: str, source: Path, root: Path = ROOT, earlier: Path | None = None
) -> list[Path]:
    """Strip, register, scale and check `source`, and write the files of `ScanFiles(scan, root)`.

    `earlier` is the status of SynthStrip's or FSL's job, whose work is then not done again. A fault
    of the scan is recorded in the status file, which is written last. Any other fault, such as a
    full disk, is raised and leaves no status, so that the scan is tried again.
    """
    files = ScanFiles(scan, root)
    files.status.parent.mkdir(parents=True, exist_ok=True)
    for path in (files.status, *files.prepared):
        path.unlink(missing_ok=True)
    try:
        given = Handover.read(earlier) if earlier else None
        loaded = load_scan(source)
        if given:
            result = _register(loaded.head, given.mask, given.to_template)
        else:
            result = strip_and_register(loaded.head)
    except UnusableScanError as error:
        write_status(files.status, "failed", str(error))
        return []
    _write_result(files, loaded, result.brain, _tools(given))
    reason = " ".join(result.faults) or None
    outcome = {"measures": result.measures, "checksum": content_hash(files.prepared)}
    write_status(files.status, "rejected" if reason else "ok", reason, **outcome)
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


def _register(head: Volume, mask: Mask, to_template: Matrix | None = None) -> Checked:
    brain = extract_brain(head, mask)
    return check(normalize(brain, mask, register(brain) if to_template is None else to_template))


def _tools(given: Handover | None) -> list[Tool]:
    steps = "trilinear resampling, scaling"
    if not given or given.to_template is None:
        steps = f"affine registration (12 degrees of freedom), {steps}"
    return [
        *(given.tools if given else [library("deepbet", "Skull stripping")]),
        library("demdx", steps.capitalize()),
        library("torch", "Computation, on the CPU"),
    ]


def _write_result(files: ScanFiles, scan: Scan, result: Normalized, tools: list[Tool]) -> None:
    grid = template.load_template()
    save_nifti(files.image, result.image, grid.affine, "mni")
    save_nifti(files.mask, result.mask, grid.affine, "mni")
    flirt = world_to_fsl(grid, grid.spacing) @ result.to_template @ np.linalg.inv(scan.world_to_fsl)
    np.savetxt(files.matrix, flirt, fmt="%.10f", delimiter="  ")
    save_picture(files.picture, result.image)
    sidecar = {
        "SkullStripped": True,
        "Space": SPACE,
        "Template": {"Name": template.NAME, "SHA256": template.SHA256},
        "SourceOrientation": scan.form,
        "GeneratedBy": tools,
    }
    write_json(files.sidecar, sidecar)
