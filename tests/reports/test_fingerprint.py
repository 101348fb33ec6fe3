"""The Disease State Index in a small study: its analyses, and its fingerprint in a browser."""

import re
import threading
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from browser import chromium
from selenium.webdriver.support.ui import Select, WebDriverWait
from sklearn.metrics import balanced_accuracy_score
from studies import CLINIC_MAPPING, MAIN, choose, clinic_table, train, write_clinic

import demdx
from demdx.explain.dsi import common_measures
from demdx.explain.probe import probe_model
from demdx.layout import AnalysisFiles
from demdx.models.dsi.chances import Record
from demdx.models.fit import fit_model
from demdx.prediction.packing import pack_model
from demdx.prediction.predict import open_models
from demdx.reports.charts import Gallery
from demdx.reports.methods.dsi import section
from demdx.reports.results import Results
from demdx.web.form import LivePage
from demdx.web.server import Server

MARKUP = "<img src=x onerror=alert(1)>"
MAPPING = CLINIC_MAPPING.replace("abeta42", f'"{MARKUP}"')
MAPPING += "  FTD: {column: dx, positive: [FTD], negative: [control, AD]}\n"
MAPPING = MAPPING.replace("extra:", "  BILLS: bills\nextra:")
NAMES = ["NC", "AD", "FTD"]


