"""Tests of whether scores differ between groups, as rows of `test`, `statistic` and `p`."""

import itertools
import warnings
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
from scipy import stats

from demdx.arrays import Floats
from demdx.evaluation.estimates import Row

Groups = dict[str, Floats]  # From the lowest level to the highest.
Test = Callable[[Groups], Iterator[Row]]
SHAPIRO_RANGE = range(3, 5001)  # The sizes for which its p value is accurate.


def outcome(test: str, function: Callable[..., Any], *samples: Any, **options: Any) -> Row:
    """Run a test of SciPy's. Samples without spread give a note in place of a number."""
    with warnings.catch_warnings(action="ignore"):
        result = function(*samples, **options)
    return _row(test, result.statistic, result.pvalue)


def higher(groups: Groups) -> Iterator[Row]:
    low, high = groups.values()
    yield outcome("Mann-Whitney U, one-sided", stats.mannwhitneyu, high, low, alternative="greater")


def chance_of_higher(groups: Groups) -> float:
    """The size of the effect: the AUROC for telling the second group from the first."""
    low, high = groups.values()
    return float(
        stats.mannwhitneyu(high, low, method="asymptotic").statistic / low.size / high.size
    )


def higher_if_normal(groups: Groups) -> Iterator[Row]:
    """Use a t test, unless Shapiro and Wilk's test finds that either group is not normal."""
    low, high = groups.values()
    if all(
        len(one) in SHAPIRO_RANGE and np.ptp(one) and stats.shapiro(one).pvalue >= 0.05
        for one in (low, high)
    ):
        yield outcome("t, one-sided", stats.ttest_ind, high, low, alternative="greater")
    else:
        yield from higher(groups)


def different(groups: Groups) -> Iterator[Row]:
    yield outcome("Kolmogorov-Smirnov", stats.ks_2samp, *groups.values())


def kruskal_and_dunn(groups: Groups) -> Iterator[Row]:
    yield outcome("Kruskal-Wallis H", stats.kruskal, *groups.values())
    ranks = stats.rankdata(np.concatenate(list(groups.values())))
    parts = np.split(ranks, np.cumsum([len(one) for one in groups.values()])[:-1])
    pairs = list(itertools.combinations(zip(groups, parts, strict=True), 2))
    for (low, below), (high, above) in pairs:
        # The ranks' own variance carries the correction for ties.
        error = np.sqrt(ranks.var(ddof=1) * (1 / len(below) + 1 / len(above)))
        z = (above.mean() - below.mean()) / error if error else np.nan
        p = np.minimum(1, 2 * stats.norm.sf(abs(z)) * len(pairs))
        yield _row("Dunn z, Bonferroni", z, p) | {"between": f"{high} and {low}"}


def anova_and_tukey(groups: Groups) -> Iterator[Row]:
    """SciPy's `tukey_hsd` integrates for every ordered pair, which takes three times as long."""
    samples = list(groups.values())
    yield (overall := outcome("ANOVA F", stats.f_oneway, *samples))
    if "note" not in overall and min(map(len, samples)) > 1:
        freedom = sum(len(one) - 1 for one in samples)
        variance = sum(one.var() * len(one) for one in samples) / freedom
        for (low, below), (high, above) in itertools.combinations(groups.items(), 2):
            gap = above.mean() - below.mean()
            error = np.sqrt(variance / 2 * (1 / len(below) + 1 / len(above)))
            p = stats.studentized_range.sf(abs(gap) / error, len(samples), freedom)
            yield _row("Tukey-Kramer", gap, p) | {"between": f"{high} and {low}"}


def trend(groups: Groups) -> Iterator[Row]:
    samples = list(groups.values())
    levels = np.repeat(np.arange(len(samples)), [len(one) for one in samples])
    yield outcome("Spearman rho", stats.spearmanr, levels, np.concatenate(samples))


def _row(test: str, statistic: float, p: float) -> Row:
    if not np.isfinite([statistic, p]).all():
        return {"test": test, "note": "the scores do not vary or overlap enough for the test"}
    return {"test": test, "statistic": float(statistic), "p": float(p)}
