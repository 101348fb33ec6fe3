"""Training with masked features and labels, keeping the best epoch on the validation people."""

import copy
import logging
import math
import time
from collections.abc import Iterator

import numpy as np
import torch
from torch import Tensor

from demdx.errors import InputError
from demdx.models.transformer.classifier import Classifier
from demdx.models.transformer.encoding import Batch, mask_features
from demdx.models.transformer.losses import class_weights, focal_loss, ranking_loss
from demdx.models.transformer.optimizer import Optimizer
from demdx.models.transformer.settings import TransformerSettings

log = logging.getLogger(__name__)

PROGRESS_SECONDS = 10


class Trainer:
    """The optimizer and the loss."""

    def __init__(
        self, classifier: Classifier, labels: Tensor, settings: TransformerSettings
    ) -> None:
        self.classifier, self.settings = classifier, settings
        self.weights = class_weights(labels, settings.balance_classes)
        rates = settings.learning_rate, settings.weight_decay
        self.optimizer = Optimizer(classifier.parameters(), *rates)

    def step(self, batch: Batch, labels: Tensor, epoch: int = 0) -> None:
        settings = self.settings
        shown, whole = mask_features(batch.present), int(settings.unmasked * len(batch))
        shown[:whole] = batch.present[:whole]
        logits = self.classifier(batch.showing(shown))
        loss = focal_loss(logits, labels, self.weights, settings.focal_gamma)
        if weight := settings.ranking_weight:
            loss += weight * ranking_loss(logits.sigmoid(), labels, settings.ranking_margin)
        self.optimizer.step(loss, epoch)


def train_epochs(
    classifier: Classifier, inputs: Batch, labels: Tensor, settings: TransformerSettings
) -> Iterator[Classifier]:
    """After each epoch, yield the running average of the weights."""
    trainer = Trainer(classifier, labels, settings)
    average = copy.deepcopy(classifier)
    for epoch in range(settings.epochs):
        # Batches of nearly equal size: a last one of a few people would jolt the weights.
        for rows in torch.randperm(len(inputs)).tensor_split(
            -(-len(inputs) // settings.batch_size)
        ):
            trainer.step(inputs.take(rows), labels[rows], epoch)
        _follow(average, classifier, keep=min(settings.averaging, epoch / (epoch + 4)))
        yield average


def choose_epoch(
    epochs: Iterator[Classifier],
    inputs: Batch,
    labels: Tensor,
    settings: TransformerSettings,
    name: str,
) -> tuple[int, dict[str, Tensor]]:
    """Return the epoch that is best for these validation people, and its weights."""
    best, best_epoch, best_state = (-math.inf, -math.inf), 0, {}
    reported = time.monotonic()
    for epoch, classifier in enumerate(epochs, 1):
        merit = _merit(classifier, inputs, labels, settings.best_epoch == "auroc")
        if not math.isfinite(merit[1]):
            raise InputError(
                f"{name} diverged at epoch {epoch}. Lower `transformer.learning_rate`."
            )
        if merit > best:
            best, best_epoch, best_state = merit, epoch, copy.deepcopy(classifier.state_dict())
        last = epoch == settings.epochs or epoch - best_epoch == settings.patience
        if time.monotonic() - reported > PROGRESS_SECONDS or last:
            reported = time.monotonic()
            progress = f"epoch {epoch} of {settings.epochs}, the best is {best_epoch}"
            log.info("%s: %s (validation loss %.3f)", name, progress, -best[1])
        if last:
            break
    return best_epoch, best_state


def _follow(average: Classifier, latest: Classifier, keep: float) -> None:
    """Move the running average of the weights towards the latest ones."""
    for old, new in zip(average.state_dict().values(), latest.state_dict().values(), strict=True):
        old.copy_(new.lerp(old, keep) if old.is_floating_point() else new)


def _merit(
    classifier: Classifier, inputs: Batch, labels: Tensor, by_auroc: bool
) -> tuple[float, float]:
    """Return the mean AUROC, or 0 if that is not to count, and minus the log loss to break ties."""
    logits = classifier.score(inputs)
    loss = focal_loss(logits, labels, class_weights(labels, False), gamma=0).item()
    ranked = by_auroc and math.isfinite(loss)
    return _mean_auroc(logits, labels) if ranked else 0.0, -loss


def _mean_auroc(scores: Tensor, labels: Tensor) -> float:
    from sklearn.metrics import roc_auc_score  # Slow to import, and seldom needed.

    areas = [
        roc_auc_score(truth[~np.isnan(truth)], score[~np.isnan(truth)])
        for score, truth in zip(scores.T.cpu().numpy(), labels.T.cpu().numpy(), strict=True)
        if 0 in truth and 1 in truth
    ]
    return float(np.mean(areas)) if areas else 0.0
