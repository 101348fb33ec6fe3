"""Simulated studies with interactions, thresholds and site effects, and the best possible answer.

Diseases and severities are those of `demdx.simulate.disease`. A context of site, sex, age band,
gene and reserve changes both the chance of each disease and how it shows. Reserve is never
recorded. Summing over every state and context gives the exact probabilities from whichever inputs
a person has. Each seed draws new findings as well as new people.
"""

import itertools
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.special import expit

from demdx.models.interface import People
from demdx.simulate import disease
from demdx.simulate.cohort import MEMORY_CLINICS
from demdx.tables.dictionary import Variable
from demdx.tables.task import DIAGNOSIS

RECORDED = ["site", "sex", "age", "gene"]
CONTEXTS = np.array(list(itertools.product(range(4), range(2), range(3), range(2), range(2))))
AGE_BANDS = np.array([45, 65, 80, 95])
SHAPES = ("smooth", "smooth", "threshold", "interaction")  # Of each domain's findings.
UNRELATED = 40  # Findings that tell nothing.
STAGES = disease.STAGE_CHANCES[disease.SEVERITY]
LABEL_CHANCES = np.hstack([STAGES, STAGES[:, -1:] * disease.HAS_DISEASE])  # states x labels


@dataclass(frozen=True)
class World:
    prior: np.ndarray  # contexts x states
    log_odds: np.ndarray  # contexts x states x findings
    trials: np.ndarray  # Each finding is a binomial count.
    skewed: np.ndarray  # The findings that are recorded on an exponential scale.

    @classmethod
    def draw(cls, random: np.random.Generator) -> "World":
        deficits = [value for name, value in disease.deficits().items() if name != "age"]
        kinds = [*itertools.product(deficits, SHAPES), *[(0 * deficits[0], "smooth")] * UNRELATED]
        log_odds = np.stack([_finding(*kind, random) for kind in kinds], axis=2)
        trials = random.choice([1, 3, 10, 30], len(kinds))
        return cls(_prior(), log_odds, trials, (trials > 3) & (random.random(len(kinds)) < 0.4))

    def people(self, count: int, removed: float, random: np.random.Generator):
        """Return people, and what `best` needs to know of them."""
        drawn = random.choice(self.prior.size, count, p=self.prior.ravel())
        context, state = np.unravel_index(drawn, self.prior.shape)
        counts = random.binomial(self.trials, expit(self.log_odds[context, state]))
        seen = np.hstack([CONTEXTS[context, :4], counts]).astype(float)
        seen[random.random(seen.shape) < removed] = np.nan
        names = RECORDED + [f"finding_{n}" for n in range(len(self.trials))]
        table = pd.DataFrame(seen.copy(), columns=names)
        band = CONTEXTS[context, 2]
        table["age"] += random.integers(AGE_BANDS[band], AGE_BANDS[band + 1]) - band
        table.iloc[:, 4:] = np.where(
            self.skewed, np.exp(4 * seen[:, 4:] / self.trials), seen[:, 4:]
        )
        coded = [True, True, False, True, *(self.trials <= 3)]
        kinds = zip(names, np.where(coded, "category", "number").tolist(), strict=True)
        variables = [Variable(name, "simulated", kind) for name, kind in kinds]
        stage = np.eye(3)[(random.random((count, 1)) > STAGES[state].cumsum(axis=1)).sum(axis=1)]
        labels = np.hstack([stage, stage[:, -1:] * disease.HAS_DISEASE[state]])
        labels = pd.DataFrame(labels, columns=DIAGNOSIS.labels)
        return People(DIAGNOSIS, variables, table, labels, [[] for _ in range(count)]), seen

    def best(self, seen: np.ndarray) -> pd.DataFrame:
        """Return the exact probability of each label."""
        counts, trials = np.nan_to_num(seen[:, 4:]), ~np.isnan(seen[:, 4:]) * self.trials
        share = (counts + 0.5) / (trials + 1)  # A constant for each person keeps `exp` in range.
        scale = (counts * np.log(share) + (trials - counts) * np.log1p(-share)).sum(axis=1)
        totals = np.zeros((len(seen), LABEL_CHANCES.shape[1]))
        for context, prior, odds in zip(CONTEXTS, self.prior, self.log_odds, strict=True):
            fits = ((seen[:, :4] == context[:4]) | np.isnan(seen[:, :4])).all(axis=1)
            evidence = counts[fits] @ odds.T - trials[fits] @ np.logaddexp(0, odds).T
            totals[fits] += (prior * np.exp(evidence - scale[fits, None])) @ LABEL_CHANCES
        totals /= totals[:, :3].sum(axis=1, keepdims=True)
        return pd.DataFrame(totals, columns=DIAGNOSIS.labels)


def _prior() -> np.ndarray:
    site, sex, age, gene, _ = CONTEXTS.T[:, :, None]
    has = dict(zip(DIAGNOSIS.causes, disease.HAS_DISEASE.T, strict=True))
    tilt = (
        has["AD"] * gene * (0.4 + sex)
        + has["FTD"] * (1.8 * (age == 0) - 0.8)
        + has["VD"] * (age == 2) * (1.2 - sex)
        + has["LBD"] * (1.2 * (site == 1) - 0.7 * sex)
        + (disease.SEVERITY - 3) * 0.1 * (site - 1.5)
    )
    prior = MEMORY_CLINICS.population.prior() * np.exp(tilt)
    return prior / prior.sum(axis=1, keepdims=True) / len(CONTEXTS)


def _finding(deficit: np.ndarray, shape: str, random: np.random.Generator) -> np.ndarray:
    """Return contexts x states: the log-odds of one finding."""
    site, reserve = CONTEXTS[:, :1], CONTEXTS[:, 4:]
    if shape == "threshold":
        deficit = 1.5 * (deficit > random.uniform(0.3, 0.7) * deficit.max())
    elif shape == "interaction":  # It shows in one half of the people, and reversed in the other.
        half = CONTEXTS[:, [random.integers(4)]] % 2
        deficit = deficit * np.where(half, 1.3, -0.5)
    usual = random.uniform(-2, -0.5) + random.normal(0, 0.3, 4)[site] - 0.3 * reserve
    return usual + random.uniform(0.4, 1) * deficit


def simulate(size: int, removed: float, seed: int, tested: int = 9000):
    """Return a study's training and validation people, others to test, and their best answer."""
    random = np.random.default_rng(seed)
    world = World.draw(random)
    test, seen = world.people(tested, removed, random)
    train, validation = (world.people(size * n // 5, removed, random)[0] for n in (3, 1))
    return train, validation, test, world.best(seen)
