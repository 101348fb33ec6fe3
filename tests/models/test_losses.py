import itertools
import math

import numpy as np
import pytest
import torch

from demdx.models.transformer.losses import class_weights, focal_loss, ranking_loss

RANDOM = np.random.default_rng(0)
P = RANDOM.uniform(0.05, 0.95, (20, 4))
LABELS = RANDOM.choice([0, 1, np.nan], (20, 4), p=[0.5, 0.3, 0.2])


def test_focal_loss_follows_the_formula():
    expected = 0
    for p, truth in zip(P.T, LABELS.T, strict=True):
        alpha = (1 - np.nanmean(truth)) ** 2
        pairs = [(q, y) for q, y in zip(p, truth, strict=True) if not math.isnan(y)]
        terms = [(alpha, q) if y else (1 - alpha, 1 - q) for q, y in pairs]
        expected += np.mean([a * (1 - q) ** 2 * -math.log(q) for a, q in terms])
    p, labels = torch.tensor(P), torch.tensor(LABELS)
    loss = focal_loss(p.logit(), labels, class_weights(labels, True), gamma=2)
    assert loss.item() == pytest.approx(expected)


def test_ranking_loss_follows_the_formula():
    expected = 0
    for i, j in itertools.combinations(range(4), 2):
        signs = LABELS[:, i] - LABELS[:, j]
        differ = np.abs(signs) == 1
        expected += np.maximum(0, 0.25 - signs * (P[:, i] - P[:, j]))[differ].mean()
    loss = ranking_loss(torch.tensor(P), torch.tensor(LABELS), 0.25)
    assert loss.item() == pytest.approx(expected)
