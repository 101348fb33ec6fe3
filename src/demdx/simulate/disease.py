"""An invented model of dementia, simple enough for its exact posterior to be computed.

A person is in one hidden state: one or two diseases, and a severity. Given the state, each finding
is an independent binomial count whose log-odds rise with the deficit in its domain. The stage that
the clinician records depends on the severity alone, and overlaps between neighbouring severities.
"""

import itertools
from dataclasses import dataclass

import numpy as np

from demdx.arrays import Floats
from demdx.tables.task import DIAGNOSIS

DOMAINS = (
    *("memory", "executive", "language", "spatial", "function", "behaviour", "psychosis", "mood"),
    *("parkinsonism", "vascular", "gait", "systemic", "injury", "neurological", "age"),
)
# What severity does to each domain, whatever the disease.
SHARED = {"memory": 1.0, "executive": 0.9, "language": 0.7, "spatial": 0.6, "function": 1.5}
SHARED |= {"behaviour": 0.4, "psychosis": 0.4, "mood": 0.2, "gait": 0.3, "age": 0.15}
SIGNATURES = {
    "AD": {"memory": 0.35, "age": 0.2},
    "LBD": {"parkinsonism": 0.6, "psychosis": 1.0, "spatial": 0.4},
    "VD": {"vascular": 0.8, "executive": 0.2, "gait": 0.4, "age": 0.2},
    "PRD": {"neurological": 1.2, "function": 0.4, "age": -0.5},
    "FTD": {"behaviour": 0.8, "language": 0.4, "age": -0.6},
    "NPH": {"gait": 1.6},
    "SEF": {"systemic": 1.0},
    "PSY": {"mood": 0.7},
    "TBI": {"injury": 1.6},
    "ODE": {"neurological": 0.5},
}
SIGNATURE_SIZE = 1.6
# The chances of NC, MCI and dementia at each severity.
STAGE_CHANCES = np.array(
    [
        [0.95, 0.05, 0.0],
        [0.75, 0.24, 0.01],
        [0.25, 0.65, 0.10],
        [0.04, 0.56, 0.40],
        [0.0, 0.15, 0.85],
        [0.0, 0.02, 0.98],
        [0.0, 0.0, 1.0],
    ]
)
SEVERITIES = len(STAGE_CHANCES)

# A state is a row of these arrays. Adding 1 to its number makes it one step more severe.
_PROFILES = list(itertools.product(range(len(DIAGNOSIS.causes)), repeat=2))
PRIMARY, SECOND = np.repeat(_PROFILES, SEVERITIES, axis=0).T  # Equal for a single disease.
SEVERITY = np.tile(np.arange(SEVERITIES), len(_PROFILES))
HAS_DISEASE = np.asarray(np.eye(len(DIAGNOSIS.causes))[[PRIMARY, SECOND]].any(axis=0))


@dataclass(frozen=True)
class Population:
    diseases: tuple[float, ...]  # Relative frequencies, in the order of the causes.
    severities: tuple[float, ...]
    mixed: float  # The share of people with a second disease.

    def prior(self) -> Floats:
        first = np.array(self.diseases) / sum(self.diseases)
        second = np.where(
            PRIMARY == SECOND, 1 - self.mixed, self.mixed * first[SECOND] / (1 - first[PRIMARY])
        )
        prior = first[PRIMARY] * second * np.array(self.severities)[SEVERITY]
        return np.asarray(prior / prior.sum())


def deficits() -> dict[str, Floats]:
    """Return each state's deficit in each domain, in log-odds."""
    progress = SEVERITY / (SEVERITIES - 1)
    result = {}
    for domain in DOMAINS:
        effects = np.array([SIGNATURES[cause].get(domain, 0) for cause in DIAGNOSIS.causes])
        signature = effects[PRIMARY] + 0.7 * effects[SECOND] * (PRIMARY != SECOND)
        result[domain] = (
            2.4 * progress * SHARED.get(domain, 0) + SIGNATURE_SIZE * np.sqrt(progress) * signature
        )
    return result


def label_chances(prior: Floats, log_odds: Floats, counts: Floats, trials: Floats) -> Floats:
    """Return the exact probability of each label, for each person.

    `log_odds` is states x findings; `counts` and `trials` are people x findings, 0 where unseen.
    """
    evidence = np.log(prior) + counts @ log_odds.T - trials @ np.logaddexp(0, log_odds).T
    posterior = np.exp(evidence - evidence.max(axis=1, keepdims=True))
    stages = STAGE_CHANCES[SEVERITY]
    chances = posterior @ np.hstack([stages, stages[:, -1:] * HAS_DISEASE])
    return np.asarray(chances / posterior.sum(axis=1, keepdims=True))
