import datetime as dt
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from studies import MAIN, choose, examine, train, write_clinic

from demdx.errors import InputError
from demdx.prediction.packing import pack_model
from demdx.prediction.predict import predict
from demdx.reports.report import write_report
from demdx.selection.plan import Plan

MAPPING = """\
id: patient
date: seen_on
variables: {NACCMMSE: mmse, NACCFAM: family}
labels:
  NC: {column: dx, positive: [NC], negative: [MCI, AD, FTD, DE, other]}
  MCI: {column: dx, positive: [MCI], negative: [NC, AD, FTD, DE, other]}
  DE: {column: dx, positive: [AD, FTD, DE], negative: [NC, MCI, other]}
  AD: {column: dx, positive: [AD], negative: [NC, MCI, FTD, other], unknown: DE}
"""
COURSES = {
    "MCI 0, AD 720": "CONVERTER",
    "NC -400, MCI 0, MCI 300, AD 600, AD 1000": "CONVERTER",
    "MCI 0, MCI 365, MCI 720": "STABLE",
    "MCI 0, MCI 800, AD 1200": "STABLE",
    "MCI 0, MCI 719": "followed for less than 720 days",
    "MCI 0, MCI 400, AD 721": "dementia was first seen after 720 days",
    "MCI 0, FTD 300": "converted to a dementia that is not due to AD",
    "MCI 0, NC 300, MCI 900": "no longer had MCI, and had no dementia",
    "MCI 0, other 300, MCI 900": "no longer had MCI, and had no dementia",
    "MCI 0, DE 300": "converted to a dementia of unknown cause",
    "MCI 0, MCI 900, AD undated": "a visit without MCI has no date or day",
    "MCI 0, AD 300, MCI 900": "the diagnosis changed more than once",
    "MCI 0, NC 200, AD 600": "the diagnosis changed more than once",
    "AD -300, MCI 0, MCI 900": "dementia came before the first MCI visit",
    "MCI 0": "no visit with a diagnosis after the first MCI visit",
    "NC 0, AD 300": "no visit with a diagnosis of MCI",
}


def day(number):
    return None if number == "undated" else dt.date(2015, 1, 1) + dt.timedelta(int(number))


def clinic(courses, baseline_score=lambda course: 27):
    """The score is 10 at every visit but the first with MCI."""
    rows = [
        (person, day(when), dx, baseline_score(course) if when == "0" else 10)
        for person, course in courses.items()
        for dx, when in map(str.split, course.split(", "))
    ]
    table = pd.DataFrame(rows, columns=["patient", "seen_on", "dx", "mmse"]).assign(family=1)
    return write_clinic(table.sample(frac=1, random_state=0), mapping=MAPPING)


def outcomes(cohort, **settings):
    choose({"cohorts": {"clinic": cohort}, "task": "conversion", **settings})
    people, out = pd.read_parquet(MAIN.participants), pd.read_parquet(MAIN.exclusions)
    assert (people["NACCMMSE"] == 27).all()
    assert (people["label_CONVERTER"] == (people["primary_diagnosis"] == "CONVERTER")).all()
    reasons = out[out["kind"] == "person"].set_index("participant_id")["reason"]
    return {**people.set_index("participant_id")["primary_diagnosis"], **reasons}


@pytest.mark.parametrize("timing", ["date", "day"])
def test_each_course_has_its_outcome_or_its_reason(study_folder, timing):
    cohort = clinic({f"p{n}": course for n, course in enumerate(COURSES)})
    if timing == "day":
        table = pd.read_csv("clinic.csv", parse_dates=["seen_on"])
        table["seen_on"] = (table["seen_on"] - pd.Timestamp("2010-01-01")).dt.days
        write_clinic(table, mapping=MAPPING.replace("date:", "day:"))
    assert outcomes(cohort) == {f"p{n}": outcome for n, outcome in enumerate(COURSES.values())}


