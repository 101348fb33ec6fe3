"""An invented cohort in NACC's layout, with the best possible prediction for each first visit."""

import re
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from demdx.arrays import Floats, Marks
from demdx.simulate import disease
from demdx.simulate.disease import Population
from demdx.simulate.evidence import draw_evidence, draw_judgements, draw_sites
from demdx.simulate.findings import Finding, findings
from demdx.tables.task import DIAGNOSIS

Integers = NDArray[np.int64]

# Where each cause's role is recorded, under UDS 2 and UDS 3.
ROLE_COLUMNS = {
    "AD": ("NACCALZP", "NACCALZP"),
    "LBD": ("NACCLBDP", "NACCLBDP"),
    "VD": ("VASCIF", "CVDIF"),
    "PRD": ("PRIONIF", "PRIONIF"),
    "FTD": ("FTDIF", "FTLDNOIF"),
    "NPH": ("HYCEPHIF", "HYCEPHIF"),
    "SEF": ("DYSILLIF", "DYSILLIF"),
    "PSY": ("DEPIF", "DEPIF"),
    "TBI": ("BRNINJIF", "BRNINJIF"),
    "ODE": ("COGOTHIF", "COGOTHIF"),
}
REPLACED_IN_UDS3 = "NACCMMSE|MMSE.*|PENTAGON|LOGI.*|MEMUNITS|MEMTIME|DIGI[FB].*|BOSTON"
BY_TELEPHONE = "REY.*|OTR.*|VNT.*|MOCBTOTS|NACCMOCB|RESP.*|MODCOMM|MOCAREAS"
ALWAYS_ASKED = ("NACCAGE", "SEX")


@dataclass(frozen=True)
class Design:
    prefix: str  # Of identifiers.
    population: Population
    recorded: str = ".*"  # A pattern for the inputs and the causes that the cohort has.
    confounded: float = 0  # The share of people whose site is set by how ill they are.


MEMORY_CLINICS = Design(
    "SIM",
    Population((52, 9, 9, 1.5, 12, 2, 4, 7, 2, 4), (24, 15, 12, 12, 14, 14, 9), mixed=0.3),
)
EXTERNAL = Design(
    "SIMX",
    Population((75, 6, 8, 0.1, 5, 1, 1, 2, 1, 1), (22, 18, 20, 17, 12, 8, 3), mixed=0.2),
    recorded="NACCAGE|SEX|EDUC|NACCMMSE|NACCMOCA|LOGIMEM|MEMUNITS|TRAIL[AB]|ANIMALS|BOSTON|.*SEV"
    "|BILLS|TAXES|SHOPPING|TRAVEL|NACCGDS|HACHIN|BPSYS|NACCNE4S|AD|LBD|VD|FTD",
)


