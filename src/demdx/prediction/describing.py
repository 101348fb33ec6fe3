"""What a model folder may say of the training people's inputs, without describing any of them."""

import numpy as np
import pandas as pd

from demdx.arrays import Floats, Marks
from demdx.evaluation.bins import bin_values
from demdx.models.interface import People
from demdx.models.manifest import LEVELS, Input, Spread
from demdx.tables.categories import text_code
from demdx.tables.dictionary import Variable, definitions

STRENGTH_BINS = 6


def describe_input(
    variable: Variable, people: People, texts: list[str] | None, used: bool, minimum: int
) -> Input:
    """`texts` are the distinct values of a category of text."""
    values = people.table[variable.name].to_numpy(float)
    known = ~np.isnan(values)
    values, labels = values[known], people.labels.to_numpy(float)[known] == 1
    groups = dict(zip(people.labels.columns, labels.T, strict=True))
    spreads = {label: spread(values[has], variable, minimum) for label, has in groups.items()}
    overall, definition = spread(values, variable, minimum), definitions().get(variable.name)
    named = {float(text_code(text)): text for text in sorted(texts or [])}
    common = {code: text for code, text in named.items() if overall and code in overall.shares}
    stages = np.column_stack([groups[stage] for stage in people.task.stages])
    return Input(
        variable=variable,
        used=used,
        codes=[1] if variable.test else list(definition.codes) if definition else [],
        limits=(definition.low, definition.high) if definition else None,
        texts=None if texts is None else common,
        known=rounded_share(len(values), len(known), minimum),
        strength=_strength(values, stages, variable, minimum) if overall else 0,
        overall=overall,
        by_label={label: one for label, one in spreads.items() if one},
    )


def spread(values: Floats, variable: Variable, minimum: int) -> Spread | None:
    """Each quantile is the mean of the values nearest to it in rank, and so is nobody's own."""
    if len(values) < minimum:
        return None
    people = rounded_count(len(values), minimum)
    if variable.kind == "category":
        counts = pd.Series(values).value_counts().sort_index()
        shares = {
            code: rounded_share(count, len(values), minimum)
            for code, count in zip(counts.index, counts, strict=True)
            if count >= minimum
        }
        return Spread(people=people, shares=shares)
    window = max(minimum // 2, 1)
    means = np.convolve(np.sort(values), np.ones(window), "valid") / window
    places = np.array(LEVELS) * (len(values) - 1) - (window - 1) / 2
    quantiles = np.interp(places, np.arange(len(means)), means, np.nan, np.nan)
    return Spread(
        people=people,
        mean=_brief(values.mean()),
        sd=_brief(values.std()),
        quantiles=[None if np.isnan(value) else _brief(value) for value in quantiles],
        range=(_brief(means[0]), _brief(means[-1])),
    )


def rounded_count(count: int, minimum: int) -> int:
    """Round to a multiple of `minimum`, so that no subtraction gives a small count."""
    return round(count / minimum) * minimum


def rounded_share(count: int, total: int, minimum: int) -> float:
    return round(rounded_count(count, minimum) / max(rounded_count(total, minimum), 1), 3)


def _strength(values: Floats, stages: Marks, variable: Variable, minimum: int) -> float:
    """Return the correlation ratio of the stage on the input, less what chance would give."""
    bins = values if variable.kind == "category" else bin_values(values, minimum, STRENGTH_BINS)
    bins = np.unique(bins, return_inverse=True)[1]
    sizes, total = np.bincount(bins), stages.var(axis=0).sum() * len(bins)
    if not total or len(sizes) == len(bins):
        return 0
    within = stages.sum() - sum((np.bincount(bins, one) ** 2 / sizes).sum() for one in stages.T)
    return round(max(0, 1 - float(within / total) * (len(bins) - 1) / (len(bins) - len(sizes))), 3)


def _brief(value: float) -> float:
    return float(f"{value:.4g}")
