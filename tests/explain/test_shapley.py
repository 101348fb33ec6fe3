import itertools
import math
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from studies import embedded, options, toy_people

from demdx.explain.shapley import draw_orders, explain, predict_along
from demdx.explain.summaries import BASELINE, choose_explained, shapley_table, summarize
from demdx.models import METHODS
from demdx.models.transformer.model import Transformer
from demdx.tables.dictionary import Variable


def eight_features(count, seed):
    people, random = toy_people(count, seed), np.random.default_rng(seed)
    more = {f"x{n}": people.table["score"] * n / 4 + random.normal(size=count) for n in range(5)}
    table = people.table.assign(**more)
    table.loc[0, "noise"] = 0.5
    return replace(
        people, table=table, variables=people.variables + [Variable(n, "c") for n in more]
    )


def fitted(method, people=eight_features, **settings):
    return (
        METHODS[method]
        .load()
        .fit(people(90, 0), people(45, 1), options(0, method, width=32, **settings))
    )


def by_enumeration(model, person):
    """Shapley's formula, over all 256 subsets of the features."""
    subsets = np.array(list(itertools.product([False, True], repeat=8)))
    copies = person.take(np.zeros(256, int))
    worth = model.predict(replace(copies, table=copies.table.where(subsets))).to_numpy()
    values = []
    for has in subsets.T:
        weights = [1 / (8 * math.comb(7, size)) for size in subsets[~has].sum(axis=1)]
        values.append(weights @ (worth[has] - worth[~has]))
    return np.array(values)


@pytest.mark.parametrize("method", ["transformer", "catboost", "logistic"])
def test_values_match_exact_enumeration_on_eight_features(method):
    model, person = fitted(method, learning_rate=0.01), eight_features(3, 2).take(np.array([0]))
    exact = by_enumeration(model, person)
    assert abs(exact).max() > 0.02
    np.testing.assert_allclose(explain(model, person, 40320, 0).values[0, :8], exact, atol=1e-6)
    np.testing.assert_allclose(explain(model, person, 2000, 0).values[0, :8], exact, atol=0.01)


@pytest.mark.parametrize("method", ["transformer", "catboost", "logistic"])
def test_values_add_up_whoever_else_is_explained(method):
    model, people = fitted(method), eight_features(12, 2)
    people.table.iloc[1] = np.nan
    explanation = explain(model, people, 4, 0)
    totals = shapley_table(explanation, people).filter(like="shapley_").groupby(level=0).sum()
    chances = model.predict(people)
    np.testing.assert_allclose(totals["shapley_" + chances.columns], chances, atol=1e-5)
    assert not explanation.values[~people.present()].any()
    alone = explain(model, people.take(np.array([5])), 4, 0)
    np.testing.assert_allclose(alone.values[0], explanation.values[5], atol=1e-6)


@pytest.mark.parametrize("preset", ["default", "paper"])
def test_the_one_pass_route_is_predict_with_inputs_hidden(tmp_path, preset):
    def scanned(count, seed):
        people, random = eight_features(count, seed), np.random.default_rng(seed)
        for person, number in itertools.product(range(0, count, 3), range(2)):
            scan = random.normal(size=(16, 4, 4, 4))
            people.scans[person].append(embedded(scan, tmp_path, f"{seed}_{person}_{number}"))
        return people

    model, people = fitted("transformer", scanned, preset=preset, epochs=5), scanned(6, 2)
    assert isinstance(model, Transformer)
    people.table.loc[1, "marker"], people.table.loc[2, "score"] = 7, 3000  # Unseen, and far out.
    orders = [draw_orders(np.flatnonzero(row), 6, [0]) for row in people.present()]
    routes = model.predict_along(people, orders), predict_along(model, people, orders)
    for fast, slow in zip(*routes, strict=True):
        np.testing.assert_allclose(fast, slow, atol=1e-5)


@pytest.mark.parametrize("method", ["catboost", "logistic"])
@pytest.mark.parametrize("count", [12, 90])  # With 12, some labels have only a share.
def test_a_baselines_fast_route_is_predict_with_inputs_hidden(method, count):
    train, people = eight_features(count, 0), eight_features(8, 2)
    model = METHODS[method].load().fit(train, eight_features(45, 1), options(0, method))
    people.table.loc[1, "marker"], people.table.loc[2, "score"] = 7, 3000
    people.table.iloc[3] = np.nan
    orders = [draw_orders(np.flatnonzero(row), 6, [0]) for row in people.present()]
    routes = model.predict_along(people, orders), predict_along(model, people, orders)
    for fast, slow in zip(*routes, strict=True):
        np.testing.assert_allclose(fast, slow, atol=1e-10)


def test_passing_over_inputs_that_a_model_does_not_read_changes_nothing():
    class Plain:
        def predict(self, people):
            return model.predict(people.showing(np.array([v.name in used for v in people.inputs])))

    class Selective(Plain):
        def used_inputs(self):
            return used

    model, people, used = fitted("logistic"), eight_features(6, 2), ["score", "x1", "x3"]
    people.table.loc[1, used] = np.nan
    fast, slow = (explain(kind(), people, 6, 0).values for kind in (Selective, Plain))
    assert abs(slow).max() > 0.02
    np.testing.assert_allclose(fast, slow, atol=1e-7)


def test_rankings_find_what_tells_each_diagnosis():
    model, people = fitted("logistic", toy_people), toy_people(120, 2)
    table = shapley_table(explain(model, people, 6, 0), people)
    ranking, swarm = map(pd.DataFrame, summarize(table, people.labels, minimum=11))
    first = ranking.query("rank == 1").set_index("label")
    assert first.loc["DE", "input"] == "score"
    ill = table[table.index.isin(people.labels.query("DE == 1").index)]
    assert first.loc["DE", "mean"] == pytest.approx(
        ill.query("input == 'score'")["shapley_DE"].mean()
    )
    assert BASELINE not in set(ranking["input"])
    assert swarm["people"].min() >= 11
    dots = swarm.query("label == 'DE' and input == 'score'")
    assert dots["percentile"].is_monotonic_decreasing


def test_rare_diagnoses_are_not_sampled_away():
    labels = pd.DataFrame({"NC": np.arange(500) >= 5, "PRD": np.arange(500) < 5}) * 1.0
    assert labels.loc[choose_explained(labels, 60, 0)].sum().tolist() == [55, 5]
