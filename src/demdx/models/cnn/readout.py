"""From the network's two scores to the paper's classes, and to calibrated probabilities."""

from typing import Self

import numpy as np
import pandas as pd
from pydantic import BaseModel
from scipy.special import expit, softmax

from demdx.models.calibration import Calibration
from demdx.models.cnn.targets import ALZ_LABEL, targets
from demdx.models.interface import People
from demdx.tables.task import Task


class Cutoffs(BaseModel, frozen=True):
    """Cuts DEMO so that each stage gets as many of the validation people as it truly has."""

    stages: list[int]  # By number.
    cuts: list[float]  # Between them.

    @classmethod
    def learn(cls, demo: "pd.Series[float]", validation: People) -> Self:
        wanted = targets(validation)
        known = wanted["lowest"] == wanted["highest"]
        stages, counts = np.unique(wanted.loc[known, "lowest"], return_counts=True)
        ordered = np.sort(demo[known])
        cuts = [(ordered[n - 1] + ordered[n]) / 2 for n in counts.cumsum()[:-1]]
        return cls(stages=stages.tolist(), cuts=cuts)

    def apply(self, demo: "pd.Series[float]") -> "pd.Series[float]":
        places = pd.Series(np.searchsorted(self.cuts, demo), demo.index)
        return places.map(dict(enumerate(self.stages))).astype(float).where(demo.notna())


class Readout(BaseModel, frozen=True):
    covered_labels: list[str]
    possible_stages: list[str]
    cutoffs: Cutoffs
    calibration: Calibration

    @classmethod
    def learn(cls, train: People, validation: People, scores: pd.DataFrame) -> Self:
        """`scores` are those of `validation`."""
        task, possible = train.task, train.possible_stages()
        covered = [label for label in train.covered_labels() if label in task.stages]
        if task.stages[-1] in covered and targets(train)["alz"].nunique() == 2:
            covered.append(ALZ_LABEL)
        return cls(
            covered_labels=covered,
            possible_stages=possible,
            cutoffs=Cutoffs.learn(scores["DEMO"], validation),
            calibration=Calibration.fit(_chances(scores, task, possible)[covered], validation),
        )

    def apply(self, scores: pd.DataFrame) -> pd.DataFrame:
        """`score_COG` is the stage's number by the cut-offs, and `score_ALZ` a probability."""
        chances = _chances(scores, self.calibration.task, self.possible_stages)
        native = {"score_DEMO": scores["DEMO"], "score_COG": self.cutoffs.apply(scores["DEMO"])}
        if ALZ_LABEL in self.covered_labels:
            native["score_ALZ"] = expit(scores["ALZ"])
        return self.calibration.apply(chances[self.covered_labels]).assign(**native)


def _chances(scores: pd.DataFrame, task: Task, possible: list[str]) -> pd.DataFrame:
    """Before calibration, a stage is the likelier the nearer DEMO lies to its number."""
    distances = scores[["DEMO"]].to_numpy() - [task.stages.index(stage) for stage in possible]
    chances = pd.DataFrame(softmax(-(distances**2), axis=1), columns=possible)
    chances[ALZ_LABEL] = chances[possible[-1]] * expit(scores["ALZ"])
    return chances