def test_the_papers_rule_is_a_setting(study_folder):
    cohort = clinic({"a": "MCI 0, MCI 360", "b": "MCI 0, MCI 800, AD 1200", "c": "MCI 0, AD 500"})
    found = outcomes(cohort, conversion={"stable_days": 360, "late_changes": False})
    assert found == {"a": "STABLE", "b": "dementia was first seen after 720 days", "c": "CONVERTER"}


def test_a_study_without_converters_is_told_why(study_folder):
    with pytest.raises(InputError, match=r"is STABLE or CONVERTER.*diagnosis of MCI \(1\)"):
        outcomes(clinic({"a": "NC 0, AD 500"}))
    cohort = clinic({"a": "MCI 0, MCI 900", "b": "MCI 0, DE 500", "c": "MCI 0, FTD 500"})
    with pytest.raises(InputError, match=r"is CONVERTER.*unknown cause \(1\).*assume_ad"):
        outcomes(cohort)
    found = outcomes(cohort, conversion={"assume_ad": True})
    assert (found["b"], found["c"]) == ("CONVERTER", COURSES["MCI 0, FTD 300"])


@pytest.mark.parametrize(
    ("added", "more"), [(["history"], []), (["hindsight"], ["NACCFAM"]), (["NACCFAM"], ["NACCFAM"])]
)
def test_what_may_be_told_later_is_an_input_only_if_asked_for(study_folder, added, more):
    outcomes(clinic({"a": "MCI 0, MCI 900", "b": "MCI 0, AD 500"}), inputs={"add": added})
    assert [v.name for v in Plan.read(MAIN.plan).variables if v.group == "history"] == more


def test_a_scan_after_conversion_is_no_input(study_folder):
    for when in (30, 120):
        Path(f"{when}.nii").touch()
    rows = "".join(f"a\t{when}.nii\tT1w\t{day(when)}\n" for when in (30, 120))
    Path("scans.tsv").write_text("participant_id\tpath\tsequence\tdate\n" + rows)
    outcomes(clinic({"a": "MCI 0, AD 100", "b": "MCI 0, MCI 900"}) | {"scans": "scans.tsv"})
    out = pd.read_parquet(MAIN.exclusions).query("kind == 'scan'")
    assert out[["item", "reason"]].to_numpy().tolist() == [
        ["120.nii", "taken when the person had converted"]
    ]
    assert len(Plan.read(MAIN.plan).scans) == 1


def test_conversion_is_learnt_and_reported_and_folds_outlast_a_change_of_rule(study_folder):
    random = np.random.default_rng(0)
    courses = ["MCI 0, AD 400", "MCI 0, MCI 900", "MCI 0, MCI 900", "MCI 0, MCI 400"]
    cohort = clinic(
        {f"p{n}": courses[n % 4] for n in range(160)},
        lambda course: random.binomial(30, 0.75 if "AD" in course else 0.9),
    )
    config = {"cohorts": {"clinic": cohort}, "task": "conversion", "models": ["catboost"]}
    choose(config | {"conversion": {"stable_days": 360}})
    wider = pd.read_parquet(MAIN.participants).set_index("participant_id")["fold"]
    study = choose(config)
    people = pd.read_parquet(MAIN.participants).set_index("participant_id")
    assert (len(wider), len(people)) == (160, 120)
    assert people["fold"].equals(wider[people.index])
    assert (people.groupby("fold")["label_CONVERTER"].sum() == 8).all()
    train(study)
    examine(study)
    metrics = pd.read_parquet(MAIN.metrics).set_index(["label", "metric"])["value"]
    assert metrics["CONVERTER", "auroc"] > 0.85
    page = write_report(study, scans_used=False)[0].read_text()
    assert "Conversion from MCI to dementia" in page
    assert "Cause, among people with dementia" not in page
    pack_model(MAIN.folder, "catboost", 0, 11)
    found = predict(MAIN.model("catboost"), pd.DataFrame({"NACCMMSE": [20, 29]}), out="out")
    assert found["stage"].tolist() == ["CONVERTER", "STABLE"]
    for page in (*Path("out/cases").glob("row-*"), MAIN.model("catboost") / "card.html"):
        assert "within 720 days" in page.read_text()
