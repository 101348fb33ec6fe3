"""The network's logits and the trees', weighed against each other and calibrated."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from demdx.models.transformer.additive import Additive
from demdx.models.transformer.columns import Indices
from demdx.models.transformer.questions import Floats, prior_logits
from demdx.models.transformer.trees import Trees

SHARES = np.linspace(0.025, 0.975, 20)[:, None]  # The trees' possible shares of a logit.
SLOPES = np.exp(np.linspace(-0.6, 0.6, 25))  # And the possible slopes of the whole.
SLOPE_SPREAD = 0.25  # The prior's standard deviation of the slope's logarithm.
HALF_TRUSTED = 60  # People with the rarer answer, at which trees are expected to have a quarter.
CONVICTION = 3  # Of the beta prior on their share.


@dataclass(frozen=True)
class Blend:
    """A logit is the network's times a weight, plus the trees' and a correction."""

    weights: Floats
    trees: Trees
    correction: Additive

    @classmethod
    def weighed(cls, trees: Trees, weights: Floats, answers: Floats) -> Self:
        """`weights` are the network's and the trees'; `answers` are those that both learnt from."""
        rest = Additive.constant((1 - weights[0]) * prior_logits(answers))
        return cls(weights[0], trees.times(weights[1]), rest)

    def corrected(self, correction: Additive, slopes: Floats) -> Self:
        earlier = self.correction.times(slopes)
        return type(self)(self.weights * slopes, self.trees.times(slopes), earlier.plus(correction))

    def logits(self, network: Floats, values: Floats) -> Floats:
        trees = self.trees.logits(values, len(self.weights))
        return self.weights * network + trees + self.correction.logits(values)

    def along(self, network: Floats, values: Floats, turns: Indices) -> Floats:
        """Do as `logits` before and after each step of some orders of one person's columns.

        `turns` is orders x columns: the step that shows each.
        """
        steps, correction = network.shape[1] - 1, self.correction
        gains = np.zeros((len(turns), steps + 2, len(self.weights)), np.float32)
        gains[:, 0] = self.logits(0 * self.weights, np.full((1, len(values)), np.nan, np.float32))
        gains[:, 1:-1] = self.trees.gains(values, turns, steps, len(self.weights))
        places = np.arange(len(turns))[:, None], turns[:, correction.columns] + 1
        np.add.at(gains, places, correction.terms(values[None]).T * correction.weights)
        return np.asarray(self.weights * network + gains[:, :-1].cumsum(axis=1))


def weigh(network: Floats, trees: Floats, answers: Floats, learnt: Floats) -> Floats:
    """Return the posterior mean weights of the network and the trees, for each question.

    The logits and `answers` are of people held out from those whose answers are `learnt`.
    """
    priors, weights = prior_logits(learnt), np.ones((2, answers.shape[1]), np.float32)
    rarer = np.minimum((learnt == 0).sum(axis=0), (learnt == 1).sum(axis=0))
    grid = np.stack([(1 - SHARES) * SLOPES, SHARES * SLOPES], axis=-1)
    for question in np.flatnonzero(rarer):
        known, prior = ~np.isnan(answers[:, question]), priors[question]
        members = np.stack([network[known, question] - prior, trees[known, question]])
        wrong = (grid.astype(np.float32) @ members + prior) * (1 - 2 * answers[known, question])
        share = 0.5 * rarer[question] / (rarer[question] + HALF_TRUSTED)
        merit = (
            (CONVICTION * share - 1) * np.log(SHARES)
            + (CONVICTION * (1 - share) - 1) * np.log(1 - SHARES)
            - (np.log(SLOPES) / SLOPE_SPREAD) ** 2 / 2
            - np.log1p(np.exp(wrong.clip(max=80))).sum(axis=-1, dtype=float)
        )
        belief = np.exp(merit - merit.max())
        weights[:, question] = np.tensordot(belief, grid) / belief.sum()
    return weights
