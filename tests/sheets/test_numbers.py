import math

import pytest
from hypothesis import given
from hypothesis import strategies as st

from demdx.sheets.numbers import AmbiguousNumberError, code_key, decimal_mark, read_number


@given(st.lists(st.integers(-(10**9), 10**9), min_size=1, max_size=5), st.booleans(), st.booleans())
def test_numbers_come_back_in_any_locale(cents, comma, grouped):
    texts = [format(cent / 100, ",.2f" if grouped else ".2f") for cent in cents]
    if comma:
        texts = [text.translate(str.maketrans(".,", ",.")) for text in texts]
    mark = decimal_mark(texts)
    assert [read_number(text, mark) for text in texts] == [cent / 100 for cent in cents]


@pytest.mark.parametrize(
    ("texts", "expected"),
    [
        (["1,344", "0,5"], 1.344),
        (["1,344", "0.5", "0.25", "7.5"], 1344),
        (["1.344", "0,5", "0,25", "7,5"], 1344),
        (["1.344", "12"], 1.344),
        (["1 344", "12"], 1344),
        (["1.2E+3"], 1200),
        (["\N{MINUS SIGN}4"], -4),
    ],
)
def test_the_rest_of_the_table_settles_a_mark(texts, expected):
    assert read_number(texts[0], decimal_mark(texts)) == expected


@pytest.mark.parametrize("texts", [["1,344", "12"], ["1.344", "0.5", "0,7"], ["1.344", "12,5"]])
def test_a_mark_that_nothing_settles_is_refused(texts):
    with pytest.raises(AmbiguousNumberError):
        read_number(texts[0], decimal_mark(texts))


@pytest.mark.parametrize(
    "text", ["inf", "1e999", "-1e300", "1_000", "1,2,3", "12 years", "1.2.2020", "1 2"]
)
def test_other_text_is_no_number(text):
    assert math.isnan(read_number(text, "."))


def test_spellings_of_a_code_share_a_key():
    assert code_key("2") == code_key("2.0") == code_key("02") != code_key("20")
    assert code_key("Lewy  body") == code_key("lewy body")
