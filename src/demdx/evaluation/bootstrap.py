"""The one bootstrap: people drawn with replacement, as weights, for many statistics at once."""

from collections.abc import Callable, Iterator, Sequence

import numpy as np
from scipy.special import expit, logit

from demdx.arrays import Floats

# From how often each person was drawn (people x resamples) to named values, one a resample.
Statistic = Callable[[Floats], dict[str, Floats]]

RESAMPLES = 1000
CELLS_AT_ONCE = 500_000  # people x resamples


def resample(statistics: Sequence[Statistic], people: int, seed: int) -> list[dict[str, Floats]]:
    """Return each statistic's values: first in the sample, then in each resample.

    The draws depend on `people` and `seed` alone, so two calls on the same people are paired.
    """
    if not statistics:
        return []
    with np.errstate(divide="ignore", invalid="ignore"):
        blocks = [[one(weights) for one in statistics] for weights in _draws(people, seed)]
    return [
        {name: np.concatenate([part[name] for part in parts]) for name in parts[0]}
        for parts in zip(*blocks, strict=True)
    ]


def interval(values: Floats, metric: str = "") -> tuple[float, float, float]:
    """Return the sample's value and the 95% percentile interval of the resamples that have one.

    Resamples overstate AUPR, so that its percentiles cover only about 92%. It takes the normal
    interval on the logit scale instead, unless a resample is perfect.
    """
    defined = values[1:][np.isfinite(values[1:])]
    if not np.isfinite(values[0]) or not len(defined):
        return np.nan, np.nan, np.nan
    if metric == "aupr" and defined.max() < 1 - 1e-9:
        low, high = expit(logit(values[0]) + np.array([-1.96, 1.96]) * logit(defined).std())
    else:
        low, high = np.quantile(defined, [0.025, 0.975])
    return float(values[0]), float(low), float(high)


def wilson(share: float, people: int) -> tuple[float, float, float]:
    """Return a share with Wilson's 95% interval. Near 0 and 1, resamples cover far too little."""
    pull = 1.96**2 / people
    reach = np.sqrt(pull * share * (1 - share) + pull**2 / 4)
    low, high = (share + pull / 2 + np.array([-reach, reach])) / (1 + pull)
    return float(share), float(np.clip(low, 0, share)), float(np.clip(high, share, 1))


def _draws(people: int, seed: int) -> Iterator[Floats]:
    random, at_once = np.random.default_rng(seed), max(1, CELLS_AT_ONCE // people)
    for start in range(0, RESAMPLES + 1, at_once):
        count = min(at_once, RESAMPLES + 1 - start)
        cells = random.integers(people, size=(people, count)) * count + np.arange(count)
        weights = np.bincount(cells.ravel(), minlength=cells.size).reshape(cells.shape)
        if start == 0:
            weights[:, 0] = 1
        yield weights.astype(float)
