"""The transformer as a method: fit, predict, save and load."""

import itertools
import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, fields, is_dataclass, replace
from pathlib import Path
from typing import Any, Self, get_type_hints

import numpy as np
import pandas as pd
import safetensors.numpy
import safetensors.torch
import torch
from numpy.typing import NDArray

from demdx.arrays import Floats, Singles
from demdx.devices import choose_device
from demdx.errors import InputError
from demdx.models.interface import FitOptions, Orders, People
from demdx.models.transformer.additive import Additive, fit_additive
from demdx.models.transformer.blend import Blend
from demdx.models.transformer.classifier import Classifier
from demdx.models.transformer.columns import Columns
from demdx.models.transformer.description import Description
from demdx.models.transformer.encoding import FEWEST, Batch
from demdx.models.transformer.prefixes import logits_along
from demdx.models.transformer.questions import prior_logits
from demdx.models.transformer.settings import TransformerSettings
from demdx.models.transformer.threads import side_by_side
from demdx.models.transformer.training import choose_epoch, train_epochs
from demdx.models.transformer.trees import grow_trees
from demdx.models.transformer.weighing import Weights, weigh

READ_AT_ONCE = 2048  # people
FINETUNING_DOUBT = 4  # About every term, since the parent has learnt most of what they tell.


@dataclass(frozen=True)
class Parts:
    """All that is learnt outside the network."""

    columns: Columns
    linear: Additive
    blend: Blend


