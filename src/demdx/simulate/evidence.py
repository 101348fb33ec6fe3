"""What an invented cohort knows beside a model's inputs: symptoms, biomarkers, autopsies, sites."""

from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from demdx.simulate import disease
from demdx.tables.task import DIAGNOSIS

# Each finding's disease, and its highest grade.
BIOMARKERS = {
    **dict.fromkeys(["AMYLPET", "AMYLCSF", "TAUPETAD", "CSFTAU", "FDGAD", "HIPPATR"], ("AD", 1)),
    **dict.fromkeys(["FDGFTLD", "MRFTLD"], ("FTD", 1)),
    "DATSCAN": ("LBD", 1),
}
AUTOPSY = {
    "NACCBRAA": ("AD", 6),
    "NPTHAL": ("AD", 5),
    **dict.fromkeys(["NACCNEUR", "NPADNC", "NACCAMY"], ("AD", 3)),
    "NACCARTE": ("VD", 3),
    "NPOLD": ("VD", 1),
    "NPFTDTDP": ("FTD", 1),
    "NACCLEWY": ("LBD", 4),
}
# The domain of each symptom that a clinician judges, and its log-odds in a healthy person.
JUDGED = {
    "COGMEM": ("memory", -2.0),
    "COGORI": ("memory", -4.5),
    "COGJUDG": ("executive", -2.5),
    "COGATTN": ("executive", -3.0),
    "COGLANG": ("language", -2.5),
    "COGVIS": ("spatial", -2.8),
    "BEPERCH": ("behaviour", -2.2),
}
JUDGED_SLOPE = 1.8
# NACC's code for each cause, as the main one.
MAIN_CAUSE = dict(zip(DIAGNOSIS.causes, (1, 2, 8, 12, 7, 14, 28, 19, 13, 30), strict=True))
TESTED, AUTOPSIED = 0.4, 0.4  # Shares of visits, and of people.
BOXES_FOR_A_GRADE = 5


def draw_evidence(
    visits: pd.DataFrame,
    states: NDArray[np.int64],
    cdr: NDArray[Any],
    random: np.random.Generator,
) -> dict[str, NDArray[Any]]:
    """Return NACC's columns. A finding is likelier with its disease, and more so when severe."""
    person = pd.factorize(visits["NACCID"])[0]
    last = pd.Series(np.arange(len(person))).groupby(person).max().to_numpy()
    progress = disease.SEVERITY[states] / (disease.SEVERITIES - 1)

    def grades(cause: str, highest: int) -> NDArray[np.int64]:
        has = disease.HAS_DISEASE[states, DIAGNOSIS.causes.index(cause)]
        return np.asarray(random.binomial(highest, 0.08 + 0.8 * has * np.sqrt(progress)))

    died = (random.random(len(last)) < AUTOPSIED)[person]
    columns = {
        name: np.where(random.random(len(person)) < TESTED, grades(*finding), 8)
        for name, finding in BIOMARKERS.items()
    }
    columns |= {
        name: np.where(died, grades(*finding)[last][person], -4)
        for name, finding in AUTOPSY.items()
    }
    year = visits["VISITYR"].to_numpy()[last] + random.integers(1, 3, len(last))
    return columns | {
        "NACCYOD": np.where(died, year[person], 8888),
        "NACCMOD": np.where(died, random.integers(1, 13, len(last))[person], 88),
        "CDRSUM": cdr * BOXES_FOR_A_GRADE + random.integers(-1, 3, len(person)) * (cdr > 0),
    }


def draw_judgements(
    states: NDArray[np.int64], status: NDArray[Any], random: np.random.Generator
) -> dict[str, NDArray[Any]]:
    """Return the symptoms that the clinician notes, and the main cause of any impairment."""
    deficits = disease.deficits()
    columns = {
        name: random.binomial(1, 1 / (1 + np.exp(-usual - JUDGED_SLOPE * deficits[domain][states])))
        for name, (domain, usual) in JUDGED.items()
    }
    causes = np.array(list(MAIN_CAUSE.values()))[disease.PRIMARY[states]]
    return columns | {"NACCETPR": np.where(status == 1, 88, causes)}


def draw_sites(
    visits: pd.DataFrame, states: NDArray[np.int64], confounded: float, random: np.random.Generator
) -> NDArray[np.int64]:
    """Move the share `confounded` of people to a site that sees only their severity at entry."""
    person = pd.factorize(visits["NACCID"])[0]
    at_entry = disease.SEVERITY[states[(visits["NACCVNUM"] == 1).to_numpy()]]
    moved = random.random(len(at_entry)) < confounded
    return np.where(moved[person], (at_entry[person] + 1) * 100, visits["NACCADC"])
