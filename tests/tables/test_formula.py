import itertools

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from demdx.tables.formula import evaluate, names_in

arithmetic = st.recursive(
    st.sampled_from(["a", "b", "2", "0.5"]),
    lambda inner: st.one_of(
        st.builds("({} {} {})".format, inner, st.sampled_from(["+", "-", "*", "<", "=="]), inner),
        st.builds("{}({}, {})".format, st.sampled_from(["min", "max"]), inner, inner),
        st.builds("({} if {} else {})".format, inner, inner, inner),
    ),
    max_leaves=8,
)


@given(arithmetic, st.integers(-3, 3), st.integers(-3, 3))
def test_without_gaps_a_formula_means_what_it_does_in_python(formula, a, b):
    ours = evaluate(formula, {"a": np.array([a]), "b": np.array([b])}.get, 1)
    assert ours[0] == pytest.approx(float(eval(formula, {"a": a, "b": b})))


def test_with_gaps_the_logic_is_that_of_pandas():
    a, b = np.array(list(itertools.product([0, 1, np.nan], repeat=2))).T
    x, y = (pd.array(column, "boolean") for column in (a, b))
    for formula, expected in {
        "a and b": x & y,
        "a or b": x | y,
        "not a": ~x,
        "a == b": x == y,
    }.items():
        ours = evaluate(formula, {"a": a, "b": b}.get, 9)
        np.testing.assert_array_equal(ours, expected.to_numpy(float, na_value=np.nan))


@pytest.mark.parametrize(
    ("formula", "expected"),
    [
        ("first(a, 7)", [0, 2, 7]),
        ("known(a)", [1, 1, 0]),
        ("any(a / 2, null)", [0, 1, np.nan]),
        ("a in (2, 3)", [0, 1, np.nan]),
        ("floor(3 / a)", [np.nan, 1, np.nan]),
    ],
)
def test_functions(formula, expected):
    np.testing.assert_array_equal(
        evaluate(formula, lambda _: np.array([0, 2, np.nan]), 3), expected
    )


@pytest.mark.parametrize(
    "text", ["open('x')", "a.b", "a ** 2", "'x'", "a +", "-" * 50 + "a", "a" * 2000]
)
def test_anything_else_is_refused(text):
    with pytest.raises(ValueError, match="formula"):
        names_in(text)
