from pathlib import Path

import pandas as pd
import pytest
from studies import MAIN, choose, clinic_table, write_clinic

from demdx import layout
from demdx.errors import InputError
from demdx.layout import AnalysisFiles
from demdx.mri.manifest import read_scans
from demdx.selection.plan import Plan

pytestmark = pytest.mark.usefixtures("study_folder")

VISITS = [
    ("a", "2020-01-01", "control"),
    ("a", "2021-01-01", "AD"),
    ("a", "2022-01-01", "control"),
    ("b", "2019-01-01", ""),
    ("b", "2020-01-01", "control"),
    ("b", "2021-01-01", "control"),
    ("c", "2020-01-01", "FTD"),
    ("d", "2020-01-01", ""),
]


def followed_cohort(scans=()):
    table = clinic_table(len(VISITS))
    table[["patient", "seen_on", "dx"]] = VISITS
    cohort = write_clinic(table)
    if scans:
        lines = [f"{person}\t{name}\tT1w\t{date}\n" for person, name, date in scans]
        Path("scans.tsv").write_text("participant_id\tpath\tsequence\tdate\n" + "".join(lines))
        for _, name, _ in scans:
            Path(name).touch()
        cohort["scans"] = "scans.tsv"
    return cohort


def years():
    people = pd.read_parquet(MAIN.participants)
    return dict(zip(people["participant_id"], people["visit_date"].dt.year, strict=True))


def left_out(kind, key):
    table = pd.read_parquet(MAIN.exclusions).query("kind == @kind")
    return dict(zip(table[key], table["reason"], strict=True))


@pytest.mark.parametrize(
    ("rule", "a", "b"), [("first", 2020, 2020), ("last", 2022, 2021), ("xue", 2021, 2021)]
)
def test_each_rule_picks_its_visit(rule, a, b):
    choose({"cohorts": {"x": followed_cohort()}, "people": {"visit": rule}})
    assert years() == {"a": a, "b": b, "c": 2020}
    assert list(left_out("person", "participant_id")) == ["d"]


def test_scans_count_within_six_months_of_the_chosen_visit():
    scans = [
        ("a", "day183", "2021-07-03"),
        ("a", "next_visit", "2022-01-02"),
        ("b", "undated_of_many", ""),
        ("c", "undated_of_one", ""),
        ("c", "day184", "2020-07-03"),
        ("z", "stranger", "2020-01-01"),
    ]
    choose({"cohorts": {"x": followed_cohort(scans)}})
    assert years() == {"a": 2021, "b": 2020, "c": 2020}
    source = {scan.id: scan.source for scan in read_scans(layout.FOUND_SCANS)}
    used = {source[scan]: row for scan, row in Plan.read(MAIN.plan).scans.items()}
    assert used == {"day183": 0, "undated_of_one": 2}
    reasons = left_out("scan", "item")
    assert set(reasons) == {"next_visit", "undated_of_many", "day184", "stranger"}
    assert "six months" in reasons["day184"]
    assert "several visits" in reasons["undated_of_many"]


def test_include_keeps_who_meets_every_condition():
    table = clinic_table(40).astype({"age": float})
    table.loc[0, "age"] = None
    include = {"NACCAGE": {"min": 60, "max": 80}, "SEX": 2, "visit_date": {"max": "2020-07-01"}}
    choose({"cohorts": {"x": write_clinic(table)}, "people": {"include": include}})
    expected = table.query("60 <= age <= 80 and sex == 'F' and seen_on <= '2020-07-01'")["patient"]
    assert list(years()) == expected.tolist()
    reasons = left_out("person", "participant_id")
    assert set(reasons) == set(table["patient"]) - set(expected)
    assert reasons["0000"].endswith("NACCAGE is missing")


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"people": {"include": {"NACAGE": {"min": 60}}}}, "Did you mean 'NACCAGE'"),
        ({"people": {"include": {"SEX": "F"}}}, "SEX holds"),
        ({"people": {"include": {"NACCAGE": {"min": 110}}}}, "Nobody is left"),
        ({"inputs": {"drop": ["fag", "csf"]}}, "'fag', which is no variable or group"),
    ],
)
def test_faulty_choices_are_refused(settings, message):
    with pytest.raises(InputError, match=message):
        choose({"cohorts": {"x": write_clinic(clinic_table())}} | settings)


@pytest.mark.parametrize(
    ("inputs", "expected"),
    [
        ({}, "NACCAGE BILLS NACCMMSE NACCMMSE_unable"),
        ({"drop": ["faq", "NACCMMSE"]}, "NACCAGE"),
        ({"drop": ["unable"], "add": ["cdr", "diagnosis"]}, "NACCAGE BILLS NACCMMSE CDRGLOB"),
        ({"only": ["history"]}, "NACCAGE"),
        ({"only": ["history"], "add": ["calendar"]}, "NACCAGE BIRTHYR"),
        ({"only": ["faq", "caution"]}, "BILLS BIRTHYR COGSTAT"),
    ],
)
def test_inputs_follow_the_settings(inputs, expected):
    columns = "NACCAGE,BILLS,NACCMMSE,BIRTHYR,COGSTAT,CDRGLOB,NACCUDSD"
    Path("n.csv").write_text(
        f"NACCID,VISITYR,VISITMO,VISITDAY,{columns}\na,2020,1,1,70,3,96,1950,4,2,4\n"
    )
    choose({"cohorts": {"x": {"format": "nacc", "tables": "n.csv"}}, "inputs": inputs})
    chosen = {variable.name for variable in Plan.read(MAIN.plan).variables}
    assert chosen == set(expected.split())
    assert set(left_out("input", "item")) == {*columns.split(","), "NACCMMSE_unable"} - chosen


def test_folds_are_stratified_and_shared_by_analyses():
    table = clinic_table(203)
    cohorts = {
        "x": write_clinic(table),
        "y": write_clinic(clinic_table(50, 1), name="y") | {"role": "external"},
    }
    config = {"cohorts": cohorts, "people": {"include": {"NACCAGE": {"min": 60}}}}
    choose(config | {"analyses": {"all_ages": {"people": {"include": {}}}}})
    main = pd.read_parquet(MAIN.participants)
    assert (main["split"] == "external").tolist() == (main["cohort"] == "y").tolist()
    main = main[main["cohort"] == "x"]
    for column in ("cohort", "label_DE", "label_AD"):
        counts = pd.crosstab(main["fold"], main[column]).iloc[:, -1]
        assert counts.index.tolist() == [0, 1, 2, 3, 4]
        assert counts.max() - counts.min() <= 1
    assert main.groupby("fold")["split"].first().tolist() == ["test", "validation", *["train"] * 3]
    wider = pd.read_parquet(AnalysisFiles.named("all_ages").participants).query("cohort == 'x'")
    assert len(wider) == 203
    fold_of = wider.set_index("participant_id")["fold"]
    assert fold_of[main["participant_id"]].tolist() == main["fold"].tolist()


def test_folds_depend_on_the_seed_and_not_on_the_order_of_rows():
    def folds(table, seed):
        choose({"cohorts": {"x": write_clinic(table)}, "seed": seed})
        return pd.read_parquet(MAIN.participants)["fold"].tolist()

    table = clinic_table()
    assert folds(table, 0) == folds(table[::-1], 0) != folds(table, 1)


@pytest.mark.parametrize(("people", "fits"), [(1999, 6), (2000, 1)])
def test_small_studies_are_cross_validated(people, fits):
    choose({"cohorts": {"x": write_clinic(clinic_table(people))}})
    assert len(Plan.read(MAIN.plan).fits) == fits
