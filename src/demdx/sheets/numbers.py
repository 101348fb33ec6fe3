"""Numbers and gaps, however they are spelt."""

import math
import re
import unicodedata
from collections import Counter
from collections.abc import Container, Iterable
from functools import lru_cache

GAPS = frozenset(
    {"", ".", "-", "--", "\N{EN DASH}", "\N{EM DASH}", "?", "na", "n/a", "n.a.", "#n/a", "<na>"}
    | {"nan", "nat", "null", "#null!", "\\n", "none", "nd", "missing", "unknown", "not done"}
)
LARGEST = 1e30  # Nothing measured is near it, and the models' float32 overflows not far beyond.
_PLAIN = re.compile(r"[+-]?(\d+\.?\d*|\.\d+)(e[+-]?\d+)?", re.IGNORECASE | re.ASCII)
_EITHER_WAY = re.compile(r"[+-]?[1-9]\d{0,2}[.,]\d{3}")  # Such as 1,344.
_GROUPED = {mark: re.compile(rf"[+-]?[1-9]\d{{0,2}}([{mark}]\d{{3}})+(\D\d+)?") for mark in ".,"}
_TIDY = str.maketrans("\N{MINUS SIGN}", "-", "'\N{RIGHT SINGLE QUOTATION MARK}\xa0\u202f\u2009")
_BEYOND = "<>=\N{LESS-THAN OR EQUAL TO}\N{GREATER-THAN OR EQUAL TO} "
_OTHER = {".": ",", ",": "."}


class AmbiguousNumberError(ValueError):
    """The text is one number with a decimal comma and another with a decimal point."""


def is_gap(text: str) -> bool:
    return text.casefold() in GAPS


def decimal_mark(texts: Iterable[str], separator: str = ",") -> str | None:
    """Return the decimal mark that a table's distinct numbers show, or None if they leave it open.

    To read 1.344 as a thousand and more takes several clear numbers, since one may be a slip.
    """
    clear, unclear = Counter[str](), set[str]()
    for text in (text.lstrip(_BEYOND) for text in texts if "." in text or "," in text):
        marks = [mark for mark in ".," if not math.isnan(_read(text, mark))]
        if len(marks) == 1:
            clear[marks[0]] += 1
        elif marks:
            unclear.add(text[-4])
    for mark, other in _OTHER.items():
        if clear[mark] > 4 * clear[other] and (clear[mark] >= 3 or other not in unclear):
            return mark
    return None if clear or "," in unclear or separator == ";" else "."


def read_number(text: str, decimal: str | None) -> float:
    """Return the number that `text` spells, or NaN. `decimal` settles the likes of 1,344.

    A result beyond the range of its assay, such as >1700, is read as that limit.
    """
    text = text.lstrip(_BEYOND)
    if _EITHER_WAY.fullmatch(text):
        if decimal is None:
            raise AmbiguousNumberError(text)
        return _read(text, decimal)
    value = _read(text, ".")
    return _read(text, ",") if math.isnan(value) else value


@lru_cache(maxsize=4096)
def code_key(text: str) -> str:
    """Give the same key for spellings of one code, such as 2 and 2.0, or AD and ad."""
    value = math.nan if text.startswith(tuple(_BEYOND)) else read_number(text, ".")
    return " ".join(text.casefold().split()) if math.isnan(value) else repr(value)


def answers(text: str, known: Container[str]) -> list[str]:
    """Return the keys of the codes in a cell, which may list several unless it is one itself."""
    if code_key(text) in known:
        return [code_key(text)]
    parts = re.split(r"[;,:|+/&\n]|\b(?:and|with)\b", text, flags=re.IGNORECASE)
    return list(dict.fromkeys(code_key(part.strip()) for part in parts if part.strip()))


def _read(text: str, decimal: str) -> float:
    text = re.sub(r"(?<=\d) (?=\d{3}\b)", "", unicodedata.normalize("NFKC", text.translate(_TIDY)))
    grouping = _OTHER[decimal]
    if grouping in text:
        if not _GROUPED[grouping].fullmatch(text) or re.search(rf"[{grouping}](?!\d{{3}}\b)", text):
            return math.nan
        text = text.replace(grouping, "")
    text = text.replace(decimal, ".")
    return float(text) if _PLAIN.fullmatch(text) and abs(float(text)) < LARGEST else math.nan
