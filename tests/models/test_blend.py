"""The parts that the default preset adds to the network."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import expit
from sklearn.linear_model import LogisticRegression
from studies import toy_people

from demdx.models.transformer.questions import Questions, prior_logits
from demdx.models.transformer.shrinkage import regress
from demdx.models.transformer.trees import grow_trees
from demdx.models.transformer.weighing import weigh
from demdx.tables.task import Task

TASK = Task(stages=("NC", "MCI", "DE"), causes=("AD",))
NAN = np.nan


def answered(logits, random):
    return (random.random(logits.shape) < expit(logits)).astype("f")


@given(st.lists(st.floats(-200, 200), min_size=4, max_size=4), st.booleans())
def test_chances_are_coherent_for_any_logits(logits, with_mci):
    stages = ["NC", "MCI", "DE"] if with_mci else ["NC", "DE"]
    chances = Questions(TASK, [*stages, "AD"], stages, True).chances(np.array(logits))
    assert chances.min() >= 0
    assert chances[:-1].sum() == pytest.approx(1)
    assert chances[-2:] == pytest.approx(expit(logits[2]) * np.array([1, expit(logits[3])]))


def test_a_question_is_asked_of_those_who_are_known_to_have_reached_it():
    labels = [[1, 0, 0, 0], [0, 0, 1, 1], [0, 1, NAN, NAN], [0, 0, NAN, NAN], [1, NAN, 0, 0]]
    people = replace(toy_people(5, 0), labels=pd.DataFrame(labels, columns=TASK.labels))
    answers = Questions(TASK, list(TASK.labels), list(TASK.stages), True).answers(people)
    expected = [[0, 0, NAN], [NAN, 1, 1], [1, NAN, NAN], [NAN, NAN, NAN], [NAN, 0, NAN]]
    np.testing.assert_array_equal(answers[:, 1:], expected)


def test_answers_are_a_copy_of_the_labels():
    people = replace(toy_people(1, 0), labels=pd.DataFrame(np.ones((1, 4)), columns=TASK.labels))
    for labels in (people.labels, people.labels.astype("f")):
        questions = Questions(TASK, list(TASK.labels), list(TASK.stages), False)
        questions.answers(replace(people, labels=labels))[:] = 0
        assert labels.all(axis=None)


def test_strong_weights_are_those_of_plain_regression_and_idle_ones_vanish():
    random = np.random.default_rng(0)
    terms = random.normal(size=(1500, 300)).astype("f")  # More than take part in one step.
    truth = answered(terms[:, -2:] @ [1.5, -1] - 1, random)
    found = regress(terms, np.ones(300), truth, np.zeros(1500, "f"))
    peer = LogisticRegression(C=1e6).fit(terms[:, -2:], truth)
    np.testing.assert_allclose(found.weights[-2:], peer.coef_[0], atol=0.05)
    assert abs(found.weights[:-2]).max() < 0.05


@pytest.mark.parametrize(("gaps", "chance"), [(0, 0.26), (600, 0.9)])
def test_a_tree_learns_what_a_gap_means_or_else_averages_over_it(gaps, chance):
    random = np.random.default_rng(0)
    values = random.random((2000, 3), "f")
    values[:gaps, 0] = NAN
    answers = (random.random((2000, 1)) < np.where(values[:, :1] <= 0.8, 0.1, 0.9)).astype("f")
    trees, tested = grow_trees(values, answers, 60, 0), random.random((900, 3), "f")
    tested[:, 0] = np.repeat([0.75, 0.85, NAN], 300)
    chances = expit(prior_logits(answers) + trees.logits(tested, 1)).reshape(3, -1).mean(axis=1)
    np.testing.assert_allclose(chances, [0.1, 0.9, chance], atol=0.08)


def test_many_people_give_the_true_weights_and_none_give_the_prior():
    random = np.random.default_rng(0)
    linear, noise, trees = random.normal(0, 2, (3, 8000, 2)).astype("f")
    answers = answered(0.3 * linear + trees + 0.2, random)
    answers[:, 1] = NAN
    learnt, rivals = np.resize([0, 0, 1, 1], (160, 2)), np.array([False, False])
    weights = weigh(linear, linear + noise, trees, answers, learnt, rivals)
    expected = [[0, 0.3, 1, 0, 0.2], [0.75, 0.7, 0.3, 0, 0]]
    np.testing.assert_allclose(np.transpose(weights), expected, atol=0.06)


@pytest.mark.parametrize("rivalry", [0, 1.4])
def test_the_rivalry_of_causes_is_found_and_spares_the_stages(rivalry):
    random = np.random.default_rng(0)
    own = random.normal(0, 2, (6000, 4)).astype("f")
    others = (expit(own[:, 1:]) - 0.5) @ (1 - np.eye(3))
    answers = answered(own - rivalry * np.pad(others, ((0, 0), (1, 0))), random)
    weights = weigh(
        own, own, own, answers, np.resize([0] * 4 + [1] * 4, (160, 4)), np.arange(4) > 0
    )
    assert weights.rivalry[0] == 0
    np.testing.assert_allclose(weights.rivalry[1:], rivalry, atol=0.15)