@pytest.fixture(scope="module")
def study(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(tmp_path_factory.mktemp("study"))
        table = clinic_table(400).assign(seen_on="2020-01-13")
        table["bills"] = (table["mmse"] < 22) * 2
        table.loc[::7, "abeta42"] = np.nan
        cohort = write_clinic(table.rename(columns={"abeta42": MARKUP}), mapping=MAPPING)
        settings = {"cohorts": {"c": cohort}, "models": ["dsi"], "evaluation": {"folds": 3}}
        csf = {"inputs": {"drop": ["NACCMMSE", "BILLS"]}}
        train(chosen := choose(settings | {"analyses": {"csf": csf}}))
        probe_model(MAIN.folder, "dsi", {}, 0, "cpu", 11, 11, 2)
        pack_model(MAIN.folder, "dsi", 0, 11)
        yield chosen


def probed(name):
    return pd.read_parquet(AnalysisFiles(MAIN.folder).probes("dsi") / f"dsi_{name}.parquet")


def named(predictions):
    people = predictions.merge(pd.read_parquet(MAIN.participants), on="participant_id")
    scores = people[[f"score_{name}" for name in NAMES]].dropna().set_axis(NAMES, axis=1)
    return people.assign(named=scores.idxmax(axis=1), highest=scores.max(axis=1)).loc[scores.index]


def test_the_analyses_agree_with_scikit_learn_and_with_training_again(study):
    people = named(pd.read_parquet(MAIN.predictions("dsi")))
    alone = Path("results/analyses/csf")
    for fold in range(3):
        fit_model(alone, "dsi", f"fold-{fold}", {}, 0, "cpu")
    csf = named(pd.concat(map(pd.read_parquet, alone.glob("fits/dsi/*/predictions.parquet"))))
    expected = {
        "All sources": people,
        "25%": people[people["highest"] >= people["highest"].quantile(0.25, "higher")],
        "All sources, complete cases": people.dropna(subset=MARKUP),
        "CSF": csf,
    }
    ours = probed("accuracy").query("metric == 'balanced_accuracy'").set_index("subset")
    for subset, some in expected.items():
        theirs = balanced_accuracy_score(some["primary_diagnosis"], some["named"])
        # Alone, a source's index does not pass through a curve of its own.
        assert ours.loc[subset, "value"] == pytest.approx(
            theirs, abs=0.05 * (subset == "CSF") + 1e-9
        )
        assert ours.loc[subset, "low"] < theirs < ours.loc[subset, "high"]
        assert ours.loc[subset, "n"] == len(some)
    pairs = probed("pairs").set_index(["subset", "first", "second"])["value"]
    assert pairs["CSF", "AD", "FTD"] > 0.9 > 0.65 > pairs["Tests", "AD", "FTD"]
    assert pairs["Tests", "NC", "FTD"] > 0.85 > 0.65 > pairs["CSF", "NC", "FTD"]


def test_the_report_hides_small_cells_of_the_confusion_matrix(study, tmp_path):
    results = Results("main", study.every_analysis["main"], study)
    page = section(results, Gallery(tmp_path, "main", False), "dsi")
    matrix = page.partition("Confusion matrix: everyone")[2].partition("</table>")[0]
    cells = probed("confusion").query("subset == '0%'")["people"]
    assert cells.sum() == 400
    assert cells.min() < 11
    shown = [int(count) for count in re.findall(r"<td>\s*(\d+)\s*</td>", matrix)]
    assert cells.max() in shown
    assert not any(0 < count < 11 for count in shown)


def test_common_measures_leave_half_of_the_people_complete():
    present = np.array([[1, 1, 0, 1], [1, 1, 0, 0], [1, 1, 1, 0], [1, 0, 1, 1]], bool)
    common, complete = common_measures(present, np.float32([0, 1, 1, 1]))
    assert common.tolist() == [False, True, False, False]
    assert complete.tolist() == [True, True, True, False]
    common, _ = common_measures(present, np.float32([0, 1, 9, 1]))
    assert common.tolist() == [False, False, True, False]


def test_the_accuracy_to_expect_is_that_of_like_people():
    first = np.repeat(np.float32([0.6, 0.9]), 20)
    has_first = np.repeat([True, False, True, False], [12, 8, 19, 1])
    relevance = np.full((1, 40), 0.8)
    record = Record.measure(
        np.array([first, 1 - first]), relevance, np.array([has_first, ~has_first])
    )
    assert [record.band(index, relevance).right for index in (0.5, 0.89, 0.9, 1)] == [
        12,
        12,
        19,
        19,
    ]
    assert record.band(0.9, relevance / 2) is None


def test_a_fingerprint_opens_without_javascript_and_follows_the_live_form(study):
    person = pd.DataFrame({"participant_id": ["a"], "NACCMMSE": 20, "BILLS": 2, MARKUP: 550})
    scores = demdx.predict(MAIN.model("dsi"), person, out="out").iloc[0]
    with chromium() as browser, Server(LivePage(open_models([MAIN.model("dsi")]))) as server:

        def text(selector):
            return browser.find_element("css selector", f".fingerprint {selector}").text

        browser.execute_cdp_cmd("Emulation.setScriptExecutionDisabled", {"value": True})
        browser.get(next(Path("out/cases").resolve().glob("row-*")).as_uri())
        assert text("tr") == f"Alzheimer's disease (AD) {scores['score_AD']:.2f}"
        assert "validation people in whom" in text("#dsi-expected")
        assert re.search("= [A-Za-z]", text("#dsi-BILLS"))  # A code is put in words.
        (leaf,) = (one for one in browser.find_elements("class name", "leaf") if MARKUP in one.text)
        drawing = leaf.find_element("tag name", "figure")
        assert not drawing.is_displayed()
        leaf.find_element("tag name", "summary").click()
        assert drawing.text.split()[:3] == NAMES
        assert "This person: 550" in drawing.text
        for box in leaf.find_elements("tag name", "b"):
            assert float(box.text) > 0.9
            assert "rgb(178, 24, 43)" in box.value_of_css_property("background-image")

        browser.execute_cdp_cmd("Emulation.setScriptExecutionDisabled", {"value": False})
        threading.Thread(target=server.serve_forever, daemon=True).start()
        browser.get(server.link)
        browser.find_element("name", MARKUP).send_keys("1100")
        browser.find_element("name", "NACCAGE").send_keys("70")
        browser.find_element("name", "NACCMMSE").send_keys("30")
        soon = WebDriverWait(browser, 20, ignored_exceptions=[Exception])
        soon.until(lambda _: "= 30" in text("#dsi-NACCMMSE") and "(NC)" in text("tr"))
        assert float(text("#dsi-NACCMMSE b")) > 0.9
        Select(browser.find_element("name", "panel.dsi")).select_by_visible_text("AD")
        soon.until(lambda _: text(".heading b") == "NC" and float(text("#dsi-NACCMMSE b")) < 0.1)
        server.shutdown()
