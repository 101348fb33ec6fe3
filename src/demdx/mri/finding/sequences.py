"""Which sequence an image is, or why it is not wanted, from its names and its header."""

import re
from collections.abc import Iterable, Mapping
from typing import Any

Header = Mapping[str, Any]  # With the keys and units of a BIDS sidecar.

POST_CONTRAST = "a post-contrast series"
DIFFUSION = "a diffusion series"
OTHER = "another sequence than T1w, T2w, FLAIR or SWI"


def _any_word(pattern: str) -> re.Pattern[str]:
    return re.compile(rf"(?<![a-z0-9])(?:{pattern})(?![a-z0-9])")


# The patterns are for text in lower case, with a space between its words.
UNWANTED = {
    "a localizer": _any_word(
        r"\w*(locali[sz]er|scout|survey)\w*|loc|(3|three|tri) ?pl(ane)?( ?loc)?|smart ?brain"
    ),
    "a calibration scan": _any_word(
        r"\w*calib\w*|cal|ref ?scan|sense ?ref|field ?map\w*|fmap|b[01] ?map\w*|phasediff|shim"
    ),
    DIFFUSION: _any_word(r"[ds]?(dwi|dti|adc)|dki|diff|diffusion|dmri|tracew?|(col)?fa(?! ?\d)"),
    POST_CONTRAST: _any_word(
        r"post(?! ?(op|proc))|post ?(contrast|gad|gd)|gad|gado\w*|ce|contrast|t1w?ce?"
        r"|(gd|gad|[pm]?km)\d*|cm|mdc|dotarem|gadavist|magnevist|(multi|pro)hance|(omni|clari)scan"
        r"|\w*(t1w?|rage|spgr|bravo|flair)(post(contrast|gad|gd)?|gd|gad|km|ce)\d*"
    ),
    "a phase image or a projection": _any_word(r"phase|pha|ph|m(in|n)? ?ip|projection"),
    "a mask or a segmentation": _any_word(r"\w*mask|[adf]?seg|segmentation|aparc|labels?"),
    "not of the head": _any_word(r"knee|[ctl]?spine|lumbar|shoulder|abdomen|pelvis"),
    OTHER: _any_word(
        r"bold|(rs)?fmri|p?c?asl|pasl|perf\w*|tof|mra|angio\w*|pet|t[12] ?map\w*|inv ?[12]"
    ),
}
_NO_CONTRAST = _any_word(
    r"(pre|non?|wo|w o|without|ohne|sans|senza) ?(iv ?)?(contrast|gad\w*|gd|km|ce|cm|mdc|dotarem)"
    r"|\d+ cm"
)
_NO_AGENT = re.compile(r"|no|none|n/?a|nil|0|-+|false|unknown")
_BEFORE = r"(?:[sem]|[23]d|ax|axial|sag|cor|tra|anat)?"
_AFTER = r"(?:[23]d|[a-z]\w*)?"
_T1, _T2 = _any_word(f"{_BEFORE}t1{_AFTER}"), _any_word(f"{_BEFORE}t2{_AFTER}")
_SWI = _any_word(r"[23]?d?[se]?(swi[pm]?|swan)(3d\w*)?|ven ?bold|susceptibility")
_FLAIR = re.compile(r"flair|dark ?fluid|da fl|fluid attenuated")
_MPRAGE = _any_word(r"\w*(mp2? ?rage|spgr|bravo)\w*|unit1")
_T2_STAR = _any_word(r"t2 ?star\w*|t2 ?(ffe|gre|fl2d)|hemo")
_PROTON = _any_word(r"pdw?|proton")
TYPES = {  # The words of ImageType.
    "a localizer": {"LOCALIZER"},
    DIFFUSION: {"DIFFUSION", "ADC", "TRACEW"},
    "a phase image or a projection": {"P", "PHASE", "IMAGINARY", "MIP", "MNIP", "PROJECTION"},
    OTHER: {"MOSAIC", "SCREEN", "PERFUSION"},
}


def words(text: str) -> str:
    text = re.sub(r"\+ ?c(?![a-z])|(?<![a-z])c\+", " contrast ", text.lower().replace("*", "star "))
    return _NO_CONTRAST.sub("", re.sub(r"[^a-z0-9]+", " ", text))


def unwanted(names: Iterable[str], header: Header) -> str | None:
    """Say what the image is, if that is a reason to leave it out."""
    if header.get("Modality", "MR") != "MR":
        return "not an MR image"
    listed = set(re.findall(r"\w+", str(header.get("ImageType", ""))))
    texts = [_SWI.sub("", words(name)) for name in names]
    for kind, pattern in UNWANTED.items():
        if any(map(pattern.search, texts)) or listed & TYPES.get(kind, set()):
            return kind
    agent = header.get("ContrastBolusAgent") or header.get("ContrastBolusIngredient") or ""
    return None if _NO_AGENT.fullmatch(str(agent).lower()) else POST_CONTRAST


def by_name(name: str, header: Header) -> str | None:
    """Return a sequence, `OTHER`, or None if the name does not tell.

    The timing settles which echo of a PD/T2 pair this is, and whether a T2 has its fluid nulled.
    """
    text, timed = words(name), by_timing(header)
    t1, t2 = _T1.search(text), _T2.search(text)
    if _SWI.search(text):
        return "SWI"
    if _FLAIR.search(text):
        return "T1w" if t1 and not t2 and timed != "FLAIR" else "FLAIR"
    if _MPRAGE.search(text):
        return "T1w"
    if _T2_STAR.search(text):
        return OTHER
    if _PROTON.search(text) and not t1 and (timed or not t2):
        return "T2w" if timed == "T2w" else OTHER
    if t2 and not t1:
        return timed if timed in ("FLAIR", OTHER) else "T2w"
    return "T1w" if not t2 and (t1 or re.match(r"mpr\b", text)) else None


def by_timing(header: Header) -> str | None:
    repetition, echo, inversion = (
        number(header.get(f"{name}Time")) or 0 for name in ("Repetition", "Echo", "Inversion")
    )
    kind = str(header.get("ScanningSequence", ""))
    if not repetition or not echo:
        return None
    if "EP" in kind:
        return OTHER
    if echo >= 0.06 and repetition >= 1.5:
        return "FLAIR" if inversion >= 1.4 else "T2w"
    if echo < 0.03 and 0.3 <= inversion < 1.4:
        return "T1w"
    if "GR" in kind:
        return "T1w" if echo < 0.008 and header.get("MRAcquisitionType") == "3D" else None
    if echo < 0.045 and repetition >= 1.8 and "SE" in kind:
        return OTHER
    return "T1w" if echo < 0.03 and 0.3 <= repetition <= 0.9 else None


def number(value: Any) -> float | None:
    try:
        return float(value) if 0 < float(value) < 1e6 else None
    except (TypeError, ValueError):
        return None
