"""What the validation people say of the blend. Every figure is a posterior mean over a grid."""

from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from demdx.arrays import Floats, Singles
from demdx.models.transformer.questions import prior_logits, sigmoid

SLOPES = np.exp(np.linspace(-0.6, 0.6, 17))
# What is tried for each question: how much to keep of what the network adds to its linear path,
# the trees' share of the logit, and the slope of the whole.
KEPT, SHARE, SLOPE = np.reshape(
    np.meshgrid([0, 0.5, 1, 1.5], np.linspace(0.025, 0.975, 20), SLOPES), (3, -1)
)
SLOPE_SPREAD, OFFSET_SPREAD = 0.25, 0.1  # The priors' standard deviations; the first of a log.
# The trees' expected share grows with the number of people who give the rarer answer.
LARGEST_SHARE, HALFWAY = 0.6, 80
CONVICTION = 3  # Of the beta prior on that share.
# What is tried for all causes at once: their rivalry, and one more slope.
RIVALRY, COMMON_SLOPE = np.reshape(np.meshgrid(np.linspace(0, 3, 16), SLOPES[2:-6]), (2, -1))
RIVALRY_SPREAD = 1.5


class Weights(NamedTuple):
    """Each has a value for each question."""

    kept: Singles  # Of what the network adds to its linear path.
    network: Singles
    trees: Singles
    rivalry: Singles  # The log-odds that a cause loses for each other cause that is expected.
    offsets: Singles

    @classmethod
    def neutral(cls, questions: int) -> Self:
        return cls(*np.tile(np.array([[1], [1], [1], [0], [0]], np.float32), questions))


def crowding(logits: Singles, priors: Singles, rivalry: Singles) -> Singles:
    """Return what to take from each logit, as far as its rivals are likelier than usual."""
    excess = (sigmoid(logits) - sigmoid(priors)) * (rivalry > 0)
    return np.asarray(rivalry * (excess.sum(axis=-1, keepdims=True) - excess))


def weigh(
    linear: Singles,
    network: Singles,
    trees: Singles,
    answers: Singles,
    learnt: Singles,
    rivals: NDArray[np.bool_],
) -> Weights:
    """The logits and `answers` are those of people held out from those `learnt`."""
    priors, weights = prior_logits(learnt), Weights.neutral(answers.shape[1])
    rarer = np.minimum((learnt == 0).sum(axis=0), (learnt == 1).sum(axis=0))
    members = np.stack([network - linear, linear - priors, trees])
    shares = np.ones((len(members), len(priors)), np.float32)
    for question in np.flatnonzero(rarer):
        own = members[..., question], answers[:, question], priors[question], rarer[question]
        shares[:, question] = _shares(*own)
    evidence = (shares[:, None] * members).sum(axis=0)
    if (rivals := rivals & (rarer > 0)).sum() > 1:
        rivalry, slope = _rivalry(evidence[:, rivals], answers[:, rivals], priors[rivals])
        weights.rivalry[rivals] = rivalry
        shares[:, rivals] *= slope
        evidence[:, rivals] *= slope
    chances = sigmoid(priors + evidence - crowding(priors + evidence, priors, weights.rivalry))
    errors = np.where(rarer > 0, answers - chances, np.nan)
    curvature = (chances * (1 - chances) * ~np.isnan(errors)).sum(axis=0)
    weights.offsets[:] = np.nansum(errors, axis=0) / (curvature + OFFSET_SPREAD**-2)
    return weights._replace(kept=shares[0] / shares[1], network=shares[1], trees=shares[2])


def _shares(members: Singles, truth: Singles, prior: float, rarer: int) -> Floats:
    """Return the weight of each member in one question's logit."""
    grid, known = np.stack([KEPT * (1 - SHARE), 1 - SHARE, SHARE]) * SLOPE, ~np.isnan(truth)
    share = LARGEST_SHARE * rarer / (rarer + HALFWAY)
    merit = (
        (CONVICTION * share - 1) * np.log(SHARE)
        + (CONVICTION * (1 - share) - 1) * np.log(1 - SHARE)
        - (np.log(SLOPE) / SLOPE_SPREAD) ** 2 / 2
        - _losses(grid.T.astype(np.float32) @ members[:, known] + prior, truth[known])
    )
    return _posterior_mean(grid, merit)


def _rivalry(evidence: Singles, answers: Singles, priors: Singles) -> Floats:
    """Return the causes' rivalry, and the slope that goes with it."""
    asked = ~np.isnan(answers).all(axis=1)
    logits = priors + COMMON_SLOPE.astype(np.float32)[:, None, None] * evidence[asked]
    logits -= crowding(logits, priors, RIVALRY.astype(np.float32)[:, None, None])
    known = ~np.isnan(answers[asked])
    merit = (
        -((RIVALRY / RIVALRY_SPREAD) ** 2) / 2
        - (np.log(COMMON_SLOPE) / SLOPE_SPREAD) ** 2 / 2
        - _losses(logits[:, known], answers[asked][known])
    )
    return _posterior_mean(np.stack([RIVALRY, COMMON_SLOPE]), merit)


def _losses(logits: Singles, truth: Singles) -> Floats:
    """Return the total log loss of each row of `logits`."""
    wrong = (logits * (1 - 2 * truth)).clip(max=80)
    return np.asarray(np.log1p(np.exp(wrong)).sum(axis=1, dtype=float))


def _posterior_mean(grid: Floats, merit: Floats) -> Floats:
    return np.asarray(np.average(grid, axis=1, weights=np.exp(merit - merit.max())))
