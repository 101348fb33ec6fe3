"""Gradient-boosted trees with three branches at each split: low, high and missing.

As in CatBoost, a tree asks everyone the same few things, so it is a table of leaves. A missing
branch also learns from the people in the other two, which gives a sound answer when an input is
hidden that no training person lacked.
"""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from numpy.typing import NDArray

from demdx.arrays import Singles
from demdx.models.transformer.columns import Indices, blurred
from demdx.models.transformer.questions import prior_logits, sigmoid

Branches = NDArray[np.uint8]

DEPTH, MISSING = 5, 2
LEAVES = 3**DEPTH  # A leaf's number fits a byte.
PLACES = 3 ** np.arange(DEPTH, dtype=np.uint8)[::-1]  # What each level's branch counts for in it.
CUTS, OFFERED = 128, 96  # Cuts in each column, and splits that one tree chooses among.
REVISITED = 0.3  # The share of those that are drawn from columns by their gains so far.
TOTAL_RATE, HIGHEST_RATE = 24, 0.3  # The trees share the first.
RIDGE = 4
SAMPLED, MOST_SAMPLED = 0.6, 4000  # The people by whom a tree's splits are chosen.
BORROWED = 0.3  # What a person who has an input counts for in the branch of those who lack it.


@dataclass(frozen=True)
class Trees:
    columns: Indices  # splits
    cuts: Singles  # splits
    splits: Indices  # trees x levels
    leaves: Singles  # trees x leaves
    questions: Indices  # trees

    def times(self, factors: Singles) -> Self:
        return replace(self, leaves=self.leaves * factors[self.questions, None])

    def logits(self, values: Singles, questions: int) -> Singles:
        """Return people x questions: what the trees add to the log-odds among everyone."""
        branches = _branches(np.ascontiguousarray(values.T)[self.columns], self.cuts)
        reached = np.zeros((len(self.splits), len(values)), np.uint8)
        for splits, place in zip(self.splits.T, PLACES, strict=True):
            reached += branches[splits] * place
        logits = np.zeros((questions, len(values)), np.float32)
        for question, leaves, own in zip(self.questions, self.leaves, reached, strict=True):
            logits[question] += leaves.take(own)
        return logits.T

    def along(self, values: Singles, turns: Indices, steps: int, questions: int) -> Singles:
        """Do as `Additive.along`. A tree changes its leaf only when one of its splits is shown."""
        branches = _branches(values[self.columns, None], self.cuts)[:, 0]
        falls = ((MISSING - branches[self.splits]) * PLACES).T  # In the leaf's number, when shown.
        turn = np.ascontiguousarray(turns.astype(np.int32)[:, self.columns[self.splits.T]])
        starts, leaves = np.arange(len(self.leaves)) * LEAVES, self.leaves.ravel()
        gains = np.zeros((len(turns), steps + 2, questions))
        gains[:, 0] = np.bincount(self.questions, self.leaves[:, -1], questions)
        firsts = np.arange(len(turns))[:, None] * gains[0].size + questions + self.questions
        for level in range(DEPTH):
            own, before = turn[:, level], np.full((len(turns), len(starts)), LEAVES - 1, np.uint8)
            for other in set(range(DEPTH)) - {level}:
                before -= (turn[:, other] < own + (other < level)) * falls[other]
            leaf = starts + before
            change = leaves.take(leaf - falls[level]) - leaves.take(leaf)
            places = firsts + own * questions
            gains += np.bincount(places.ravel(), change.ravel(), gains.size).reshape(gains.shape)
        return gains[:, :-1].cumsum(axis=1).astype(np.float32)


def grow_trees(values: Singles, answers: Singles, count: int, seed: int) -> Trees:
    """Grow `count` trees for each question that has both answers."""
    random, found = np.random.default_rng(seed), []
    cuts = np.array([_cuts(column) for column in values.T], np.float32)
    for question, (truth, known) in enumerate(zip(answers.T, ~np.isnan(answers.T), strict=True)):
        if values.size and 0 in truth and 1 in truth:
            table = np.ascontiguousarray(values[known].T)
            found += [
                (question, *tree) for tree in _boost(table, cuts, truth[known], count, random)
            ]
    chosen = np.array([tree[1] for tree in found], np.float32).reshape(-1, 2)
    distinct, splits = np.unique(chosen, axis=0, return_inverse=True)
    leaves = np.array([tree[2] for tree in found], np.float32).reshape(-1, LEAVES)
    questions = np.array([tree[0] for tree in found], np.int64)
    columns = distinct[:, 0].astype(np.int64)
    return Trees(columns, distinct[:, 1], splits.reshape(-1, DEPTH), leaves, questions)


