"""The job for one scan: from a raw head to a checked brain on the template's grid."""

import hashlib
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from functools import partial
from operator import itemgetter
from pathlib import Path

import numpy as np

from demdx.fingerprints import content_hash
from demdx.json_files import write_json
from demdx.mri import template
from demdx.mri.align import Anchor
from demdx.mri.check import Checked, check
from demdx.mri.files import ROOT, SPACE, ScanFiles
from demdx.mri.handover import Handover, Tool, library
from demdx.mri.load import Loaded, load_scan, save_nifti, world_to_fsl
from demdx.mri.manifest import Source
from demdx.mri.normalize import Normalized, extract_brain, normalize
from demdx.mri.picture import save_picture
from demdx.mri.quality import signature
from demdx.mri.register import register
from demdx.mri.status import UnusableScanError, write_status
from demdx.mri.strip import brain_mask, find_pose, upright_brain_mask
from demdx.mri.volume import Mask, Matrix, Volume, degrees_turned

# Within these, the first mask is trusted. The tilt is that between the head and the voxel axes.
MAX_TILT_DEGREES = 30
GOOD_DICE = 0.94
# How well the T1 explains another sequence: surely aligned, and not the same brain in one place.
SURE_FIT, LEAST_FIT = 0.5, 0.25
COMPUTATION = "Computation, on the CPU"

Outcome = tuple[Checked, list[Tool]]


def prepare_scan(
    scan: str, source: Source, root: Path = ROOT, earlier: Path | None = None, t1: str | None = None
) -> list[Path]:
    """Strip, register, scale and check `source`, and write the files of `ScanFiles(scan, root)`.

    `earlier` is the status of SynthStrip's or FSL's job, whose work is then not done again. `t1` is
    a prepared scan to align to. A fault of the scan is recorded in the status file, which is
    written last. Any other fault, such as a full disk, is raised and leaves no status, so that the
    scan is tried again.
    """
    files = ScanFiles(scan, root)
    files.status.parent.mkdir(parents=True, exist_ok=True)
    for path in (files.status, *files.prepared):
        path.unlink(missing_ok=True)
    try:
        loaded = load_scan(source)
        anchor = Anchor.read(ScanFiles(t1, root)) if t1 else None
        alone = partial(_alone, loaded.head, earlier)
        result, tools = _by_way_of(anchor, loaded.head, alone) if anchor else alone()
    except UnusableScanError as error:
        write_status(files.status, "failed", str(error))
        return []
    aligned_to = t1 if "alignment" in result.measures else None
    tools = [*[library("dcm2niix", "Conversion from DICOM")] * _is_dicom(source), *tools]
    _write_result(files, loaded, result.brain, tools, aligned_to)
    write_status(
        files.status,
        "rejected" if result.faults else "ok",
        " ".join(result.faults) or None,
        measures=result.measures,
        checksum=content_hash(files.prepared),
        aligned_to=aligned_to,
        to_template=result.brain.to_template.tolist(),
        voxels=_fingerprint(loaded.head),
        picture=content_hash([files.picture])[:8],
        signature=signature(result.brain),
    )
    return files.prepared


def _alone(head: Volume, earlier: Path | None) -> Outcome:
    if not earlier:
        return strip_and_register(head), _tools(None)
    given = Handover.read(earlier)
    return _register(head, given.mask, given.to_template), _tools(given)


def _by_way_of(anchor: Anchor, head: Volume, alone: Callable[[], Outcome]) -> Outcome:
    """Align to the T1, from the header's pose or else from the head's own fit to the template.

    A head that matches the T1 no better than by way of the template keeps its own result.
    """
    tries, own = [], None
    with suppress(UnusableScanError):
        tries.append(anchor.align(head))
    if not tries or anchor.fit(tries[0]) < SURE_FIT:
        with suppress(UnusableScanError):
            own = alone()
            tries.append(anchor.align(head, own[0].brain.to_template))
    fit, best = max(((anchor.fit(one), one) for one in tries), key=itemgetter(0), default=(0, None))
    if not best or fit < max(LEAST_FIT, 0.95 * anchor.fit(own[0].brain) if own else 0):
        return own or alone()
    result = check(best)
    steps = "Rigid alignment to the T1, whose mask it takes; trilinear resampling, scaling"
    tools = [library("demdx", steps), library("torch", COMPUTATION)]
    return replace(result, measures=result.measures | {"alignment": round(fit, 6)}), tools


def _is_dicom(source: Source) -> bool:
    return not isinstance(source, Path) and bool(source.series)


def _fingerprint(head: Volume) -> str:
    """Hash which voxels are bright, which is the same in any format, storage order and scale."""
    bright = head.data > np.quantile(head.thin(4).data, 0.95, method="lower")
    bits = np.packbits(bright if bright.any() else head.data > head.data.min())
    return hashlib.sha256(bits.tobytes()).hexdigest()[:16]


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
        library("torch", COMPUTATION),
    ]


def _write_result(
    files: ScanFiles, scan: Loaded, result: Normalized, tools: list[Tool], t1: str | None
) -> None:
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
        "AlignedTo": t1 and ScanFiles(t1).image.name,
        "GeneratedBy": tools,
    }
    write_json(files.sidecar, sidecar)
