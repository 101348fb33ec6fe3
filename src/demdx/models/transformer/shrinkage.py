"""Logistic regression whose weights are each shrunk as far as the data say (empirical Bayes).

A weight's prior is a mixture of normals, learnt from all terms of its kind. So many weak inputs are
fitted as by ridge regression, and a few strong ones among noise as by selection. Each round takes
one Newton step, asks what the data say of each weight without its own prior, and gives it the
normal prior that shrinks it as the mixture would.
"""

from dataclasses import dataclass

import numpy as np

from demdx.arrays import Floats, Singles
from demdx.models.transformer.columns import Indices
from demdx.models.transformer.questions import sigmoid

WIDTHS = 2.0 ** np.arange(-7, 2)  # Of the mixture's normals, in log-odds.
SIGNAL, DILUTION = 2.5, 0.75  # The width expected of a lone term, and how it falls among many.
DOUBLINGS, CONVICTION = 1.8, 10  # How far off that may be, and how many terms the guess counts for.
FREE = np.array([5.0, 0.3]) ** 2  # The prior variances of the intercept and the start's slope.
ROUNDS, MIXTURE_ROUNDS = 6, 6
ACTIVE = 50, 250  # Terms in a Newton step: one for each person, within these limits.
LONGEST_STEP = 3  # In one person's log-odds.


@dataclass(frozen=True)
class Regression:
    """The log-odds are intercept + slope x start + weights x (terms - centres), gaps left out."""

    intercept: float
    slope: float
    weights: Floats
    centres: Singles


def regress(terms: Singles, doubts: Floats, truth: Singles, start: Singles) -> Regression:
    """Improve on the log-odds `start`. Terms of one doubt are a kind, whose signal it divides."""
    present, terms = (~np.isnan(terms)).astype(np.float32), np.nan_to_num(terms)
    levels, kinds, counts = np.unique(doubts, return_inverse=True, return_counts=True)
    usual = SIGNAL / levels / counts**DILUTION
    expected = (1 + (np.log2(WIDTHS / usual[:, None]) / DOUBLINGS) ** 2) ** -1.5
    mixtures = expected = expected * CONVICTION / expected.sum(axis=1, keepdims=True)
    variances = np.concatenate([FREE, usual[kinds] ** 2])
    design = np.ones((len(truth), len(variances)), np.float32)
    design[:, 1], gained = start - start.mean(), np.zeros(len(truth), np.float32)
    # A gap stands for the point halfway between the two answers' means, which favours neither.
    groups = np.stack([truth, 1 - truth])
    centres = (groups @ terms / (groups @ present + 1)).mean(axis=0)
    design[:, len(FREE) :] = terms - present * centres
    for _ in range(ROUNDS):
        chances = sigmoid(start + gained)
        curvature = chances * (1 - chances) + 1e-6
        target = curvature * gained + truth - chances
        weights, scores, precisions = _newton_step(design, curvature, target, variances)
        gained += (design @ weights.astype(np.float32) - gained).clip(-LONGEST_STEP, LONGEST_STEP)
        wanted, mixtures = _matching_variances(scores, precisions, kinds, mixtures, expected)
        variances[len(FREE) :] = np.sqrt(variances[len(FREE) :] * wanted)
    intercept = weights[0] - weights[1] * start.mean()
    return Regression(intercept, 1 + weights[1], weights[len(FREE) :], centres)


def _newton_step(
    design: Singles, curvature: Singles, target: Singles, variances: Floats
) -> tuple[Floats, Floats, Floats]:
    """Return the weights, and each term's score and precision given the others.

    Only the most promising terms take part. The rest have no weight, and are scored against them.
    """
    rooted = design * np.sqrt(curvature)[:, None]
    alone, pull = np.einsum("ij,ij->j", rooted, rooted), (target @ design).astype(float)
    active = np.argsort(-variances * alone, kind="stable")[: np.clip(len(design), *ACTIVE)]
    cross = rooted.T @ rooted[:, active]
    covariance = np.linalg.inv(cross[active] + np.diag(1 / variances[active]))
    weights = np.zeros(len(variances))
    weights[active] = covariance @ pull[active]
    scores = pull - cross @ weights[active]
    precisions = alone - np.einsum("ij,ij->i", cross @ covariance.astype(np.float32), cross)
    precisions = precisions.astype(float)
    scores[active] = weights[active] / covariance.diagonal()
    precisions[active] = 1 / covariance.diagonal() - 1 / variances[active]
    return weights, scores[len(FREE) :], precisions[len(FREE) :].clip(min=1e-6)


def _matching_variances(
    scores: Floats, precisions: Floats, kinds: Indices, mixtures: Floats, expected: Floats
) -> tuple[Floats, Floats]:
    """Return each term's variance, and each kind's mixture after a few steps of EM."""
    spreads = 1 / (precisions[:, None] + WIDTHS**-2)
    evidence = (scores[:, None] ** 2 * spreads + np.log(spreads / WIDTHS**2)) / 2
    evidence = np.exp(evidence - evidence.max(axis=1, keepdims=True))
    members = np.eye(len(mixtures))[kinds].T
    for _ in range(MIXTURE_ROUNDS):
        beliefs = evidence * mixtures[kinds]
        beliefs /= beliefs.sum(axis=1, keepdims=True)
        mixtures = expected + members @ beliefs
    spread = (beliefs * spreads).sum(axis=1)
    return spread / (1 - spread * precisions), mixtures
