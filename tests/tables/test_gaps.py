"""What is filled in, and what is never."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from numpy import nan

from demdx.tables.harmonize import harmonize
from demdx.tables.mapping import load_mapping

pytestmark = pytest.mark.usefixtures("study_folder")


def visits(people, years, crosswalk=True, **columns):
    table = {"NACCID": list(people), "VISITYR": years, "VISITMO": 1, "VISITDAY": 1, "NACCUDSD": 1}
    pd.DataFrame(table | columns).to_csv("n.csv", index=False)
    return harmonize(load_mapping("nacc"), Path("n.csv"), crosswalk=crosswalk).visits


def test_history_is_carried_forward_only_where_it_was_not_asked():
    found = visits(
        "aaaaabb",
        [2010, 2011, 2012, 2013, 2014, 2010, None],
        HYPERTEN=[-4, 1, -4, 9, -4, 2, -4],
        DIABETES=[0, -4, 1, -4, -4, -4, -4],
        ANIMALS=[20, -4, -4, -4, -4, -4, -4],
    )
    np.testing.assert_array_equal(found["HYPERTEN"], [nan, 1, 1, nan, nan, 2, nan])
    np.testing.assert_array_equal(found["DIABETES"], [0, 0, 1, 1, 1, nan, nan])
    assert found["ANIMALS"].count() == 1


def test_a_crosswalk_fills_marks_and_can_be_turned_off():
    scores = {"NACCMMSE": [24, -4, -4, -4], "MOCATOTS": [25, 17, 17, 88], "EDUC": [16, 16, 12, 12]}
    found = visits("abcd", 2020, **scores)
    np.testing.assert_array_equal(found["NACCMOCA"], [25, 17, 18, nan])
    np.testing.assert_array_equal(found["NACCMMSE"], [24, 23, 24, nan])
    np.testing.assert_array_equal(found["NACCMMSE_derived"], [0, 1, 1, nan])
    assert visits("abcd", 2020, crosswalk=False, **scores)["NACCMMSE"].count() == 1


def test_every_crosswalk_matches_the_reference(shared):
    reference = pd.read_csv(shared / "reference/crosswalk.csv")
    for (source, target), table in reference.groupby(["from_variable", "to_variable"]):
        people = [f"p{n:02d}" for n in range(len(table))]
        found = visits(people, 2020, **{source: table["from_score"].tolist()})
        assert found[target].tolist() == table["to_score"].tolist(), target


def test_later_diagnoses_are_evidence():
    found = visits(
        "aaabb", [2010, 2011, 2012, 2010, 2011], NACCUDSD=[3, 3, 4, 3, 1], NACCALZP=[1, 7, 1, 3, 8]
    )
    np.testing.assert_array_equal(found["days_to_dementia"], [730, 365, 0, nan, nan])
    np.testing.assert_array_equal(found["follow_up_days"], [730, 365, 0, 365, 0])
    np.testing.assert_array_equal(found["mci_due_to_ad"], [1, 0, nan, 0, nan])
