"""Whom to explain, their Shapley values as a table, and what those say about each diagnosis."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from demdx.evaluation.bins import bin_values
from demdx.evaluation.estimates import Row
from demdx.explain.shapley import Explanation
from demdx.models.interface import People

BASELINE = "(no inputs)"
RANKING_COLUMNS = ["rank", "mean", "mean_absolute", "people"]
SWARM_COLUMNS = ["shapley", "percentile", "people"]
SWARMED_INPUTS, DOTS = 10, 24


def choose_explained(labels: pd.DataFrame, count: int, seed: int) -> pd.Index:
    """Draw from each label by the square root of its size, so that rare ones are not lost."""
    shuffled = labels.sample(frac=1, random_state=seed) == 1
    turn = (shuffled.cumsum() / shuffled.sum() ** 0.5).where(shuffled).min(axis=1)
    return turn.sort_values(kind="stable").index[:count]


def shapley_table(explanation: Explanation, people: People) -> pd.DataFrame:
    """Return a row for each input that a person has and one for BASELINE, indexed as `people`."""
    names = np.array([*(variable.name for variable in people.inputs), BASELINE])
    person, place = np.nonzero(np.column_stack([people.present(), np.ones(len(people), bool)]))
    cells = np.pad(people.table.to_numpy(float), [(0, 0), (0, 2)], constant_values=np.nan)
    baselines = np.broadcast_to(explanation.baseline, (len(people), 1, len(explanation.labels)))
    values = np.concatenate([explanation.values, baselines], axis=1, dtype=np.float32)
    table = pd.DataFrame(values[person, place], people.table.index[person], explanation.labels)
    table = table.reindex(columns=people.task.labels).add_prefix("shapley_")
    table.insert(0, "value", cells[person, place])
    table.insert(0, "input", names[place])
    return table


def summarize(
    shapley: pd.DataFrame, labels: pd.DataFrame, minimum: int
) -> tuple[list[Row], list[Row]]:
    """Rank the inputs among the people who have each diagnosis, and bin the first few's values.

    A missing input adds 0. The rank follows the mean size: by the signed mean, as in Xue et al.,
    an input that pulls hard both ways would come last.
    """
    ranking: list[Row] = []
    swarm: list[Row] = []
    shapley = shapley[shapley["input"] != BASELINE]
    shapley = shapley.assign(percentile=shapley.groupby("input")["value"].rank(pct=True).to_numpy())
    for label in labels.columns:
        column = f"shapley_{label}"
        rows = shapley.loc[
            shapley.index.isin(labels.index[labels[label] == 1]), ["input", column, "percentile"]
        ].dropna(subset=column)
        people = rows.index.nunique()
        if people < minimum or labels[label].nunique() < 2:
            continue
        by_input = rows.assign(size=rows[column].abs()).groupby("input")
        means = by_input[[column, "size"]].sum()[by_input.size() >= minimum] / people
        means = means.sort_values("size", ascending=False, kind="stable")
        for rank, (name, *figures) in enumerate(means.itertuples(), 1):
            keys = {"label": label, "input": name}
            ranking.append(keys | dict(zip(RANKING_COLUMNS, (rank, *figures, people), strict=True)))
            if rank <= SWARMED_INPUTS:
                swarm += (keys | dot for dot in _dots(by_input.get_group(name), column, minimum))
    return ranking, swarm


def _dots(rows: pd.DataFrame, column: str, minimum: int) -> Iterator[Row]:
    for _, some in rows.groupby(bin_values(rows[column].to_numpy(), minimum, DOTS)):
        cells = some[column].mean(), some["percentile"].mean(), len(some)
        yield dict(zip(SWARM_COLUMNS, cells, strict=True))
