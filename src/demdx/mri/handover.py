"""What the job of an outside tool leaves for a scan's next job."""

from collections.abc import Callable
from dataclasses import dataclass, field
from importlib.metadata import version
from pathlib import Path

import nibabel as nib
import numpy as np

from demdx.fingerprints import file_sha256
from demdx.json_files import read_json
from demdx.mri.load import save_nifti
from demdx.mri.status import UnusableScanError, write_status
from demdx.mri.volume import Mask, Matrix

Tool = dict[str, str]  # An entry of BIDS's GeneratedBy.


@dataclass(frozen=True)
class Handover:
    """A mask on the grid of the loaded head, and perhaps the transform to the template."""

    mask: Mask
    tools: list[Tool] = field(default_factory=list)
    to_template: Matrix | None = None

    @classmethod
    def read(cls, path: Path) -> "Handover":
        """Raise the earlier job's `UnusableScanError` again, if it met one."""
        status = read_json(path)
        if status["status"] != "ok":
            raise UnusableScanError(status["reason"])
        mask = np.asarray(nib.Nifti1Image.from_filename(_mask_path(path)).dataobj) > 0
        transform = status["to_template"]
        return cls(np.ascontiguousarray(mask), status["tools"], transform and np.array(transform))


def hand_over(out: Path, work: Callable[[], Handover]) -> list[Path]:
    """Write the result of `work`, or why the scan is unusable. Return the files beside `out`."""
    mask = _mask_path(out)
    mask.unlink(missing_ok=True)
    try:
        result = work()
    except UnusableScanError as error:
        write_status(out, "failed", str(error))
        return []
    out.parent.mkdir(parents=True, exist_ok=True)
    save_nifti(mask, result.mask, np.eye(4), "scanner")
    transform = None if result.to_template is None else result.to_template.tolist()
    write_status(out, "ok", tools=result.tools, to_template=transform, mask=file_sha256(mask))
    return [mask]


def library(name: str, purpose: str) -> Tool:
    return {"Name": name, "Version": version(name), "Description": purpose}


def _mask_path(status: Path) -> Path:
    return status.with_suffix(".nii.gz")
