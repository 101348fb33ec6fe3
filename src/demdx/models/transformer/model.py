"""The transformer as a method: fit, predict, save and load."""

import os
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Literal, Self

import numpy as np
import pandas as pd
import safetensors.torch
import torch
from numpy.typing import NDArray
from pydantic import BaseModel

from demdx.devices import choose_device
from demdx.models.interface import FitOptions, Orders, People
from demdx.models.transformer.classifier import Classifier
from demdx.models.transformer.encoding import Encoding
from demdx.models.transformer.prefixes import chances_along
from demdx.models.transformer.settings import TransformerSettings
from demdx.models.transformer.training import train_classifier
from demdx.tables.task import Task


class Description(BaseModel, frozen=True):
    """All of a saved model but its weights."""

    format_version: Literal[1] = 1
    method: Literal["transformer"] = "transformer"
    settings: TransformerSettings
    task: Task
    covered_labels: list[str]
    possible_stages: list[str]
    encoding: Encoding
    best_epoch: int = 0

    def build(self) -> Classifier:
        return Classifier(self.encoding, self.task, self.possible_stages, self.settings)


class Transformer:
    def __init__(self, description: Description, classifier: Classifier) -> None:
        self.description, self.classifier = description, classifier

    @classmethod
    def fit(cls, train: People, validation: People, options: FitOptions) -> Self:
        description = Description(
            settings=TransformerSettings.model_validate(options.settings),
            task=train.task,
            covered_labels=train.covered_labels(),
            possible_stages=train.possible_stages(),
            encoding=Encoding.learn(train),
        )
        device = choose_device(options.device)
        if device.type == "cuda":
            _make_cuda_repeatable()
        torch.manual_seed(options.seed)
        classifier = description.build().to(device)
        epoch = train_classifier(classifier, train, validation, description.settings, options.name)
        # Predictions come from the CPU, as they do once the model has been saved and loaded.
        return cls(description.model_copy(update={"best_epoch": epoch}), classifier.cpu())

    def predict(self, people: People) -> pd.DataFrame:
        log_p, _ = self.classifier.score(self.classifier.encode(people))
        chances = pd.DataFrame(log_p.double().exp().numpy(), columns=self.description.task.labels)
        return chances[self.description.covered_labels]

    def predict_along(
        self, people: People, orders: Sequence[Orders]
    ) -> Iterator[NDArray[np.float64]]:
        labels = self.description.task.labels
        covered = [labels.index(label) for label in self.description.covered_labels]
        for chances in chances_along(self.classifier, people, orders):
            yield chances[..., covered].double().numpy()

    @torch.no_grad()
    def represent(self, people: People) -> NDArray[np.float32]:
        return self.classifier.eval().network.represent(self.classifier.encode(people)).numpy()

    def save(self, folder: Path) -> None:
        (folder / "model.json").write_text(self.description.model_dump_json(indent=1), "utf-8")
        weights = safetensors.torch.save(self.classifier.state_dict())
        (folder / "weights.safetensors").write_bytes(weights)

    @classmethod
    def load(cls, folder: Path) -> Self:
        description = Description.model_validate_json((folder / "model.json").read_bytes())
        classifier = description.build()
        classifier.load_state_dict(safetensors.torch.load_file(folder / "weights.safetensors"))
        return cls(description, classifier)


def _make_cuda_repeatable() -> None:
    os.environ.setdefault("CUBLAS_WORKSPACE_CONFIG", ":4096:8")
    torch.use_deterministic_algorithms(True)
