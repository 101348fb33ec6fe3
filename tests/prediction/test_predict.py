import csv
import html
import re
import shutil
import subprocess
import sys
from dataclasses import replace
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from studies import toy_people

import demdx
from demdx.errors import InputError
from demdx.explain.shapley import explain
from demdx.models.chances import likeliest
from demdx.models.folder import ModelFolder, seal
from demdx.models.manifest import ScanRecipe
from demdx.prediction.reading import PLAIN, read_batch
from demdx.prediction.scans import scan_tools
from demdx.tables.harmonize import harmonize
from demdx.tables.leaks import without_labels
from demdx.tables.mapping import load_mapping
from demdx.tables.task import DIAGNOSIS

CHANCES = [f"p_{label}" for label in DIAGNOSIS.labels]
HOSTILE = ["=1+1", "../../up", "<script>alert(1)</script>"]
WELL = {"NACCAGE": 70, "SEX": 2, "NACCMMSE": 30, "BILLS": 0, "abeta42": 1100}
MILD, ILL = WELL | {"NACCMMSE": 24, "BILLS": 1}, WELL | {"NACCMMSE": 16, "BILLS": 3, "abeta42": 500}


def agree(ours, theirs):
    theirs = theirs.set_index("participant_id").loc[ours["participant_id"]]
    np.testing.assert_allclose(ours[CHANCES], theirs[CHANCES], atol=1e-5)


def pages(lab, out, *people, models=None):
    demdx.predict(models or lab.model, pd.DataFrame(people), out=out)
    return [path.read_text() for path in sorted((out / "cases").glob("row-*"))]


def words(page):
    return " ".join(html.unescape(re.sub("<[^>]*>", " ", page.partition("<body")[2])).split())


@pytest.mark.parametrize("model", ["transformer", "catboost"])
def test_a_person_gets_the_study_s_probabilities_by_every_route(lab, tmp_path, model):
    study, folder = lab.predicted[model], lab.folder / model
    for name, table in {"unlabelled": lab.far.drop(columns="dx"), "alone": lab.far[7:8]}.items():
        table.to_csv(tmp_path / f"{name}.csv", index=False)
        scored = demdx.predict(folder, tmp_path / f"{name}.csv", format=lab.mapping)
        assert len(scored) == len(table)
        agree(scored, study)
    agree(demdx.predict(folder, lab.far.set_index("patient"), format=lab.mapping), study)
    tested = lab.people.query("split == 'test'")[::-1]
    tested.to_csv(tmp_path / "plain.csv", sep=";", decimal=",", index=False)
    for table in (tested, tested[3:4], tmp_path / "plain.csv"):
        agree(scored := demdx.predict(folder, table), study)
    assert list(scored["participant_id"]) == list(tested["participant_id"])


def test_the_command_puts_models_side_by_side_and_keeps_names_as_text(lab, tmp_path):
    table = lab.far[:3].assign(patient=HOSTILE, dx="pending")
    table.to_csv(tmp_path / "new.csv", index=False)
    options = ["--table", "new.csv", "--format", lab.mapping, "--out", "a/b/out"]
    command = [sys.executable, "-c", "from demdx.cli import main; main()", "predict"]
    subprocess.run(
        [*command, lab.model, lab.folder / "catboost", *options], cwd=tmp_path, check=True
    )
    out = tmp_path / "a/b/out"
    scored = pd.read_parquet(out / "predictions.parquet")
    assert list(scored["model"]) == ["transformer", "catboost"] * 3
    for model, some in scored.groupby("model"):
        named = dict(zip(HOSTILE, lab.far["patient"], strict=False))
        agree(some.replace({"participant_id": named}), lab.predicted[model])
    with (out / "predictions.csv").open(encoding="utf-8-sig") as file:
        assert {row["participant_id"] for row in csv.DictReader(file)} == {"'=1+1", *HOSTILE[1:]}
    written = list(tmp_path.rglob("*.html"))
    assert [path.parent for path in written] == [out / "cases"] * 4
    for page in map(Path.read_text, written):
        assert "<script" not in page
        assert "not a medical device" in page
        assert "trained on simulated data" in words(page)[:80]
    assert all(name in words((out / "cases/index.html").read_text()) for name in HOSTILE)


