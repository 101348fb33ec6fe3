"""What one source of evidence says of an image, and what the names of known layouts say."""

import datetime as dt
import re
from contextlib import suppress
from dataclasses import dataclass

from demdx.mri.finding.sequences import Header, number

DICOM_HEADER, SIDECAR = "DICOM header", "sidecar"
MAKERS = {
    "Siemens": "siemens",
    "Philips": "philips",
    "GE": r"\bge\b|^gems|general electric",
    "Canon": "canon|toshiba",
}
_ANONYMOUS = re.compile(r"anon[a-z]*|unknown|none|null|removed|de-?identified|[0x\W]*", re.I)
_DATE = re.compile(r"((?:19|20)\d\d)-?(\d\d)-?(\d\d)")
_DATE_FIELDS = ("AcquisitionDateTime", "AcquisitionDate", "SeriesDate", "StudyDate")
_LONI_FOLDERS = re.compile(
    r"(?:^|/)([^/]+)/([^/]+)/(\d{4}-\d\d-\d\d)_\d\d_\d\d_\d\d(?:\.\d)?/[SI]\d+(?:/|$)"
)
_LONI_FILE = re.compile(r"(?:^|/)(?:ADNI|AIBL|PPMI|NIFD|4RTNI)_([^/]+?)_MR_([^/]*)$")
_ADNI_ID = re.compile(r"(?:ADNI)?\d{3}_?S_?0*(\d+)")
_OASIS = re.compile(r"(OAS[12]_\d{4})_MR(\d+)|(OAS[34]\d{4})_MR_d(\d+)")
_OASIS_ANALYZE = re.compile(
    r"OAS1_\d{4}_MR\d+_mpr(-\d+_anon|_n\d+_anon_(sbj_111|111_t88_(masked_)?gfc(_fseg)?))"
    r"\.(img|hdr)(\.gz)?"
)
_NACC = re.compile(r"NACC\d{6}")


@dataclass(frozen=True)
class Clue:
    evidence: str
    person: str | None = None
    date: dt.date | None = None
    day: float | None = None
    session: str | None = None
    description: str | None = None
    sequence: str | None = None
    manufacturer: str | None = None
    field_strength: float | None = None
    axes: str | None = None
    unwanted: str | None = None


def date_in(text: object) -> dt.date | None:
    """Read a date that starts with its year. 1 January 1900 and the like stand for none."""
    if match := _DATE.match(str(text)):
        with suppress(ValueError):
            date = dt.date(*map(int, match.groups()))
            return date if date.year > 1901 else None
    return None


def of_header(header: Header, evidence: str) -> Clue:
    person, maker = (str(header.get(key) or "").strip() for key in ("PatientID", "Manufacturer"))
    known = (name for name, pattern in MAKERS.items() if re.search(pattern, maker.lower()))
    tesla = number(header.get("MagneticFieldStrength"))
    return Clue(
        evidence,
        person=None if _ANONYMOUS.fullmatch(person) else person,
        date=next(filter(None, (date_in(header.get(key)) for key in _DATE_FIELDS)), None),
        description=str(header.get("SeriesDescription") or "") or None,
        manufacturer=next(known, maker[:64] or None),
        field_strength=tesla and _nominal(tesla),
    )


def _nominal(field: float) -> float:
    """Some scanners give gauss, and some the 2.89 T that is sold as 3."""
    tesla = field / 1e4 if field > 100 else field
    return round(tesla * 2) / 2 if tesla > 0.9 else round(tesla, 2)


def adni_number(person: str) -> str:
    """ADNI's tables know 011_S_0002 as 2."""
    return match[1] if (match := _ADNI_ID.fullmatch(person)) else person


def of_layout(path: str) -> Clue | None:
    """Recognize LONI's, OASIS's and NACC's names."""
    if match := _LONI_FOLDERS.search(path):
        return Clue("LONI's folders", match[1], date_in(match[3]), description=match[2])
    if match := _LONI_FILE.search(path):
        return Clue("LONI's file name", match[1], description=match[2])
    if match := _OASIS.search(path):
        if match[3]:
            return Clue("OASIS's names", match[3], day=float(match[4]), session=match[0])
        return _of_early_oasis(path, match[1], int(match[2]), match[0])
    if match := _NACC.search(path):
        return Clue("NACC's names", match[0])
    return None


def _of_early_oasis(path: str, person: str, visit: int, session: str) -> Clue:
    """OASIS-1's Analyze files are sagittal, but for those that it moved to Talairach's space."""
    name = path.rpartition("/")[2]
    axes = "LAS" if "_t88_" in name else "ASL"
    return Clue(
        "OASIS's names",
        person,
        day=0 if visit == 1 else None,
        session=session,
        sequence="T1w" if "mpr" in name else None,
        unwanted="a segmentation" if "_fseg" in name else None,
        manufacturer="Siemens",
        field_strength=1.5,
        axes=axes if _OASIS_ANALYZE.fullmatch(name) else None,
    )


def processing(path: str) -> int:
    """Rank OASIS-1's copies of one session: raw, averaged, moved to an atlas, then masked."""
    name = path.rpartition("/")[2]
    marks = ("_sbj_111", "_t88_gfc", "_t88_masked")
    return next((rank for rank, mark in enumerate(marks, 1) if mark in name), 0)
