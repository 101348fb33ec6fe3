"""From the names around an image to its participant, spelt as in the cohort's tables."""

import re
from collections import defaultdict
from collections.abc import Collection
from pathlib import Path

from demdx.errors import InputError
from demdx.mri.finding import sequences
from demdx.mri.finding.clues import DICOM_HEADER, SIDECAR, Clue, adni_number
from demdx.sheets.names import identifier
from demdx.sheets.sheet import read_list

NUMBER_COLUMNS = ("hospital_number", "patient_id")
_NO_PERSON = re.compile(
    r"(site|cent(er|re)|batch|dis[ck]|part|visit|ses(sion)?|study|series|se|run|scans?|export"
    r"|images?|dicoms?|nifti|nii|anat|raw|data|mri?)[-_ ]?\d*|\d{4}-\d\d-\d\d.*",
    re.IGNORECASE,
)


class NoPersonError(Exception):
    """The message says why an image cannot be given to anyone."""


class People:
    """`known` are the tables' participants, and `numbers` maps hospital numbers to them."""

    def __init__(self, known: Collection[str], numbers: Path | None) -> None:
        self._known, self._numbers_file = set(known), numbers
        self._numbers = _read_numbers(numbers) if numbers else {}
        self._spellings = defaultdict(set)
        for person in self._known:
            self._spellings[_key(person)].add(person)
        for number, person in self._numbers.items():
            self._spellings[_key(number)].add(person)

    def identify(self, stated: list[Clue], guessed: list[Clue]) -> tuple[str, str]:
        """Return the participant and the evidence.

        The first of `stated` settles it. `guessed` are tried against the tables and must agree.
        """
        clues = stated[:1] or guessed
        if not clues:
            raise NoPersonError("nothing in its path or header names a person")
        matched = {
            person: clue.evidence
            for clue in reversed(clues)
            if (person := self._match(str(clue.person)))
        }
        if len(matched) > 1:
            raise NoPersonError("its header and its path name different people")
        if matched:
            return matched.popitem()
        if self._numbers and not stated:
            raise NoPersonError(f"its person is not in {self._numbers_file}")
        if self._known and clues[0].evidence in (DICOM_HEADER, SIDECAR):
            raise NoPersonError("its patient ID is not in the tables; `scan_ids` can map it")
        return adni_number(str(clues[0].person)), clues[0].evidence

    def _match(self, name: str) -> str | None:
        if name in self._numbers or name in self._known:
            return self._numbers.get(name, name)
        people = self._spellings.get(_key(name), ())
        return next(iter(people)) if len(people) == 1 else None


def in_path(parts: list[str], is_file: bool) -> list[Clue]:
    """Guess at the person from the folders and the file's name, the likeliest first.

    A name with a digit is likelier, and a bare number further down is a series or a run.
    """
    folders = [part for part in parts[: len(parts) - is_file] if _could_be_person(part)]
    clues = [Clue("folder name", _leading_words(folder)) for folder in folders]
    clues += [Clue("folder name", folder) for folder in folders]
    if is_file and (start := _leading_words(parts[-1])):
        clues.append(Clue("file name", start))
    clues = [clue for clue in clues if clue.person]
    clues.sort(key=lambda clue: not re.search(r"\d", str(clue.person)))
    return [
        *clues[:1],
        *(clue for clue in clues[1:] if not re.fullmatch(r"\d{1,3}", str(clue.person))),
    ]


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
