"""DICOM files: their headers, in the words of a BIDS sidecar, and their conversion by dcm2niix."""

import hashlib
import math
import re
import warnings
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any

import dcm2niix
import numpy as np
import pydicom
from pydicom.multival import MultiValue

from demdx.mri.formats import shape_fault
from demdx.mri.programs import failure, run_program
from demdx.mri.status import UnusableScanError

# No other field is read, and so no name or birth date can reach a result.
WORDS = (
    *("Modality", "SeriesDescription", "ProtocolName", "ImageType", "AcquisitionContrast"),
    *("ScanningSequence", "MRAcquisitionType", "ContrastBolusAgent", "Manufacturer", "PatientID"),
    *("AcquisitionDateTime", "AcquisitionDate", "SeriesDate", "StudyDate"),
)
TIMES = ("RepetitionTime", "EchoTime", "InversionTime")  # In ms here, in seconds in BIDS.
GEOMETRY = ("Rows", "Columns", "NumberOfFrames", "ImagePositionPatient", "ImageOrientationPatient")
IDENTITY = ("SeriesInstanceUID", "SeriesNumber", "SOPInstanceUID", "InstanceNumber")
FRAME_GROUPS = ("SharedFunctionalGroupsSequence", "PerFrameFunctionalGroupsSequence")
TAGS = [*WORDS, *TIMES, *GEOMETRY, *IDENTITY, *FRAME_GROUPS, "MagneticFieldStrength"]
MAX_GAP_RATIO = 1.2

UNEVEN = "Slices of the DICOM series are missing, damaged or unevenly spaced."
_UNEVEN_SIGNS = re.compile("missing images|interslice distance varies", re.IGNORECASE)
_NO_ORIENTATION = "The DICOM files give no orientation, so left and right are unknown."


@dataclass(frozen=True)
class Slice:
    """One DICOM file, which may hold several frames."""

    series: str  # Shared by the files that make one volume: a series' echoes are told apart.
    instance: str
    shape: tuple[int, int, int]
    depth: float | None  # Along the slice's normal, in mm.
    header: dict[str, Any]


def read_slice(stream: IO[bytes]) -> Slice | None:
    """Return None for anything but a DICOM image."""
    start = stream.read(132)
    if start[128:] != b"DICM" and start[:2] not in (b"\x02\x00", b"\x08\x00"):
        return None
    stream.seek(0)
    with warnings.catch_warnings(action="ignore"):  # They would quote the fields' values.
        try:
            fields = pydicom.dcmread(
                stream, stop_before_pixels=True, force=True, specific_tags=TAGS
            )
            return _slice(fields)
        except Exception as error:  # pydicom meets damage with errors of every kind.
            if getattr(error, "errno", None):
                raise
            return None


def _slice(fields: pydicom.Dataset) -> Slice:
    header: dict[str, Any] = {name: _text(fields.get(name)) for name in WORDS}
    header |= {name: float(fields.get(name) or 0) / 1000 for name in TIMES}
    header["MagneticFieldStrength"] = float(fields.get("MagneticFieldStrength") or 0)
    volume = (fields.get("SeriesInstanceUID"), header["EchoTime"], header["ImageType"])
    digest = hashlib.sha256(repr(volume).encode()).hexdigest()[:6]
    position = _placed(fields, "PlanePositionSequence", "ImagePositionPatient")
    cosines = _placed(fields, "PlaneOrientationSequence", "ImageOrientationPatient")
    depth = None
    if len(position) == 3 and len(cosines) == 6 and any(cosines):
        depth = float(np.cross(cosines[:3], cosines[3:]) @ position)
    return Slice(
        series=f"s{int(fields.get('SeriesNumber') or 0)}-{digest}",
        instance=f"{fields.get('InstanceNumber')} {fields.get('SOPInstanceUID')} {depth}",
        shape=(int(fields.Columns), int(fields.Rows), int(fields.get("NumberOfFrames") or 1)),
        depth=depth,
        header={name: value for name, value in header.items() if value},
    )


def _placed(fields: pydicom.Dataset, group: str, name: str) -> list[float]:
    """Look in the file's own fields, and then where a file of several frames keeps them."""
    frames = [frame for kind in FRAME_GROUPS for frame in fields.get(kind, [])[:1]]
    places = [fields, *(item for frame in frames for item in frame.get(group, []))]
    return next(([float(x) for x in place.get(name)] for place in places if place.get(name)), [])


def _text(value: object) -> str:
    return " ".join(map(str, value)) if isinstance(value, MultiValue) else str(value or "").strip()


def convert(folder: Path, slices: list[Slice], out: Path) -> Path:
    """Convert the one series in `folder` to a NIfTI file in `out`."""
    shape = (*slices[0].shape[:2], sum(one.shape[2] for one in slices))
    if fault := shape_fault(shape):
        raise UnusableScanError(fault)
    _check_positions(slices)
    out.mkdir()
    options = ["-g", "i", "-b", "n", "-z", "n", "-c", "", "-f", "scan", "-o", str(out)]
    done = run_program([dcm2niix.bin, *options, folder], logged=False)
    written = sorted(out.glob("*.nii"))
    if _UNEVEN_SIGNS.search(done.stdout):
        raise UnusableScanError(UNEVEN)
    if done.returncode or not written:
        raise failure("dcm2niix", done.returncode, done.stdout, out.parent)
    if len(written) > 1:
        raise UnusableScanError(
            f"The DICOM series gives {len(written)} images. Convert it, and list the right one."
        )
    if written[0].stat().st_size < math.prod(shape):
        raise UnusableScanError(UNEVEN)
    return written[0]


def _check_positions(slices: list[Slice]) -> None:
    depths = [one.depth for one in slices if one.depth is not None]
    if len(depths) < len(slices):
        raise UnusableScanError(_NO_ORIENTATION)
    gaps = np.diff(sorted(depths))
    if gaps.size and np.median(gaps) < 0.01:
        raise UnusableScanError("The DICOM series holds several volumes, not one.")
    if gaps.size and gaps.max() > MAX_GAP_RATIO * gaps.min():
        raise UnusableScanError(UNEVEN)