@dataclass(frozen=True)
class Transformer:
    description: Description
    parts: Parts
    classifier: Classifier

    @classmethod
    def fit(cls, train: People, validation: People, options: FitOptions) -> Self:
        settings = TransformerSettings.model_validate(options.settings)
        model, epochs = cls._start(train, settings, options)
        about, device = model.description, model.classifier.intercepts.device
        learnt, answers = (about.questions.answers(people) for people in (train, validation))
        answers[:, np.isnan(learnt).all(axis=0)] = np.nan  # Not learnt, so not judged.
        batch, values = model._read(validation)
        labels = torch.tensor(answers, device=device)
        epoch, state = choose_epoch(epochs, batch.to(device), labels, settings, options.name)
        # Predictions come from the CPU, as they do once the model has been saved and loaded.
        model.classifier.cpu().load_state_dict(state)
        weights, parts = Weights.neutral(learnt.shape[1]), model.parts
        if settings.trees:
            trees = parts.blend.trees.logits(values, learnt.shape[1])
            network = model.classifier.score(batch).numpy()
            linear, rivals = parts.linear.logits(values), about.questions.rivals
            weights = weigh(linear, network, trees, answers, learnt, rivals)
        return model._finished(epoch, weights, train)

    def refit(self, train: People, validation: People, options: FitOptions) -> Self:
        """Learn afresh from everyone, keeping the epoch and the weights that validation chose."""
        about = self.description
        if len(train) >= about.settings.refit_under:
            return self
        everyone = replace(
            train,
            table=pd.concat([train.table, validation.table]),
            labels=pd.concat([train.labels, validation.labels]),
            scans=train.scans + validation.scans,
            record=None,
        )
        labels = everyone.labels[about.covered_labels].reindex(columns=about.task.labels)
        everyone = replace(everyone, labels=labels)  # Others would have no threshold.
        model, epochs = self._start(everyone, about.settings, options)
        average = next(itertools.islice(epochs, about.best_epoch - 1, None))
        model.classifier.cpu().load_state_dict(average.state_dict())
        return model._finished(
            about.best_epoch, Weights(*np.array(about.weights, np.float32)), train
        )

    def finetune(self, train: People, validation: People, options: FitOptions) -> Self:
        """Rescale the logits and add to them, as far as the local training people call for."""
        batch, values = self._read(train)
        answers, logits = self.description.questions.answers(train), self._logits(batch, values)
        found = fit_additive(self.parts.columns, values, answers, logits, FINETUNING_DOUBT)
        return replace(self, parts=replace(self.parts, blend=self.parts.blend.corrected(*found)))

    @classmethod
    def _start(
        cls, train: People, settings: TransformerSettings, options: FitOptions
    ) -> tuple[Self, Iterator[Classifier]]:
        """Return a model with all but its network learnt, and the epochs that will train that."""
        about = Description.learn(train, settings)
        if not (about.encoding.row_counts or about.encoding.scan_channels):
            raise InputError(
                f"{options.name} has no input that {FEWEST} training people share. Check `inputs`."
            )
        batch, answers = about.encoding.encode(train), about.questions.answers(train)
        columns = Columns.learn(about.encoding, batch)
        values, priors = columns.read(batch), prior_logits(answers)
        linear = Additive.constant(0 * priors)
        if settings.linear_path:
            found, _ = fit_additive(columns, values, answers, np.tile(priors, (len(train), 1)))
            linear = found.plus(Additive.constant(priors))
        trees = grow_trees(values, answers, settings.epochs * settings.trees, options.seed)
        parts = Parts(columns, linear, Blend.start(trees, linear, values, priors))
        device = choose_device(options.device)
        if device.type == "cuda":
            _make_cuda_repeatable()
        torch.manual_seed(options.seed)
        classifier = Classifier(about.encoding, columns, linear, settings).to(device)
        batch = replace(batch, terms=torch.from_numpy(linear.terms(values))).to(device)
        epochs = train_epochs(classifier, batch, torch.tensor(answers, device=device), settings)
        return cls(about, parts, classifier), epochs

    def _finished(self, epoch: int, weights: Weights, train: People) -> Self:
        self.classifier.temper(torch.from_numpy(weights.kept))
        chosen = {"best_epoch": epoch, "weights": np.array(weights).tolist()}
        (blank,) = self.classifier.score(self._read(train.blank())[0]).numpy()
        parts = replace(self.parts, blend=self.parts.blend.weighed(weights, blank))
        return replace(self, description=self.description.model_copy(update=chosen), parts=parts)

    def _read(self, people: People) -> tuple[Batch, Singles]:
        batch = self.description.encoding.encode(people)
        values = self.parts.columns.read(batch)
        return replace(batch, terms=torch.from_numpy(self.parts.linear.terms(values))), values

    def _logits(self, batch: Batch, values: Singles) -> Singles:
        return self.parts.blend.logits(self.classifier.score(batch).numpy(), values)

    def predict(self, people: People) -> pd.DataFrame:
        groups = np.array_split(np.arange(len(people)), -(-len(people) // READ_AT_ONCE))
        parts = side_by_side(lambda rows: self._logits(*self._read(people.take(rows))), groups)
        logits, about = np.vstack(parts), self.description
        return pd.DataFrame(about.questions.chances(logits), columns=about.covered_labels)

    def predict_along(self, people: People, orders: Sequence[Orders]) -> Iterator[Floats]:
        batch, values = self._read(people)
        place = {variable.name: index for index, variable in enumerate(people.variables)}
        # The scans come last. A feature that these people do not have may belong to any input.
        owners = np.array(
            [place.get(name, 0) for name in self.used_inputs()] + [len(people.variables)]
        )
        for person, steps in enumerate(orders):
            own = batch.take(torch.tensor([person]))
            network = logits_along(self.classifier, own, owners, steps).numpy()
            turns = np.full((len(steps), len(people.inputs)), steps.shape[1])
            np.put_along_axis(turns, steps, np.arange(steps.shape[1]), axis=1)
            turns = turns[:, owners[self.parts.columns.features]]
            logits = self.parts.blend.along(network, values[person], turns)
            yield self.description.questions.chances(logits)

    def used_inputs(self) -> list[str]:
        return [*self.description.encoding.numbers, *self.description.encoding.categories]

    @torch.no_grad()
    def represent(self, people: People) -> Singles:
        return self.classifier.eval().represent(self._read(people)[0]).numpy()

    def save(self, folder: Path) -> None:
        self.description.save(folder)
        weights = safetensors.torch.save(self.classifier.state_dict())
        (folder / "weights.safetensors").write_bytes(weights)
        (folder / "parts.safetensors").write_bytes(safetensors.numpy.save(_arrays(self.parts)))

    @classmethod
    def load(cls, folder: Path) -> Self:
        about = Description.load(folder)
        parts = _from_arrays(Parts, safetensors.numpy.load_file(folder / "parts.safetensors"))
        classifier = Classifier(about.encoding, parts.columns, parts.linear, about.settings)
        classifier.load_state_dict(safetensors.torch.load_file(folder / "weights.safetensors"))
        return cls(about, parts, classifier)


def _arrays(part: Any, name: str = "parts") -> dict[str, NDArray[Any]]:
    """Name each array of nested dataclasses by its path."""
    if not is_dataclass(part):
        return {name: np.ascontiguousarray(part)}
    inner = (_arrays(getattr(part, one.name), f"{name}.{one.name}") for one in fields(part))
    return {path: array for arrays in inner for path, array in arrays.items()}


def _from_arrays(kind: Any, arrays: dict[str, NDArray[Any]], name: str = "parts") -> Any:
    if name in arrays:
        return arrays[name]
    inner = get_type_hints(kind).items()
    return kind(*(_from_arrays(own, arrays, f"{name}.{field}") for field, own in inner))


def _make_cuda_repeatable() -> None:
    os.environ.setdefault("CUBLAS_WORKSPACE_CONFIG", ":4096:8")
    torch.use_deterministic_algorithms(True)
