"""What a clinic's own spreadsheet needs."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import roc_auc_score
from studies import CLINIC_MAPPING, MAIN, choose, clinic_table, read_cohort, train, write_clinic

from demdx.errors import InputError
from demdx.tables.categories import as_numbers

pytestmark = pytest.mark.usefixtures("study_folder")


def with_extras(extras):
    return CLINIC_MAPPING.replace("csf: [abeta42]", f"own: {extras}")


def test_limits_ratings_categories_and_sites():
    table = clinic_table(4).assign(
        abeta42=[">1700", "< 200", "850,5", "n.a."],
        mta=["None", "mild", "SEVERE", ""],
        onset=["Memory", "memory ", "none", "n/a"],
        ward=["07", "East", "east", ""],
    )
    extras = "[abeta42, mta: {ranks: [none, mild, severe]}, onset: {kind: category}]"
    visits = read_cohort(write_clinic(table, mapping=with_extras(extras) + "site: ward\n")).visits
    np.testing.assert_array_equal(visits["abeta42"], [1700, 200, 850.5, np.nan])
    np.testing.assert_array_equal(visits["mta"], [0, 1, 2, np.nan])
    assert visits["onset"].fillna("").tolist() == ["memory", "memory", "none", ""]
    assert visits["site"].fillna("").tolist() == ["07", "east", "east", ""]


def test_undeclared_text_is_refused_with_the_remedy():
    with pytest.raises(InputError, match=r"column onset: 'memory'.*`kind: category`"):
        read_cohort(
            write_clinic(clinic_table().assign(onset="memory"), mapping=with_extras("onset"))
        )


def test_a_cell_may_hold_several_diagnoses():
    mapping = CLINIC_MAPPING + "  FTD: {column: dx, positive: FTD, negative: AD}\n"
    table = clinic_table(4).assign(dx=["AD; FTD", "ftd and AD", "FTD", "control"])
    visits = read_cohort(write_clinic(table, mapping=mapping)).visits
    assert visits[["label_DE", "label_AD", "label_FTD"]].to_numpy().tolist() == [
        [1, 1, 1],
        [1, 1, 1],
        [1, 0, 1],
        [0, 0, 0],
    ]
    with pytest.raises(InputError, match=r"'AD \+ PSP' is not a known diagnosis"):
        read_cohort(write_clinic(table.assign(dx="AD + PSP"), mapping=mapping))


def test_a_sheet_is_named_where_several_fit():
    cohort = write_clinic(clinic_table(3)) | {"tables": "book.xlsx"}
    with pd.ExcelWriter("book.xlsx") as book:
        for name, people in (("Old", 3), ("New list", 5)):
            clinic_table(people).to_excel(book, sheet_name=name, index=False)
    with pytest.raises(InputError, match="Name one with `sheet`"):
        read_cohort(cohort)
    Path("clinic.yaml").write_text(CLINIC_MAPPING + "sheet: new list\n")
    assert len(read_cohort(cohort).visits) == 5


def test_dates_that_could_be_read_both_ways_need_an_order():
    table = clinic_table(2).assign(seen_on=["01/02/2020", "03/04/2020"])
    with pytest.raises(InputError, match="date_order"):
        read_cohort(write_clinic(table))
    cohort = write_clinic(table, mapping=CLINIC_MAPPING + "date_order: dmy\n")
    assert read_cohort(cohort).visits["visit_date"].dt.month.tolist() == [2, 4]
    table.assign(seen_on=["01/02/2020", "04/23/2020"]).to_csv("clinic.csv", index=False)
    with pytest.raises(InputError, match=r"line 3.*not in the expected order"):
        read_cohort(cohort)


def test_a_categorys_code_depends_on_its_text_alone():
    many = as_numbers(pd.DataFrame({"onset": ["b", "a", None, "b"], "age": 70.0}))
    assert many.loc[0, "onset"] == as_numbers(pd.DataFrame({"onset": ["b"]})).loc[0, "onset"]
    assert many["onset"].nunique() == 2
    assert many["onset"].isna().tolist() == [False, False, True, False]


def test_a_model_learns_from_a_text_category():
    table = clinic_table(100)
    table["onset"] = table["dx"].map({"control": "none", "AD": "memory", "FTD": "conduct"})
    cohort = write_clinic(table, mapping=with_extras("{onset: {kind: category}}"))
    config = {
        "inputs": {"only": ["own"]},
        "evaluation": {"folds": 1},
        "transformer": {"epochs": 60},
    }
    train(choose({"cohorts": {"x": cohort}} | config))
    scored = pd.read_parquet(MAIN.predictions("transformer")).merge(
        pd.read_parquet(MAIN.participants)
    )
    assert roc_auc_score(scored["label_AD"], scored["p_AD"]) == 1


def test_ds004504_trains_through_a_short_mapping(shared):
    mapping = Path(__file__).parents[2] / "config/examples/ds004504.yaml"
    assert len(mapping.read_text().splitlines()) < 15
    cohort = {"format": str(mapping), "tables": shared / "data/ds004504/participants.tsv"}
    train(choose({"cohorts": {"eeg": cohort}, "transformer": {"epochs": 40}}))
    metrics = pd.read_parquet(MAIN.metrics).set_index(["label", "metric"])
    assert metrics.loc[("AD", "auroc_given_dementia"), ["n", "positives"]].tolist() == [59, 36]
    assert metrics.loc[("DE", "auroc"), "value"] > 0.9  # Every control has an MMSE of 30.


def test_undated_visits_need_an_order():
    table = pd.DataFrame({"id": "a", "when": ["1 year", "6 months"], "score": [20, 25]})
    mapping = "id: id\nvariables: {NACCMMSE: score}\nvisit: "
    with pytest.raises(InputError, match="their order is unknown"):
        read_cohort(write_clinic(table, mapping=mapping + "when"))
    cohort = write_clinic(table, mapping=mapping + "{column: when, order: [6 months, 1 year]}")
    assert read_cohort(cohort).visits["NACCMMSE"].tolist() == [25, 20]


def test_a_joined_row_that_gives_way_is_listed_and_a_second_diagnosis_stops():
    Path("lab.csv").write_text("patient,on,tau,dx\n0000,2020-01-14,500,\n0000,2020-01-20,900,\n")
    join = """join:
  - {file: lab.csv, date: 'on', within: 30, extra: {csf: [tau]},
     labels: {DE: {column: dx, positive: AD, negative: control}}}
"""
    cohort = write_clinic(clinic_table(1), mapping=CLINIC_MAPPING + join)
    result = read_cohort(cohort)
    assert (result.visits["tau"].tolist(), result.exclusions["line"].tolist()) == ([500], [3])
    Path("lab.csv").write_text("patient,on,tau,dx\n0000,2020-01-14,500,AD\n")
    with pytest.raises(InputError, match=r"lab.csv, line 2: .* a different diagnosis"):
        read_cohort(cohort)


@pytest.mark.parametrize(
    ("more", "message"),
    [
        ("extra: {a: [age]}", "'extra' on line 7 comes again"),
        ("where: {sex: X}", "no row whose sex"),
    ],
)
def test_a_mapping_that_would_lose_data_is_refused(more, message):
    with pytest.raises(InputError, match=message):
        read_cohort(write_clinic(clinic_table(), mapping=CLINIC_MAPPING + more))
