"""The job that registers one brain with FSL's fslreorient2std and flirt, through nipype."""

import logging
import os
import shutil
import tempfile
from contextlib import chdir
from pathlib import Path
from pkgutil import resolve_name
from typing import Any

import numpy as np
from fsl.data.image import Image
from fsl.transform.flirt import fromFlirt

from demdx.json_files import read_json
from demdx.mri import fsl, template
from demdx.mri.handover import Handover, hand_over, library
from demdx.mri.load import load_scan, save_nifti
from demdx.mri.manifest import Source
from demdx.mri.normalize import extract_brain
from demdx.mri.programs import failure
from demdx.mri.volume import Matrix, Volume

log = logging.getLogger(__name__)

BRAIN, REORIENTED, TEMPLATE, MATRIX = "brain.nii", "standard.nii", "template.nii.gz", "flirt.mat"


def register_scan(source: Source, earlier: Path | None, described: Path, out: Path) -> list[Path]:
    """Register with the mask that the `earlier` job left, or else with deepbet's."""

    def work() -> Handover:
        stripped = Handover.read(earlier) if earlier else None
        head = load_scan(source).head
        stripped = stripped or _deepbet(head)
        to_template = flirt(extract_brain(head, stripped.mask))
        return Handover(stripped.mask, [*stripped.tools, read_json(described)], to_template)

    return hand_over(out, work)


def flirt(brain: Volume) -> Matrix:
    """Return FLIRT's transform to the template, from millimetres to millimetres."""
    os.environ.update(NIPYPE_NO_ET="1", NO_ET="1")  # nipype would report each use to its makers.
    from nipype.interfaces.fsl import FLIRT, Reorient2Std

    template.load_template()  # Verifies the checksum.
    shared = {"environ": fsl.environment(), "output_type": "NIFTI", "terminal_output": "allatonce"}
    # nipype and FSL's scripts quote no paths, so they get plain names in a folder of their own.
    with tempfile.TemporaryDirectory() as scratch, chdir(scratch):
        save_nifti(Path(BRAIN), brain.data, brain.affine, "scanner")
        shutil.copyfile(template.template_path(), TEMPLATE)
        _run(Reorient2Std(in_file=BRAIN, out_file=REORIENTED, **shared), REORIENTED)
        files = {"reference": TEMPLATE, "out_file": "moved.nii", "out_matrix_file": MATRIX}
        printed = _run(FLIRT(in_file=REORIENTED, dof=12, **files, **shared), MATRIX)
        matrix = _read_matrix(Path(MATRIX))
        if matrix is None:
            raise failure("flirt", 0, printed, Path(scratch))
        return np.asarray(fromFlirt(matrix, Image(REORIENTED), Image(TEMPLATE), "world", "world"))


def _run(interface: Any, written: str) -> str:
    log.debug("%s", interface.cmdline)
    runtime = interface.run(ignore_exception=True).runtime
    printed = f"{getattr(runtime, 'stdout', '')}\n{getattr(runtime, 'stderr', '')}"
    log.debug("%s", printed)
    if runtime.returncode != 0 or not Path(written).exists():
        code = 127 if runtime.returncode is None else runtime.returncode
        raise failure(interface.cmd, code, printed, Path.cwd())
    return printed


def _read_matrix(path: Path) -> Matrix | None:
    try:
        matrix = np.array(path.read_text().split(), float).reshape(4, 4)
    except ValueError:
        return None
    return matrix if np.isfinite(matrix).all() and np.linalg.det(matrix) > 1e-3 else None


def _deepbet(head: Volume) -> Handover:
    brain_mask = resolve_name("demdx.mri.strip:brain_mask")  # Counts as code only if it is used.
    return Handover(brain_mask(head), [library("deepbet", "Skull stripping")])