def _cuts(column: Singles) -> Singles:
    """Return cuts at evenly spaced quantiles, each halfway between two values."""
    seen = blurred(column)
    levels = np.unique(seen)
    if len(levels) < 2:
        return np.full(CUTS, np.inf, np.float32)
    quantiles = seen[np.arange(1, CUTS + 1) * len(seen) // (CUTS + 1)]
    above = np.searchsorted(levels, quantiles, "right").clip(max=len(levels) - 1)
    return np.asarray((levels[above - 1] + levels[above]) / 2)


def _branches(table: Singles, cuts: Singles) -> Branches:
    """`table` has a row for each cut."""
    return (table > cuts[:, None]).view(np.uint8) + np.isnan(table).view(np.uint8) * MISSING


def _boost(
    table: Singles, cuts: Singles, truth: Singles, count: int, random: np.random.Generator
) -> list[tuple[Singles, Singles]]:
    """Return each tree's splits, as a column and a cut, and its leaves."""
    logits, trees = np.full(len(truth), prior_logits(truth)), []
    gained = np.full(len(table), 1e-9)
    for _ in range(count):
        chances = sigmoid(logits)
        slopes = np.stack([truth - chances, chances * (1 - chances)])
        odds = REVISITED * gained / gained.sum() + (1 - REVISITED) / len(table)
        columns = random.choice(len(table), OFFERED, p=odds)
        offered = cuts[columns, random.integers(CUTS, size=OFFERED)]
        branches = _branches(table[columns], offered)
        some = random.random(len(truth)) < min(SAMPLED, MOST_SAMPLED / len(truth))
        noise = random.gumbel(size=(DEPTH, OFFERED)) * (slopes[0] @ slopes[0]) / slopes[1].sum()
        chosen, gains = _choose(branches[:, some], slopes[:, some], noise)
        np.add.at(gained, columns[chosen], gains)
        reached = PLACES @ branches[chosen]
        leaves = _leaves(reached, slopes) * min(TOTAL_RATE / count, HIGHEST_RATE)
        logits += leaves[reached]
        trees.append((np.column_stack([columns[chosen], offered[chosen]]), leaves))
    return trees


def _choose(branches: Branches, slopes: Singles, noise: Singles) -> tuple[list[int], Singles]:
    """Return the best split at each level, after noise that varies the trees, and its gain."""
    ways = np.arange(3 if (branches == MISSING).any() else 2, dtype=np.uint8)[:, None, None]
    members = np.concatenate(branches == ways).T.astype(np.float32)
    people = np.arange(branches.shape[1])
    cell, chosen, fits = 0 * people, [], [slopes[0].sum() ** 2 / (slopes[1].sum() + RIDGE)]
    for own in noise:
        cell = (np.bincount(cell) > 0).cumsum()[cell] - 1  # Empty cells are skipped.
        spread = np.zeros((2, cell.max(initial=0) + 1, len(people)), np.float32)
        spread[:, cell, people] = slopes
        pull, curvature = (spread @ members).reshape(2, -1, OFFERED)
        fit = (pull**2 / (curvature + RIDGE)).sum(axis=0)
        chosen.append(best := int((fit + own).argmax()))
        fits.append(fit[best])
        cell = cell * 3 + branches[best]
    return chosen, np.diff(fits).clip(min=0)


def _leaves(reached: Branches, slopes: Singles) -> Singles:
    """Take a Newton step in each leaf."""
    sums = np.array([np.bincount(reached, own, LEAVES) for own in slopes], float)
    for place in PLACES:
        ways = sums.reshape(-1, 3, place)
        ways[:, MISSING] += BORROWED * (ways[:, 0] + ways[:, 1])
    return np.asarray(sums[0] / (sums[1] + RIDGE), np.float32)
