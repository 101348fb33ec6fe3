"""The yes-or-no questions that the logits answer, one for each label."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from demdx.arrays import Floats, Singles
from demdx.models.interface import People
from demdx.tables.task import Task


@dataclass(frozen=True)
class Questions:
    """Coherent questions are asked in turn, so that any answers give coherent probabilities.

    From the last stage down: is it this one, if it is no later one? Then for each cause: is it
    this one, if it is the last stage? Otherwise each label is asked about by itself.
    """

    task: Task
    covered: list[str]
    possible_stages: list[str]
    coherent: bool

    @property
    def rivals(self) -> NDArray[np.bool_]:
        """The questions that compete: the causes, if they are asked of the last stage alone."""
        return np.isin(self.task.labels, self.task.causes) & self.coherent

    def _stages(self) -> tuple[list[int], list[int]]:
        """Return the stages that are asked about, in turn, and the one that is left, if any."""
        stages = [place for place, name in enumerate(self.task.stages) if name in self.covered]
        left = int(len(stages) == len(self.possible_stages))
        return stages[left:][::-1], stages[:left]

    def answers(self, people: People) -> Singles:
        """Return people x labels: 1, 0, or NaN where the question is unanswered or not asked."""
        labels = np.array(people.labels[self.covered].reindex(columns=self.task.labels), np.float32)
        if not self.coherent:
            return labels
        count, answers = len(self.task.stages), np.full_like(labels, np.nan)
        staged, asked = (labels[:, :count] == 1).any(axis=1), np.ones(len(labels), bool)
        for stage in self._stages()[0]:
            answers[asked, stage] = labels[asked, stage]
            asked &= np.where(staged, labels[:, stage] != 1, labels[:, stage] == 0)
        last = labels[:, count - 1] == 1
        answers[last, count:] = labels[last, count:]
        return answers

    def chances(self, logits: Singles) -> Floats:
        """Return the probabilities of the covered labels. Labels are the last axis."""
        chances = sigmoid(logits.astype(float))
        if self.coherent:
            (asked, left), count = self._stages(), len(self.task.stages)
            rest = np.ones(chances.shape[:-1])
            for stage in asked:
                chances[..., stage] *= rest
                rest -= chances[..., stage]
            chances[..., left] = rest[..., None]
            chances[..., count:] *= chances[..., count - 1 : count]
        return chances[..., [self.task.labels.index(label) for label in self.covered]]


def sigmoid(logits: NDArray[Any]) -> NDArray[Any]:
    """Keep the precision of `logits`."""
    return np.asarray(1 / (1 + np.exp(-logits.clip(-80, 80))))


def prior_logits(answers: Singles) -> Singles:
    """Return the log-odds of yes among everyone, which stay finite if all answers are alike."""
    yes, no = (answers == 1).sum(axis=0), (answers == 0).sum(axis=0)
    return np.asarray(np.log((yes + 0.5) / (no + 0.5)), np.float32)
