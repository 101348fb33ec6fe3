"""Several cohorts in one study, and the ways to split them."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from studies import CLINIC_MAPPING, MAIN, choose, clinic_table, write_clinic

from demdx.errors import InputError
from demdx.selection.plan import Plan
from demdx.simulate.cohort import MEMORY_CLINICS, simulate_cohort

pytestmark = pytest.mark.usefixtures("study_folder")


def two_clinics(second=None):
    second = clinic_table(40, seed=1) if second is None else second
    return {"a": write_clinic(clinic_table(40)), "b": write_clinic(second, name="b")}


def participants():
    return pd.read_parquet(MAIN.participants)


def inputs():
    return {variable.name for variable in Plan.read(MAIN.plan).variables}


def test_one_identifier_in_two_cohorts_is_two_people():
    choose({"cohorts": two_clinics()})
    assert len(participants()) == 80
    assert not Plan.read(MAIN.plan).overlap_ruled_out


def test_assays_are_pooled_only_on_request():
    choose({"cohorts": two_clinics()})
    assert inputs() == {"NACCAGE", "NACCMMSE", "SEX", "abeta42@a", "abeta42@b"}
    assert participants().groupby("cohort")["abeta42@a"].count().tolist() == [40, 0]
    choose({"cohorts": two_clinics(), "inputs": {"only": ["abeta42"]}})
    assert inputs() == {"abeta42@a", "abeta42@b"}
    choose({"cohorts": two_clinics(), "pool": ["csf"]})
    assert participants()["abeta42"].count() == 80


@pytest.mark.parametrize(
    "copy",
    [lambda t: t, lambda t: t[::-1].head(25), lambda t: t.assign(patient="x" + t["patient"])],
    ids=["whole", "part", "renamed"],
)
def test_one_export_under_two_names_is_refused(copy):
    with pytest.raises(InputError, match="cohorts a and b hold the same people"):
        choose({"cohorts": two_clinics(copy(clinic_table(40)))})


def test_a_few_people_in_two_exports_count_once():
    export = simulate_cohort(MEMORY_CLINICS, 40, seed=0)[0]
    export[export["NACCID"] <= "SIM000022"].to_csv("a.csv", index=False)
    export[export["NACCID"] >= "SIM000020"].to_csv("b.csv", index=False)
    choose({"cohorts": {name: {"format": "nacc", "tables": f"{name}.csv"} for name in "ab"}})
    assert participants()["cohort"].value_counts().to_dict() == {"a": 22, "b": 18}


def test_a_linked_person_stays_in_the_external_cohort_alone():
    Path("links.csv").write_text("a,b\n0001,0007\n0002,\n0003,9999\n")
    cohorts = two_clinics()
    choose({"cohorts": cohorts | {"b": cohorts["b"] | {"role": "external"}}, "links": "links.csv"})
    out = pd.read_parquet(MAIN.exclusions).query("kind == 'person'")
    assert out[["cohort", "participant_id", "reason"]].to_numpy().tolist() == [
        ["a", "0001", "the same person is in b"]
    ]
    assert len(participants()) == 79
    assert Plan.read(MAIN.plan).overlap_ruled_out


def test_the_source_of_a_label_is_neither_input_nor_evidence_in_its_cohort():
    rated = CLINIC_MAPPING.replace("variables:\n", "variables:\n  CDRGLOB: cdr\n")
    by_cdr = rated.partition("labels:")[0] + "labels: {DE: {formula: CDRGLOB > 0}}\n"
    first, second = (clinic_table(40, seed).assign(cdr=np.arange(40) % 2) for seed in (0, 1))
    cohorts = {"a": write_clinic(first, mapping=by_cdr)}
    choose({"cohorts": cohorts, "inputs": {"add": ["cdr"]}})
    assert "CDRGLOB" not in inputs()
    cohorts["b"] = write_clinic(second, mapping=rated, name="b")
    choose({"cohorts": cohorts, "inputs": {"add": ["cdr"]}})
    assert "CDRGLOB" in inputs()
    assert participants().groupby("cohort")["CDRGLOB"].count().tolist() == [0, 40]


def with_sites(count):
    table = clinic_table(100).assign(ward=np.arange(100) % count)
    return {"cohorts": {"a": write_clinic(table, mapping=CLINIC_MAPPING + "site: ward\n")}}


def test_a_split_by_site_keeps_each_site_whole():
    choose(with_sites(10) | {"split": {"by": "site"}})
    assert (participants().groupby("site")["fold"].nunique() == 1).all()
    assert participants()["fold"].value_counts().tolist() == [20] * 5
    with pytest.raises(InputError, match="3 sites cannot fill 5 folds"):
        choose(with_sites(3) | {"split": {"by": "site"}})


def test_a_split_by_date_tests_on_the_latest():
    choose(with_sites(1) | {"split": {"by": "date"}})
    splits = participants().sort_values("visit_date")["split"].tolist()
    assert splits == ["train"] * 60 + ["validation"] * 20 + ["test"] * 20
    assert Plan.read(MAIN.plan).folds == 1


@pytest.mark.parametrize("test", ["tested.csv", {"site": [3]}], ids=["list", "condition"])
def test_who_is_tested_can_be_fixed(test):
    tested = [f"{n:04d}" for n in range(3, 100, 10)]
    Path("tested.csv").write_text("\n".join(["participant_id", *tested]) + "\n")
    choose(with_sites(10) | {"split": {"test": test}})
    assert participants().query("split == 'test'")["participant_id"].tolist() == tested
    assert participants()["split"].value_counts()["validation"] == 23
    assert Plan.read(MAIN.plan).folds == 1


def test_cohorts_that_share_only_common_values_are_not_taken_for_one():
    mapping = (
        "id: patient\nvariables: {SEX: sex}\nlabels: {DE: {column: dx, positive: 1, negative: 0}}"
    )
    for seed in range(5):
        tables = [
            clinic_table(n, seed + n).replace({"M": 1, "F": 2}).assign(dx=1) for n in (40, 36)
        ]
        cohorts = {
            n: write_clinic(t, mapping=mapping, name=n) for n, t in zip("ab", tables, strict=True)
        }
        choose({"cohorts": cohorts})
        assert len(participants()) == 76


def test_a_shared_part_is_found_though_a_copy_lost_its_zeros():
    table = clinic_table(160)
    second = table.tail(100).assign(patient=lambda t: t["patient"].astype(int))
    choose({"cohorts": {"a": write_clinic(table.head(100)), "b": write_clinic(second, name="b")}})
    assert participants()["cohort"].value_counts().to_dict() == {"a": 100, "b": 60}


def test_someone_fixed_for_testing_is_tested_under_any_of_their_names():
    Path("links.csv").write_text("a,b\n0004,0009\n")
    Path("tested.csv").write_text("cohort,participant_id\nb,0009\nb,0010\nb,9999\n")
    config = {"cohorts": two_clinics(), "links": "links.csv", "split": {"test": "tested.csv"}}
    choose(config)
    tested = participants().query("split == 'test'")[["cohort", "participant_id"]]
    assert tested.to_numpy().tolist() == [["a", "0004"], ["b", "0010"]]
    assert pd.read_parquet(MAIN.exclusions).query("file == 'tested.csv'")["value"].tolist() == [
        "9999"
    ]
    Path("links.csv").write_text("a,b\n4,0009\n")
    with pytest.raises(InputError, match="line 2, column a: '4' is written 0004 in a"):
        choose(config)


def test_what_is_worked_out_from_a_labels_source_is_withheld_too():
    mapping = """id: patient
variables: {MOCATOTS: mmse, EDUC: {formula: 12}, NACCAGE: age}
extra: {own: {doubled: {formula: 2 * mmse}}}
labels: {DE: {formula: MOCATOTS < 24}}
"""
    choose({"cohorts": {"a": write_clinic(clinic_table(), mapping=mapping)}})
    assert inputs() == {"EDUC", "NACCAGE"}
