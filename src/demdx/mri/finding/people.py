"""From the names around an image to its participant, spelt as in the cohort's tables."""

import hashlib
import re
from collections import defaultdict
from collections.abc import Collection
from pathlib import Path

from demdx.errors import InputError
from demdx.mri.finding import sequences
from demdx.mri.finding.clues import Clue, adni_number
from demdx.sheets.names import identifier
from demdx.sheets.sheet import read_list

NUMBER_COLUMNS = ("hospital_number", "patient_id")
PSEUDONYM = "a hash of the patient ID"
FILE_NAME = "file name"
_NO_PERSON = re.compile(
    r"(site|cent(er|re)|batch|dis[ck]|part|visit|ses(sion)?|study|series|se|run|scans?|export"
    r"|images?|dicoms?|nifti|nii|anat|raw|data|mri?|year|month|wave|round|time[-_ ]?point|baseline"
    r"|screening|follow[-_ ]?up|cohort|group|scanner)[-_ ]?\d*|\d{4}-\d\d-\d\d.*"
    r"|(export|download|backup)[-_ ].*|(adni|oasis|tp|fu)[-_ ]?\d?|adnigo"
    r"|\d([._p]?5|\.0)? ?t(esla)?",
    re.IGNORECASE,
)
_GROUP = re.compile(  # As a whole folder's name only, since AD_001 is a person.
    r"ad|[el]?mci|cn|hc|nc|ftd|dlb|pd|bl|pre|controls?|patients?|cases?|subjects?|participants?"
    r"|healthy|train(ing)?|test|val(idation)?|siemens|philips|ge",
    re.IGNORECASE,
)
_YEAR = re.compile(r"(19|20)\d\d([01]\d[0-3]\d)?")
_GROUP_NUMBER = re.compile(rf"\d|{_YEAR.pattern}")  # As likely a site or a time as a person.
_SHORT_NUMBER = re.compile(r"[1-9]\d{0,2}|0")
_SEVERAL = "its path could name more than one person"


class NoPersonError(Exception):
    """The message says why an image cannot be given to anyone."""


class Participants:
    """`known` are the tables' participants, and `numbers` maps hospital numbers to them."""

    def __init__(self, known: Collection[str], numbers: Path | None) -> None:
        self._known, self._numbers_file = set(known), numbers
        self._numbers = _read_numbers(numbers) if numbers else {}
        self._by_number = _Spellings(self._numbers)
        self._by_any = _Spellings({person: person for person in self._known} | self._numbers)

    def identify(self, stated: list[Clue], header: Clue, path: list[Clue]) -> tuple[str, str]:
        """Return the participant and the evidence.

        The first of `stated` settles it. The others are tried against the tables and must agree.
        """
        if stated:
            name = str(stated[0].person)
            return self._by_any.match(name) or adni_number(name), stated[0].evidence
        matched = self._in_tables(path)
        if header.person and (person := self._of_header(header.person)):
            if matched and person not in matched:
                raise NoPersonError("its header and its path name different people")
            return person, header.evidence
        if len(matched) > 1:
            raise NoPersonError(_SEVERAL)
        if matched:
            return matched.popitem()
        if header.person and self._known:
            raise NoPersonError("its patient ID is not in the tables; `scan_ids` can map it")
        if (pseudonym := self.pseudonym(header)) and (not path or _is_open(path)):
            return pseudonym, PSEUDONYM
        if not path:
            raise NoPersonError("nothing in its path or header names a person")
        if self._numbers_file:
            raise NoPersonError(f"its person is not in {self._numbers_file}")
        if _is_open(path):
            raise NoPersonError(_SEVERAL)
        return adni_number(str(path[0].person)), path[0].evidence

    def pseudonym(self, header: Clue) -> str | None:
        """Stand in for a patient ID that no table translates, since it may identify someone."""
        if not header.person or self._known or self._numbers_file:
            return None
        return "p" + hashlib.sha256(ascii(header.person).encode()).hexdigest()[:12]

    def spellings(self, person: str | None, path: list[Clue]) -> list[str]:
        """Return the names in the path that surely stand for the person."""
        names = (str(clue.person) for clue in path if person)
        return [
            name
            for name in names
            if self._by_any.match(name) == person or (name == person and re.search(r"\d", name))
        ]

    def _of_header(self, number: str) -> str | None:
        if not self._numbers_file:
            return self._by_any.match(number)
        if person := self._by_number.match(number):
            return person
        raise NoPersonError(f"its person is not in {self._numbers_file}")

    def _in_tables(self, path: list[Clue]) -> dict[str, str]:
        """Return whom the path may name. A bare number yields to a name or an exact match."""
        sure: dict[str, str] = {}
        possible: dict[str, str] = {}
        for clue in path:
            name = str(clue.person)
            if not (person := self._by_any.match(name)):
                continue
            exact = name in self._by_any.people
            if not name.isdigit() or (exact and not _SHORT_NUMBER.fullmatch(name)):
                sure.setdefault(person, clue.evidence)
            elif name == path[0].person or len(name) > 3 or _is_open(path):
                possible.setdefault(person, clue.evidence)
        if not sure and len(possible) == 1 and _is_open(path):
            first = str(path[0].person)  # In 1/099, the 1 is not 001 just because 099 is unknown.
            if first not in self._by_any.people and self._by_any.match(first):
                return {}
        return sure or possible


