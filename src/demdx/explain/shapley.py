"""Shapley values by sampling orders in which a person's inputs are shown to the model.

An input that is not yet shown is missing. Each order's gains add up to the prediction less the
prediction from no inputs, so the values do too, however few orders are drawn.
"""

import itertools
import math
import zlib
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from demdx.arrays import Floats, Marks, Singles
from demdx.models.chances import given_last_stage
from demdx.models.interface import Incremental, Model, Orders, People
from demdx.models.manifest import Selective

CELLS_AT_ONCE = 2_000_000  # rows x inputs given to `predict`


@dataclass(frozen=True)
class Explanation:
    labels: list[str]
    baseline: Floats  # labels: the prediction from no inputs
    values: Singles  # people x inputs x labels; 0 for an input that is missing


def explain(
    model: Model,
    people: People,
    permutations: int,
    seed: int,
    *,
    conditional: bool = False,
    steady: bool = False,
    prevalence: Mapping[str, float] | None = None,
) -> Explanation:
    """A person's values depend on their own inputs and `seed`, not on who else is explained.

    With `conditional`, a cause's probability is that given dementia. Where the model gives no
    answer, as one that needs a scan does without it, `prevalence` stands in, or 0. With `steady`,
    the orders do not depend on the values, so that changing one brings no new sampling error.
    """
    blank, task = _chances(model, people.blank()), people.task
    labels = list(blank.columns)
    prior = [(prevalence or {}).get(name, 0) for name in labels]

    def worth(chances: Floats) -> Floats:
        chances = given_last_stage(chances, labels, task) if conditional else chances
        return np.where(np.isnan(chances), prior, chances)

    orders = [
        draw_orders(
            np.flatnonzero(present),
            permutations,
            [seed, 0 if steady else zlib.crc32(row.tobytes())],
        )
        for present, row in zip(
            people.present(), np.nan_to_num(people.table.to_numpy(float)), strict=True
        )
    ]
    if isinstance(model, Incremental):
        paths = model.predict_along(people, orders)
    else:
        orders = _among_used(model, people, orders)
        paths = predict_along(model, people, orders)
    values = np.zeros((len(people), len(people.inputs), len(labels)), np.float32)
    for own, steps, chances in zip(values, orders, paths, strict=True):
        gains = np.diff(worth(chances), axis=1)
        by_input = np.take_along_axis(gains, steps.argsort()[..., None], axis=1)
        own[np.sort(steps[0])] = by_input.mean(axis=0)
    return Explanation(labels, worth(blank.to_numpy(float)[0]), values)


def draw_orders(inputs: NDArray[np.intp], count: int, seed: list[int]) -> Orders:
    """Return every order if there are at most `count`, or else random ones and their reverses."""
    if len(inputs) < 10 and math.factorial(len(inputs)) <= count:
        return np.array(list(itertools.permutations(inputs)), np.intp)
    half = np.random.default_rng(seed).permuted(np.tile(inputs, (-(-count // 2), 1)), axis=1)
    return np.vstack([half, half[:, ::-1]])[:count]


def predict_along(model: Model, people: People, orders: Sequence[Orders]) -> Iterator[Floats]:
    """Do as `Incremental.predict_along` for any model, with one row for each step of each order."""
    inputs, people = len(people.inputs), people.showing(people.present())  # One block copies fast.
    most_rows = max(len(steps) + steps.size for steps in orders)
    at_once = max(1, CELLS_AT_ONCE // (most_rows * inputs))
    for start in range(0, len(people), at_once):
        some = orders[start : start + at_once]
        shown = [_shown(steps, inputs) for steps in some]
        counts = [rows.shape[1] for rows in shown]
        copies = people.take(np.repeat(np.arange(len(some)) + start, counts))
        chances = _chances(model, copies.showing(np.hstack(shown).T)).to_numpy(float)
        for steps, own in zip(some, np.split(chances, np.cumsum(counts)[:-1]), strict=True):
            yield own.reshape(len(steps), steps.shape[1] + 1, -1)


def _chances(model: Model, people: People) -> pd.DataFrame:
    return model.predict(people).filter(regex="^(?!score_)")


def _among_used(model: Model, people: People, orders: list[Orders]) -> list[Orders]:
    """Leave out the steps that can gain nothing, since the model does not read their inputs."""
    if not isinstance(model, Selective):
        return orders
    names = set(model.used_inputs())
    used = np.array([*(variable.name in names for variable in people.variables), True])
    return [steps[used[steps]].reshape(len(steps), -1) for steps in orders]


def _shown(steps: Orders, inputs: int) -> Marks:
    """Return inputs x rows, which is how a table lies in memory."""
    turn = np.full((inputs, len(steps)), inputs)
    np.put_along_axis(turn.T, steps, np.arange(steps.shape[1]), axis=1)
    return np.reshape(turn[..., None] < np.arange(steps.shape[1] + 1), (inputs, -1))
