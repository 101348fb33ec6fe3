"""Small scans in the forms that scanners and archives give."""

import json
import shutil
from pathlib import Path

import nibabel as nib
import numpy as np
import pydicom
from mri.scan_helpers import turn
from pydicom.uid import ExplicitVRLittleEndian, MRImageStorage, generate_uid

from demdx.mri.find import CohortScans
from demdx.mri.finding.settings import ScanSettings

DATA = np.random.default_rng(0).integers(1, 1000, (14, 16, 18)).astype(np.int16)
AFFINE = turn([12, -20, 9], [-40, -70, 15]) @ np.diag([7, 8, 9, 1])
PRIVATE = {"PatientName": "Doe^Jane", "PatientBirthDate": "19410203", "InstitutionName": "St Elmo"}


def write_text(path, text):
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    Path(path).write_text(text)


def write_image(path, data=DATA, kind=nib.Nifti1Image, **sidecar):
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    kind(data, AFFINE).to_filename(path)
    if sidecar:
        write_text(str(path).partition(".nii")[0] + ".json", json.dumps(sidecar))


def write_series(folder, description, data=DATA, affine=AFFINE, number=1, **fields):
    """Write a slice a file, by the standard's equation C.7.6.2.1-1. Return the files."""
    Path(folder).mkdir(parents=True, exist_ok=True)
    lps, paths = np.diag([-1, -1, 1, 1]) @ affine, []
    spacing = np.linalg.norm(lps[:3, :3], axis=0)
    shared = PRIVATE | {
        "SOPClassUID": MRImageStorage,
        "SeriesInstanceUID": generate_uid(entropy_srcs=[str(folder), str(number)]),
        "SeriesNumber": number,
        "SeriesDescription": description,
        "Modality": "MR",
        "PatientID": "H123456",
        "StudyDate": "20210304",
        "Manufacturer": "GE MEDICAL SYSTEMS",
        "MagneticFieldStrength": 15000,
        "ImageType": ["ORIGINAL", "PRIMARY", "M"],
        "ImageOrientationPatient": (lps[:3, :2] / spacing[:2]).T.ravel().round(8).tolist(),
        "PixelSpacing": spacing[1::-1].round(6).tolist(),
        "SliceThickness": round(spacing[2], 6),
    }
    for k in range(data.shape[2]):
        file = pydicom.Dataset()
        file.update(shared | fields | {"InstanceNumber": k + 1})
        file.ImagePositionPatient = (lps @ [0, 0, k, 1])[:3].round(6).tolist()
        file.set_pixel_data(np.ascontiguousarray(data[..., k].T), "MONOCHROME2", 16)
        file.file_meta.TransferSyntaxUID = ExplicitVRLittleEndian
        paths.append(Path(folder, f"IM{file.SOPInstanceUID[-12:]}"))
        file.save_as(paths[-1], enforce_file_format=True)
    return paths


def pack(folder, archive, kind="zip"):
    packed = Path(shutil.make_archive(Path(archive).name, kind, folder))
    shutil.rmtree(folder)
    Path(archive).parent.mkdir(parents=True, exist_ok=True)
    packed.replace(Path(archive).with_name(packed.name))


def find(scans="raw", known=(), **settings):
    return CohortScans("x", ScanSettings(scans=scans, **settings), known)


def summary(found, *names):
    return sorted(
        tuple(str(getattr(scan, name)) for name in ("participant_id", "sequence", *names))
        for scan in found.scans
    )


def reasons(found):
    return {image.source.removeprefix("raw/"): image.reason for image in found.left_out}