def test_the_page_says_what_is_known_and_no_more(lab, tmp_path):
    people = [ILL | {"NACCAGE": 104}, MILD, {"NACCAGE": 70, "SEX": 1}]
    scored = demdx.predict(lab.model, pd.DataFrame(people))
    assert list(scored["stage"].fillna("none")) == ["DE", "MCI", "none"]
    assert scored.filter(like="possible_").iloc[2].all()
    assert list(scored.loc[0, ["cause", "possible_NC", "possible_AD"]]) == ["AD", False, True]
    ill, mild, unknown = map(words, pages(lab, tmp_path, *people))
    given = scored.at[0, "p_FTD"] / scored.at[0, "p_DE"]
    assert (
        f"Frontotemporal degeneration {f'{given:.0%}' if given > 0.005 else '<1%'} very un" in ill
    )
    supporting = ill.partition("Dementia: for and against For")[2].partition("Against")[0]
    assert "MMSE total: 16 +" in supporting
    assert "FAQ: paying bills: dependent +" in supporting
    assert "given dementia: for and against For abeta42: 500 +" in ill
    assert "Outside the training range. Age: 104 (50" in ill
    assert "1 missing, the most telling first. referrer." in ill
    assert "simulated people held out of training in here" in ill
    assert "The cause was not estimated" in mild
    assert "Alzheimer" not in mild.partition("Not known to this model")[0]
    assert "No diagnosis" in unknown
    assert "%" not in unknown


def test_a_real_model_s_page_does_not_call_it_simulated(lab, tmp_path):
    assert "imulated" not in words(pages(lab, tmp_path, ILL, models=lab.folder / "catboost")[0])


def test_a_cause_that_everyone_in_training_had_is_not_claimed(lab, tmp_path):
    copy = shutil.copytree(lab.model, tmp_path / "model")
    seal(copy, ModelFolder.open(copy).manifest.model_copy(update={"prevalence": {"AD": 1}}))
    page = words(pages(lab, tmp_path, ILL, models=copy)[0])
    assert "The cause is only assumed to be Alzheimer" in page
    assert "likeliest cause" not in page


def test_a_column_that_is_absent_or_in_another_unit_is_named(lab, caplog):
    table = lab.far.drop(columns="bills").assign(abeta42=lab.far["abeta42"] / 1000)
    assert len(demdx.predict(lab.model, table, format=lab.mapping)) == len(table)
    absent, unit = caplog.messages[1:]
    assert absent.startswith("The table has no column bills")
    assert unit.startswith("Most values of abeta42 are outside the training range")
    with pytest.raises(InputError, match="Did you mean bills"):
        demdx.predict(lab.model, lab.far.rename(columns={"bills": "bils"}), format=lab.mapping)


def test_pages_are_written_for_those_asked_for(lab, tmp_path):
    people = lab.people[:30]
    demdx.predict(lab.model, people, out=tmp_path, pages=2)
    demdx.predict(lab.model, people, out=tmp_path, page_for=["secret1x0020"])
    assert [path.name for path in tmp_path.glob("cases/row-*")] == ["row-21-secret1x0020.html"]
    with pytest.raises(InputError, match="'nobody', who is not in the table"):
        demdx.predict(lab.model, people, out=tmp_path, page_for=["nobody"])


def test_slips_and_misspellings_are_named_and_left_out(lab, tmp_path, caplog):
    table = pd.DataFrame([ILL | {"NACCMMSE": 45}, ILL]).rename(columns={"abeta42": "abeta24"})
    scored = demdx.predict(lab.model, table, out=tmp_path)
    assert "The column abeta24 was not used. Did you mean abeta42?" in caplog.text
    slip = "line 1: '45' for NACCMMSE was left out: impossible value (allowed: 0 to 30)"
    assert slip in caplog.text
    first, second = (words(path.read_text()) for path in sorted(tmp_path.glob("cases/row-*")))
    assert (slip in first, slip in second, "abeta24" in second) == (True, False, True)
    agree(scored[:1], demdx.predict(lab.model, table.assign(NACCMMSE=None)))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("a,b\n1,2\n", "no known input of transformer, such as NACCMMSE"),
        ("id,MMSE\n1,20\n", "no known input.*Did you mean NACCMMSE"),
        ("", "is empty"),
        ("NACCMMSE,SEX\n", "no rows"),
        ("NACCMMSE,naccmmse\n1,2\n", "two columns"),
        ("NACCMMSE,SEX\n20,M\n21,F\n22,F\n", "line 2, column SEX: 'M' is impossible"),
    ],
)
def test_a_table_that_cannot_be_scored_is_refused(lab, tmp_path, text, message):
    (tmp_path / "new.csv").write_text(text)
    with pytest.raises(InputError, match=message):
        demdx.predict(lab.model, tmp_path / "new.csv")


def test_a_row_of_totals_is_scored_but_doubted(lab, tmp_path, caplog):
    (tmp_path / "new.csv").write_text("id;NACCMMSE;abeta42\n007;20;600,5\nMean;20;600,5\n")
    assert list(demdx.predict(lab.model, tmp_path / "new.csv")["participant_id"]) == [
        "007",
        "line 3",
    ]
    assert caplog.messages[1:] == ["The row on line 3 names nobody. Is it a person?"]


