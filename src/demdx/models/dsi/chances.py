"""From indices to probabilities, and to the accuracy to expect. An index is neither."""

from itertools import pairwise
from typing import Self

import numpy as np
import pandas as pd
from pydantic import BaseModel
from scipy.special import expit, logit, softmax

from demdx.arrays import Floats, Marks, Singles
from demdx.models.dsi.curves import bin_starts
from demdx.models.dsi.diagnoses import OTHER, REST, members_of
from demdx.models.interface import People
from demdx.tables.task import Task

LOG_ODDS = 12  # For a lead of 1: a first guess, which calibration corrects.
BANDS, LEAST_IN_BAND = 8, 15
LEAST_OF_USUAL = 0.75


class Prior(BaseModel, frozen=True):
    """How common each label is in training. The index takes all diagnoses to be equally so."""

    task: Task
    stages: dict[str, float]  # REST is among them if somebody is at no recorded stage.
    causes: dict[str, float]  # Given dementia, for those that have an index.

    @classmethod
    def learn(cls, train: People, diagnoses: list[str]) -> Self:
        task = train.task
        names = [*(stage for stage in train.covered_labels() if stage in task.stages), REST]
        counts = dict(zip(names, members_of(train, names).sum(axis=1), strict=True))
        counts = {name: count + 0.5 for name, count in counts.items() if count or name != REST}
        causes = train.labels[[name for name in diagnoses if name in task.causes]]
        causes = causes[(train.labels[task.stages[-1]] == 1).to_numpy()]
        return cls(
            task=task,
            stages={name: count / sum(counts.values()) for name, count in counts.items()},
            causes=((causes.sum() + 0.5) / (causes.count() + 1)).to_dict(),
        )

    def update(self, leads: Singles, diagnoses: list[str]) -> pd.DataFrame:
        """Return rough chances from diagnoses x rivals x people.

        A stage meets each other stage through the best placed diagnosis of each.
        """
        last = self.task.stages[-1]
        stage_of = np.array([last if d in (*self.causes, OTHER) else d for d in diagnoses])
        teams = {s: stage_of == s for s in self.stages if s in stage_of}
        logs = np.log([[share] * leads.shape[2] for share in self.stages.values()])
        for own, stage in zip(logs, self.stages, strict=True):
            if stage in teams and len(teams) > 1:
                rivals = [team for name, team in teams.items() if name != stage]
                games = [leads[teams[stage]][:, team].min(axis=1).max(axis=0) for team in rivals]
                own += LOG_ODDS / 2 * np.mean(games, axis=0)
        chances = dict(zip(self.stages, softmax(logs, axis=0), strict=True))
        for cause, share in self.causes.items():
            lead = leads[diagnoses.index(cause), teams[last]].sum(axis=0)
            lead /= max(1, teams[last].sum() - 1)
            chances[cause] = chances[last] * expit(logit(share) + LOG_ODDS * lead.astype(float))
        return pd.DataFrame({name: own for name, own in chances.items() if name != REST})


class Band(BaseModel, frozen=True):
    """Validation people whose highest index was from `low` to under `high`."""

    low: float
    high: float
    people: int
    right: int  # How many had the diagnosis with that index.


class Record(BaseModel, frozen=True):
    """How often the highest index was right, and for whom that may be taken to hold."""

    bands: list[Band]
    least_relevance: float  # Of a person's best measure, on average over the pairs.

    @classmethod
    def measure(cls, totals: Singles, relevance: Singles, members: Marks) -> Self:
        known = members.any(axis=0) & ~np.isnan(totals[0])
        right = members[totals.argmax(axis=0), np.arange(len(known))][known]
        highest = totals.max(axis=0)[known].astype(float).round(2)
        ordered = np.sort(highest)
        lows, bands = ordered[bin_starts(ordered, BANDS, LEAST_IN_BAND)].tolist(), []
        for low, high in pairwise([0, *lows[1:], 1.01] if lows else []):
            own = right[(low <= highest) & (highest < high)]
            bands.append(Band(low=low, high=high, people=len(own), right=own.sum()))
        usual = np.median(relevance.mean(axis=0))
        return cls(bands=bands, least_relevance=round(float(usual) * LEAST_OF_USUAL, 2))

    def trust(self, relevance: Singles) -> Floats:
        """Say how far, from 0 to 1, each person has measures like the validation people's."""
        return np.asarray(np.interp(relevance.mean(axis=0), [0, self.least_relevance], [0, 1]))

    def band(self, highest: float, relevance: Singles) -> Band | None:
        """There is none for a person who lacks the measures that tell most."""
        found = (band for band in self.bands if band.low <= round(highest, 2) < band.high)
        return next(found, None) if relevance.mean() >= self.least_relevance else None
