"""The network's logits and the trees', weighed against each other and calibrated."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from demdx.arrays import Singles
from demdx.models.transformer.additive import PRESENCE, Additive
from demdx.models.transformer.columns import Indices
from demdx.models.transformer.questions import prior_logits, sigmoid
from demdx.models.transformer.trees import Trees

# What is tried for each question: how much to keep of what the network adds to its linear path,
# the trees' share of the logit, and the slope of the whole.
KEPT, SHARE, SLOPE = np.reshape(
    np.meshgrid([0, 0.5, 1], np.linspace(0.025, 0.975, 20), np.exp(np.linspace(-0.6, 0.6, 17))),
    (3, -1),
)
SLOPE_SPREAD, OFFSET_SPREAD = 0.25, 0.1  # The priors' standard deviations; the first of a log.
# The trees' expected share grows with the number of people who give the rarer answer.
LARGEST_SHARE, HALFWAY = 0.6, 80
CONVICTION = 3  # Of the beta prior on that share.
UNUSUAL = 0.1  # The share of training people who count as having few inputs.


@dataclass(frozen=True)
class Blend:
    """Only the network was trained with inputs hidden, so it alone answers when most are."""

    priors: Singles  # The log-odds among the training people.
    weights: Singles  # Of the network's departure from them. The trees' are in their leaves.
    trees: Trees
    cover: Additive  # 1 or more for a person with the usual share of the inputs that matter.
    slopes: Singles  # Fine-tuning changes these two.
    correction: Additive

    @classmethod
    def start(cls, trees: Trees, linear: Additive, values: Singles, priors: Singles) -> Self:
        """`values` are the training people's."""
        shaped = (linear.shapes != PRESENCE).any(axis=1)
        columns, term = np.unique(linear.columns[shaped], return_inverse=True)
        sizes = np.zeros((len(columns), len(priors)), np.float32)
        np.add.at(sizes, term, linear.weights[shaped] ** 2)
        shapes = np.tile(np.array(PRESENCE, np.float32), (len(columns), 1))
        cover = Additive(columns, shapes, sizes, np.full_like(priors, 1e-9))
        usual = np.quantile(cover.logits(values), UNUSUAL, axis=0).astype(np.float32)
        ones = np.ones_like(priors)
        return cls(
            priors, ones, trees, cover.times(ones / usual), ones, Additive.constant(0 * priors)
        )

    def weighed(self, network: Singles, trees: Singles, offsets: Singles) -> Self:
        shift = Additive.constant(offsets)
        return replace(self, weights=network, trees=self.trees.times(trees), correction=shift)

    def corrected(self, correction: Additive, slopes: Singles) -> Self:
        both = self.correction.times(slopes).plus(correction)
        return replace(self, slopes=self.slopes * slopes, correction=both)

    def logits(self, network: Singles, values: Singles) -> Singles:
        trees, cover = self.trees.logits(values, len(self.priors)), self.cover.logits(values)
        return self._mix(network, trees, cover) + self.correction.logits(values)

    def along(self, network: Singles, values: Singles, turns: Indices) -> Singles:
        """Do as `Additive.along`, given the same from the network."""
        route = values, turns, network.shape[1] - 1
        trees, cover = self.trees.along(*route, len(self.priors)), self.cover.along(*route)
        return self._mix(network, trees, cover) + self.correction.along(*route)

    def _mix(self, network: Singles, trees: Singles, cover: Singles) -> Singles:
        change = (self.weights - 1) * (network - self.priors) + trees
        return np.asarray(self.slopes * (network + cover.clip(max=1) ** 2 * change))


def unweighed(questions: int) -> Singles:
    """Return what `weigh` would in order to change nothing."""
    return np.tile(np.array([[1], [1], [1], [0]], np.float32), questions)


def weigh(
    linear: Singles, network: Singles, trees: Singles, answers: Singles, learnt: Singles
) -> Singles:
    """Return, for each question, what to keep of `network - linear`, two weights and an offset.

    They are posterior means, given logits and `answers` of people held out from those `learnt`.
    """
    priors, weights = prior_logits(learnt), unweighed(answers.shape[1])
    rarer = np.minimum((learnt == 0).sum(axis=0), (learnt == 1).sum(axis=0))
    members = np.stack([network - linear, linear - priors, trees])
    grid = (np.stack([KEPT * (1 - SHARE), 1 - SHARE, SHARE]) * SLOPE).T.astype(np.float32)
    for question in np.flatnonzero(rarer):
        known = ~np.isnan(answers[:, question])
        logits = grid @ members[:, known, question] + priors[question]
        wrong = logits * (1 - 2 * answers[known, question])
        share = LARGEST_SHARE * rarer[question] / (rarer[question] + HALFWAY)
        merit = (
            (CONVICTION * share - 1) * np.log(SHARE)
            + (CONVICTION * (1 - share) - 1) * np.log(1 - SHARE)
            - (np.log(SLOPE) / SLOPE_SPREAD) ** 2 / 2
            - np.log1p(np.exp(wrong.clip(max=80))).sum(axis=1, dtype=float)
        )
        belief = np.exp(merit - merit.max())
        chances = sigmoid(np.average(logits, axis=0, weights=belief))
        excess, curvature = (answers[known, question] - chances).sum(), chances @ (1 - chances)
        weights[:3, question] = np.average(grid, axis=0, weights=belief)
        weights[3, question] = excess / (curvature + OFFSET_SPREAD**-2)
    weights[0] /= weights[1]
    return weights
