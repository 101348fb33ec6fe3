from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from studies import CLINIC_MAPPING, clinic_table, read_cohort, write_clinic

from demdx.errors import InputError

pytestmark = pytest.mark.usefixtures("study_folder")


def test_a_clinic_table_becomes_uds_visits():
    table = clinic_table(10)
    visits = read_cohort(write_clinic(table)).visits
    assert visits["participant_id"].tolist() == table["patient"].tolist()
    assert visits["visit_date"].dt.strftime("%Y-%m-%d").tolist() == table["seen_on"].tolist()
    assert visits["SEX"].tolist() == [{"M": 1, "F": 2}[sex] for sex in table["sex"]]
    assert visits["abeta42"].tolist() == table["abeta42"].tolist()
    assert visits["label_DE"].tolist() == [0, 1, 0, 1, 1] * 2
    assert visits["label_AD"].tolist() == [0, 1, 0, 0, 1] * 2
    assert visits["primary_diagnosis"].fillna("").tolist() == ["NC", "AD", "NC", "", "AD"] * 2
    assert visits[["label_MCI", "label_FTD", "label_ODE"]].isna().all(axis=None)


def test_a_workbook_gives_the_same_visits():
    table = clinic_table(10)
    cohort = write_clinic(table)
    with pd.ExcelWriter("clinic.xlsx") as book:
        pd.DataFrame({"notes": ["none"]}).to_excel(book, sheet_name="About")
        table.astype({"seen_on": "datetime64[s]"}).to_excel(book, sheet_name="Visits", startrow=2)
    from_book = read_cohort(cohort | {"tables": "clinic.xlsx"})
    pd.testing.assert_frame_equal(from_book.visits, read_cohort(cohort).visits)


def test_yes_and_no_stay_words():
    mapping = "id: id\nvariables:\n  PD: {column: pd, values: {Yes: 1, No: 0, unsure: null}}\n"
    table = pd.DataFrame({"id": [1, 2, 3], "pd": ["yes", "NO", "unsure"]})
    result = read_cohort(write_clinic(table, mapping=mapping))
    np.testing.assert_array_equal(result.visits["PD"], [1, 0, np.nan])
    assert result.exclusions.empty


def test_slips_and_repeats_are_listed_with_their_lines():
    table = clinic_table(30).astype(str)
    table.loc[3, "mmse"], table.loc[4, "patient"], table.loc[5, "seen_on"] = "300", "", "soon"
    result = read_cohort(write_clinic(pd.concat([table, table.iloc[[0]]])))
    listed = result.exclusions.fillna("")[["line", "participant_id", "kind", "value"]]
    assert sorted(map(tuple, listed.to_numpy())) == [
        (5, "0003", "value", "300"),
        (6, "", "row", ""),
        (7, "0005", "value", "soon"),
        (32, "0000", "row", ""),
    ]
    assert len(result.visits) == 29
    assert np.isnan(result.visits.loc[3, "NACCMMSE"])


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda t: t.assign(mmse=t["mmse"] * 10), "line 2, column mmse.*impossible.*0 to 30"),
        (lambda t: t.replace({"FTD": "PSP"}), "line 5, column dx: 'PSP' is not a known diagnosis"),
        (lambda t: t.rename(columns={"mmse": "mmse1"}), "no column mmse.*Did you mean 'mmse1'"),
        (lambda t: pd.concat([t, t.iloc[[1]].assign(age=99)]), "lines 3 and 12.*visit of 0001"),
    ],
)
def test_a_faulty_table_is_refused(spoil, message):
    with pytest.raises(InputError, match=message):
        read_cohort(write_clinic(spoil(clinic_table(10))))


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("NACCMMSE:", "NACCMSE:", "Did you mean 'NACCMMSE'"),
        ("labels:", "lables:", "Did you mean 'labels'"),
        ("  AD:", "  ADD:", "Did you mean 'AD'"),
        ("  DE:", "  MCI:", "needs DE"),
        ("[abeta42]", "{EDUC: abeta42}", "'EDUC' is taken"),
        ("positive: [control], negative: [AD, FTD]", "positive: AD, negative: FTD", "line 3.*NC"),
        ("id: patient", "id: [patient", "not valid YAML"),
    ],
)
def test_a_faulty_mapping_is_refused(old, new, message):
    with pytest.raises(InputError, match=message):
        read_cohort(write_clinic(clinic_table(10), mapping=CLINIC_MAPPING.replace(old, new)))


def test_files_join_by_visit_and_by_person():
    joins = """join:
  - {file: 'tests_*.csv', id: who, date: when, variables: {ANIMALS: animals}}
  - {file: genes.tsv, id: who, variables: {NACCNE4S: e4}}
"""
    table = clinic_table(3).assign(patient=["a", "a", "b"])
    cohort = write_clinic(table, mapping=CLINIC_MAPPING + joins)
    Path("tests_2024.csv").write_text("who,when,animals\nc,2020-01-13,5\na,2020-01-18,17\n")
    Path("genes.tsv").write_text("who\te4\nb\t0\na\t2\n")
    for tables in ("clinic.csv", "."):
        result = read_cohort(cohort | {"tables": tables})
        np.testing.assert_array_equal(result.visits["ANIMALS"], [np.nan, 17, np.nan])
        assert result.visits["NACCNE4S"].tolist() == [2, 2, 0]
        assert result.visits["day"].tolist() == [0, 5, 0]
        assert result.exclusions[["participant_id", "file"]].to_numpy().tolist() == [
            ["c", "tests_2024.csv"]
        ]
    Path("tests_2025.csv").write_text("who,when,animals\na,2020-01-18,17\n")
    with pytest.raises(InputError, match="could each be the same table"):
        read_cohort(cohort)