def simulate_cohort(design: Design, people: int, seed: int) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Return the export, one row a visit, and the truth, one row a person."""
    random = np.random.default_rng([seed, *design.prefix.encode()])
    prior = design.population.prior()
    visits = _schedule(design.prefix, random.choice(len(prior), people, p=prior), random)
    states, first = visits.pop("state").to_numpy(), (visits["NACCVNUM"] == 1).to_numpy()
    recorded = [f for f in findings() if re.fullmatch(design.recorded, f.name)]
    deficits = disease.deficits()
    zero = np.zeros(len(prior))
    log_odds = np.column_stack(
        [
            np.log(f.usual / (1 - f.usual)) + (deficits[f.domain] if f.domain else zero)
            for f in recorded
        ]
    )
    asked, answered = _gaps(recorded, visits, random)
    columns, counts = {}, np.zeros((people, len(recorded)))
    for index, finding in enumerate(recorded):
        drawn = random.binomial(finding.trials, 1 / (1 + np.exp(-log_odds[states, index])))
        counts[:, index] = drawn[first]
        unknown = finding.definition.missing[0]
        gaps = np.where(asked[:, index], unknown, -4)
        columns[finding.name] = np.where(answered[:, index], finding.show(drawn, random), gaps)
    columns["NACCAGE"] = _ageing(columns["NACCAGE"], visits)
    seen = answered[first]
    trials = seen * np.array([float(finding.trials) for finding in recorded])
    chances = disease.label_chances(prior, log_odds, counts * seen, trials)
    columns |= _diagnoses(design, visits, states, random)
    columns |= draw_evidence(visits, states, columns["CDRGLOB"], random)
    visits["NACCADC"] = draw_sites(visits, states, design.confounded, random)
    columns |= draw_judgements(states, columns["NACCUDSD"], random)
    export = pd.concat([visits, pd.DataFrame(columns)], axis=1)
    truth = pd.DataFrame(chances, columns=[f"p_{label}" for label in DIAGNOSIS.labels])
    truth.insert(0, "participant_id", visits.loc[first, "NACCID"].to_numpy())
    return export, truth.assign(**_atrophy(states[first]))


def _schedule(prefix: str, states: Integers, random: np.random.Generator) -> pd.DataFrame:
    """Give everyone yearly visits, at which their disease may have moved on."""
    counts = random.geometric(0.6, len(states)).clip(max=6)
    person = np.repeat(np.arange(len(states)), counts)
    number = pd.Series(person).groupby(person).cumcount().to_numpy()
    steps = pd.Series((random.random(len(person)) < 0.3) & (number > 0)).groupby(person).cumsum()
    room = disease.SEVERITIES - 1 - disease.SEVERITY[states[person]]
    days = random.integers(0, 14 * 365, len(states))[person] + 380 * number
    dates = pd.DatetimeIndex(np.datetime64("2008-01-01") + days)
    return pd.DataFrame(
        {
            "NACCID": [f"{prefix}{n + 1:06d}" for n in person],
            "NACCADC": random.integers(1, 13, len(states))[person] * 100,
            "PACKET": np.where(number == 0, "I", "F"),
            "FORMVER": np.where(dates < pd.Timestamp("2015-03-15"), 2, 3),
            "VISITMO": dates.month,
            "VISITDAY": dates.day,
            "VISITYR": dates.year,
            "NACCVNUM": number + 1,
            "state": states[person] + np.minimum(steps.to_numpy(), room),
        }
    )


def _gaps(
    recorded: list[Finding], visits: pd.DataFrame, random: np.random.Generator
) -> tuple[Marks, Marks]:
    """Return what was asked, by form and version, and what was answered. Disease plays no part."""
    version, size = visits["FORMVER"].to_numpy(), len(visits)
    groups = sorted({finding.definition.variable.group for finding in recorded})
    form_done = dict(zip(groups, random.random((len(groups), size)) > 0.1, strict=True))
    form_done["history"] &= (version < 3) | (visits["NACCVNUM"] == 1).to_numpy()
    telephone = random.random(size) < 0.04
    columns = []
    for finding in recorded:
        asked = np.isin(version, finding.definition.versions)
        asked &= form_done[finding.definition.variable.group]
        asked &= (version < 3) | (re.fullmatch(REPLACED_IN_UDS3, finding.name) is None)
        asked &= telephone | (re.fullmatch(BY_TELEPHONE, finding.name) is None)
        columns.append(asked)
    always = np.array([finding.name in ALWAYS_ASKED for finding in recorded])
    every = np.column_stack(columns) | always
    return every, every & ((random.random(every.shape, np.float32) > 0.04) | always)


def _diagnoses(
    design: Design, visits: pd.DataFrame, states: Integers, random: np.random.Generator
) -> dict[str, NDArray[Any]]:
    severity = disease.SEVERITY[states]
    stage = (
        random.random((len(states), 1)) > disease.STAGE_CHANCES[severity].cumsum(axis=1)[:, :2]
    ).sum(1)
    columns = {
        "COGSTAT": np.array([2, 3, 4])[stage],  # These two restate the diagnosis.
        "CDRGLOB": np.where(stage < 2, stage / 2, np.maximum(severity - 4, 1)),
        "NACCUDSD": np.array([1, 3, 4])[stage],
    }
    for index, (cause, names) in enumerate(ROLE_COLUMNS.items()):
        roles = [stage == 0, disease.PRIMARY[states] == index, disease.SECOND[states] == index]
        role = np.select(roles, [8, 1, 2], 7)
        for version, name in zip((2, 3), names, strict=True):
            if re.fullmatch(design.recorded, cause):
                columns[name] = np.where(visits["FORMVER"] == version, role, columns.get(name, -4))
    return columns


def _ageing(drawn: Floats, visits: pd.DataFrame) -> Floats:
    at_entry = pd.Series(drawn).groupby(visits["NACCID"]).transform("first")
    return np.asarray(at_entry + visits["NACCVNUM"] - 1)


def _atrophy(states: Integers) -> dict[str, Floats]:
    progress = disease.SEVERITY[states] / (disease.SEVERITIES - 1)
    has = dict(zip(DIAGNOSIS.causes, disease.HAS_DISEASE[states, :].T, strict=True))
    regions = {"ventricles": 0.6 + 0.4 * has["NPH"], "temporal": has["AD"], "frontal": has["FTD"]}
    return {f"atrophy_{region}": progress * share for region, share in regions.items()}