def test_a_mapping_that_may_lack_columns_still_names_a_misspelt_one(lab, tmp_path, caplog):
    (tmp_path / "partial.yaml").write_text(Path(lab.mapping).read_text() + "partial: true\n")
    lab.far.rename(columns={"bills": "bils"}).to_csv(tmp_path / "new.csv", index=False)
    demdx.predict(lab.model, tmp_path / "new.csv", format=str(tmp_path / "partial.yaml"))
    assert caplog.messages[1:] == ["The column bils was not used. Did you mean bills?"]


def test_an_assay_that_was_kept_apart_needs_its_cohort(lab):
    inputs = [
        one.model_copy(update={"variable": replace(one.variable, name=f"abeta42@{cohort}")})
        for one in ModelFolder.open(lab.model).manifest.inputs
        for cohort in ("here", "far")
        if one.name == "abeta42"
    ]
    table = pd.DataFrame([ILL])
    assert "Give its scale as `cohort`" in read_batch(table, PLAIN, inputs, None).problems[0].text
    assert read_batch(table, PLAIN, inputs, "far").table.at[0, "abeta42@far"] == 500
    with pytest.raises(InputError, match="Did you mean 'here'"):
        read_batch(table, PLAIN, inputs, "her")


def test_a_newer_test_stands_in_for_the_model_s_as_in_training(lab):
    moca = pd.DataFrame([ILL | {"NACCMMSE": None, "MOCATOTS": 17, "EDUC": 12}])
    agree(demdx.predict(lab.model, moca), demdx.predict(lab.model, moca.assign(NACCMMSE=24)))


@pytest.mark.parametrize("case", ["adni_2025", "adni_merge", "aibl", "nacc_uds3", "oasis3", "ppmi"])
def test_an_export_gives_the_same_inputs_without_its_labels(shared, case):
    mapping, tables = load_mapping(case.partition("_")[0]), shared / "cases" / case
    whole, bare = harmonize(mapping, tables), harmonize(without_labels(mapping), tables)
    ours, theirs = (
        [
            v.name
            for v in one.variables
            if v.name not in one.label_sources and v.group != "follow_up"
        ]
        for one in (bare, whole)
    )
    assert ours == theirs
    pd.testing.assert_frame_equal(bare.visits[ours], whole.visits[ours])


def test_scan_settings_come_from_the_models_and_may_not_differ(lab, tmp_path):
    def folder(**changes):
        own = {"strip": "deepbet", "registration": "flirt", "weights": "untrained"} | changes
        opened = ModelFolder.open(lab.model)
        recipe = ScanRecipe(stages=["embed"], read=True, **own)
        manifest = opened.manifest.model_copy(update={"scans": recipe})
        return replace(opened, path=tmp_path / recipe.strip, manifest=manifest)

    tools = scan_tools([folder()], None)
    assert (tools.registration, tools.weights) == ("flirt", "untrained")
    (tmp_path / "mri.yaml").write_text("mri: {register: builtin}")
    with pytest.raises(InputError, match=r"register` is builtin here. Set it to flirt"):
        scan_tools([folder()], tmp_path / "mri.yaml")
    with pytest.raises(InputError, match=r"strip` is deepbet here. Set it to synthstrip"):
        scan_tools([folder(), folder(strip="synthstrip")], None)
    with pytest.raises(InputError, match="the file whose SHA-256 is abc"):
        scan_tools([folder(weights="sha256:abc")], None)


def test_a_stage_that_the_model_lacks_can_be_likeliest():
    chances = pd.DataFrame({"DE": [0.2, 0.8, np.nan], "AD": [0.1, 0.5, np.nan]})
    named = likeliest(chances, DIAGNOSIS).fillna("none")
    assert named.to_numpy().tolist() == [["other", "none"], ["DE", "AD"], ["none", "none"]]


def test_a_model_that_sometimes_gives_no_answer_is_explained_from_the_prevalence():
    def predict(people):
        dementia = people.table["marker"].to_numpy() * 0 + 0.8
        return pd.DataFrame({"DE": dementia, "AD": dementia / 2, "score_x": 7.0})

    model, shares = SimpleNamespace(predict=predict), {"DE": 0.6, "AD": 0.7}
    found = explain(model, toy_people(1, 0), 6, 0, conditional=True, prevalence=shares)
    assert found.labels == ["DE", "AD"]
    expected = [[0, 0], [0.8 - 0.6, 0.5 - 0.7], [0, 0], [0, 0]]
    np.testing.assert_allclose(found.values[0], expected, atol=1e-6)
