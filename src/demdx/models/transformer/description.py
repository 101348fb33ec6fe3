"""All of a saved model but its arrays."""

from typing import Literal, Self

from demdx.models.interface import People
from demdx.models.saving import Saved
from demdx.models.transformer.encoding import Encoding
from demdx.models.transformer.questions import Questions
from demdx.models.transformer.settings import TransformerSettings
from demdx.tables.task import Task


class Description(Saved, frozen=True):
    format_version: Literal[1] = 1
    method: Literal["transformer"] = "transformer"
    settings: TransformerSettings
    task: Task
    covered_labels: list[str]
    possible_stages: list[str]
    encoding: Encoding
    best_epoch: int = 0
    weights: list[list[float]] = []  # As `weigh` returns them.

    @classmethod
    def learn(cls, train: People, settings: TransformerSettings) -> Self:
        return cls(
            settings=settings,
            task=train.task,
            covered_labels=train.covered_labels(),
            possible_stages=train.possible_stages(),
            encoding=Encoding.learn(train),
        )

    @property
    def questions(self) -> Questions:
        stages = self.possible_stages
        return Questions(self.task, self.covered_labels, stages, self.settings.coherent)