class _Spellings:
    """`people` gives the participant of each name."""

    def __init__(self, people: dict[str, str]) -> None:
        self.people = people
        self._names = defaultdict(list)
        for name in people:
            self._names[_key(name)].append(name)

    def match(self, name: str) -> str | None:
        if name in self.people:
            return self.people[name]
        alike = self._names.get(_key(name), ())
        people = {self.people[other] for other in alike if _same_numbers(name, other)}
        return people.pop() if len(people) == 1 else None


def _same_numbers(name: str, listed: str) -> bool:
    """1-12 is neither 11-2 nor 112. But BIDS drops punctuation, so 112 may be either."""
    ours, theirs = (
        [digits.lstrip("0") for digits in re.findall(r"\d+", adni_number(one))]
        for one in (name, listed)
    )
    lettered = len(theirs) < 2 and re.search("[A-Za-z]", name)
    return len(ours) < 2 or ours == theirs or bool(lettered)


def in_path(parts: list[str], is_file: bool) -> list[Clue]:
    """Guess at the person from the folders and the file's name, the likeliest first.

    A name with a digit is likelier. A short number further down is a series or a run, unless it
    lies under a year, or starts a file's name under what may be a group's number.
    """
    above = parts[: len(parts) - is_file]
    folders = [part for part in above if _could_be_person(part) and not _GROUP.fullmatch(part)]
    clues = [Clue("folder name", _leading_words(folder)) for folder in folders]
    clues += [Clue("folder name", folder) for folder in folders]
    if is_file and (start := _leading_words(parts[-1])):
        clues.append(Clue(FILE_NAME, start))
    clues = [clue for clue in clues if clue.person]
    clues.sort(key=lambda clue: not re.search(r"\d", str(clue.person)))
    first = str(clues[0].person) if clues else ""
    return clues[:1] + [
        clue
        for clue in clues[1:]
        if not _SHORT_NUMBER.fullmatch(str(clue.person))
        or _YEAR.fullmatch(first)
        or (clue.evidence == FILE_NAME and _GROUP_NUMBER.fullmatch(first))
    ]


def _is_open(path: list[Clue]) -> bool:
    """Tell whether the likeliest name may be a group's, with the person's further down."""
    first, *others = (str(clue.person) for clue in path)
    rivals = (name for name in others if re.search(r"\d", name) and not _YEAR.fullmatch(name))
    return bool(_GROUP_NUMBER.fullmatch(first)) and any(
        _key(first) not in map(_key, re.findall(r"\d+", name)) for name in rivals
    )


def _leading_words(name: str) -> str:
    """Take `P_017` from `T1_P_017_visit2`: the first run of words that could be a person's."""
    taken: list[str] = []
    for word in re.split(r"[_ ]|-(?=(?:T[12]w?|FLAIR|SWI)$)", name):
        if _could_be_person(word):
            taken.append(word)
        elif taken:
            break
    while len(taken) > 1 and not re.search(r"\d", taken[-1]) and re.search(r"\d", "".join(taken)):
        taken.pop()
    if len(taken) > 1 and re.fullmatch(r"(19|20)\d{6}", taken[-1]):
        taken.pop()
    return "_".join(taken)


def _could_be_person(name: str) -> bool:
    if re.fullmatch(r"[A-Za-z]+[-_]?\d{3,}|[A-Z]{2}", name) and not _NO_PERSON.fullmatch(name):
        return True  # Also ADC-017, and the PD of PD_001.
    described = sequences.by_name(name, {}) or sequences.unwanted([name], {})
    return bool(name) and not _NO_PERSON.fullmatch(name) and not described


def _key(name: str) -> str:
    """Ignore the prefixes of BIDS and of Clinica, punctuation, letter case and leading zeros."""
    bare = adni_number(re.sub("^(sub-)?(AIBL|NIFD|PPMI)?", "", name).replace("OASIS", "OAS"))
    return re.sub(r"[\W_]", "", bare).casefold().lstrip("0")


def _read_numbers(path: Path) -> dict[str, str]:
    sheet = read_list(path, ["participant_id"], NUMBER_COLUMNS)
    column = next((name for name in NUMBER_COLUMNS if name in sheet), None)
    if not column:
        raise InputError(f"{path} has no column hospital_number. It needs that and participant_id.")
    numbers: dict[str, str] = {}
    for line, row in zip(sheet.lines, sheet.rows(column, "participant_id"), strict=True):
        number, person = map(identifier, row)
        if number and person and numbers.setdefault(number, person) != person:
            raise InputError(f"{path}, line {line}: this number belongs to two people. Keep one.")
    return numbers
