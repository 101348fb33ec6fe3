import csv
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from studies import MAIN, choose, read_cohort

from demdx import layout
from demdx.errors import InputError
from demdx.selection.inputs import InputSettings
from demdx.tables.dictionary import definitions

pytestmark = pytest.mark.usefixtures("study_folder")


@pytest.mark.parametrize(
    "case",
    ["nacc_uds3", "nacc_uds4", "adni_2019", "adni_2025", "adni_merge", "aibl", "oasis3", "ppmi"],
)
def test_worked_case(shared, case):
    folder = shared / "cases" / case
    cohort = {"format": case.split("_")[0], "tables": folder / "input"}
    choose({"cohorts": {"c": cohort}, "people": {"visit": "xue"}})
    visits = pd.read_parquet(layout.visits("c"))
    chosen = pd.read_parquet(MAIN.participants).set_index("participant_id")
    excluded = set(pd.read_parquet(MAIN.exclusions)["participant_id"].dropna())
    facts = list(csv.DictReader((folder / "expected.csv").read_text().splitlines()))
    assert facts
    for fact in facts:
        person, visit, column, value = (fact[key] for key in list(fact)[:4])
        if visit == "excluded":
            assert person in excluded - set(chosen.index), fact
            continue
        own = visits[visits["participant_id"] == person]
        found = (chosen.loc[person] if visit == "chosen" else own.iloc[int(visit) - 1])[column]
        if not value:
            assert pd.isna(found), fact
        elif column == "visit_date":
            assert found == pd.Timestamp(value), fact
        else:
            assert found == pytest.approx(float(value), abs=0.05), fact


def test_the_dictionary_holds_the_papers_inputs(shared):
    paper = pd.read_csv(shared / "reference/xue-features.csv").set_index("name")
    for inputs, expected in (({}, paper[paper["caution"].isna()]), ({"add": ["caution"]}, paper)):
        against = InputSettings(**inputs).reason_against
        ours = [name for name, one in definitions().items() if not against(one.variable)]
        assert sorted(ours) == sorted(expected.index)


def test_a_cause_that_a_download_lacks_is_null():
    Path("n.csv").write_text(
        "NACCID,VISITYR,VISITMO,VISITDAY,NACCUDSD,NACCALZP,NACCLBDP,CVDIF\n"
        "a,2020,1,1,4,2,1,-4\nb,2020,1,1,4,7,7,7\nc,2020,1,1,1,8,8,-4\n"
    )
    visits = read_cohort({"format": "nacc", "tables": "n.csv"}).visits
    np.testing.assert_array_equal(visits["label_VD"], [np.nan, 0, 0])
    assert visits[["label_FTD", "label_ODE"]].isna().all(axis=None)
    assert visits["primary_diagnosis"].fillna("").tolist() == ["LBD", "", "NC"]


def test_oasis_tables_match_their_files(shared):
    one, two = (
        read_cohort({"format": f, "tables": shared / "data/oasis"}) for f in ("oasis1", "oasis2")
    )
    assert (len(one.visits), one.visits["participant_id"].nunique()) == (436, 416)
    assert one.visits["label_DE"].isna().sum() == 201
    assert "EDUC" not in one.visits
    raw = pd.read_csv(shared / "data/oasis/oasis_longitudinal.csv")
    assert two.visits["label_AD"].tolist() == (raw["CDR"] > 0).tolist()
    ours, theirs = ["day", "NACCMMSE", "EDUC", "nWBV"], ["MR Delay", "MMSE", "EDUC", "nWBV"]
    np.testing.assert_array_equal(two.visits[ours], raw[theirs])


def test_the_thickness_example_joins_each_scan(shared):
    mapping = Path(__file__).parents[2] / "config/examples/oasis1_thickness.yaml"
    result = read_cohort({"format": str(mapping), "tables": shared / "data/oasis"})
    raw = pd.read_csv(shared / "data/oasis/antsThickness.csv")
    expected = raw.loc[raw["Subject"].str.startswith("OAS1_0061"), ["Subject", "left.cuneus"]]
    found = result.visits.loc[result.visits["participant_id"] == "OAS1_0061", "left.cuneus"]
    assert found.tolist() == pytest.approx(expected.sort_values("Subject")["left.cuneus"].tolist())
    assert sum(variable.group == "thickness" for variable in result.variables) == 62
    assert result.visits["left.cuneus"].count() == 433


def test_damaged_copies_read_right_or_are_refused(shared):
    def read(name):
        return read_cohort({"format": "oasis2", "tables": shared / "data" / name}).visits

    clean = read("oasis/oasis_longitudinal.csv")
    pd.testing.assert_frame_equal(read("damaged/oasis2_double_cr.csv"), clean)
    with pytest.raises(InputError, match="header row"):
        read("damaged/oasis2_no_header.csv")
    with pytest.raises(InputError, match="column CDR: '5' is impossible"):
        read("damaged/oasis2_semicolon_decimals_lost.csv")
