"""The job that strips one head with FreeSurfer's SynthStrip (Hoopes et al. 2022)."""

import re
import tempfile
from pathlib import Path

import numpy as np

from demdx.json_files import read_json
from demdx.mri import engines
from demdx.mri.engines import SynthStrip
from demdx.mri.handover import Handover, hand_over
from demdx.mri.load import Loaded, load_oriented, load_scan, save_nifti
from demdx.mri.manifest import Source
from demdx.mri.programs import failure, run_program
from demdx.mri.status import UnusableScanError
from demdx.mri.volume import Mask, Volume, move

MOUNTABLE = re.compile(r'[^:,"\\\n]+\.nii(\.gz)?')  # The engines split their mounts at the rest.
MAX_SHIFT_VOXELS = 0.05
MASK = "mask.nii.gz"


def strip_scan(source: Source, tool: SynthStrip, described: Path, out: Path) -> list[Path]:
    return hand_over(out, lambda: Handover(synthstrip(source, tool), [read_json(described)]))


def synthstrip(source: Source, tool: SynthStrip) -> Mask:
    """Return the brain's mask on the grid of the loaded head."""
    scan = load_scan(source)
    with tempfile.TemporaryDirectory() as temporary:
        given, written = _plain_file(source, scan, Path(temporary)), Path(temporary) / "out"
        written.mkdir()
        inner = "/in/" + re.sub(r"[^A-Za-z0-9._-]", "_", given.name)
        start = engines.command(tool, [(given, inner, "ro"), (written, "/out", "rw")])
        image, mask = (
            (given, written / MASK) if tool.engine == "native" else (inner, f"/out/{MASK}")
        )
        done = run_program([*start, "-i", image, "-m", mask, "-t", "1", *["-g"] * tool.gpu])
        result = None if done.returncode else _read_mask(written / MASK)
        if result is None:
            raise failure("SynthStrip", done.returncode, done.stdout, Path(temporary))
    if not _same_grid(result, scan.head):
        raise UnusableScanError("SynthStrip's mask does not lie on the scan's grid.")
    return result.data > 0.5


def _plain_file(source: Source, scan: Loaded, scratch: Path) -> Path:
    """Return the scan's own file, or a clean copy where another reader might take it otherwise."""
    path = (source if isinstance(source, Path) else source.path).resolve()
    if scan.plain and MOUNTABLE.fullmatch(str(path)):
        return path
    save_nifti(scratch / "head.nii", scan.head.data, scan.head.affine, "scanner")
    return scratch / "head.nii"


def _read_mask(path: Path) -> Volume | None:
    try:
        return load_oriented(path).head
    except UnusableScanError:
        return None


def _same_grid(mask: Volume, head: Volume) -> bool:
    corners = np.array(list(np.ndindex(2, 2, 2))) * head.data.shape
    shifts = move(np.linalg.inv(head.affine) @ mask.affine, corners) - corners
    return mask.data.shape == head.data.shape and bool(np.abs(shifts).max() < MAX_SHIFT_VOXELS)
