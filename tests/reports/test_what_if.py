"""The Bayesian network's section of the report, and its what-if view in a browser."""

import re
import threading

import pytest
from browser import chromium, set_width
from selenium.webdriver.support.expected_conditions import staleness_of
from selenium.webdriver.support.wait import WebDriverWait
from studies import MAIN, choose, clinic_table, train, write_clinic

from demdx.explain.probe import probe_model
from demdx.models.folder import ModelFolder
from demdx.prediction.packing import pack_model
from demdx.reports.charts import Gallery
from demdx.reports.methods.bayesnet import section
from demdx.reports.methods.network_graph import percent
from demdx.reports.results import Results
from demdx.web.form import LivePage
from demdx.web.server import Server

AGE = "return document.getElementById('node-age').innerText"


@pytest.fixture(scope="module")
def study(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(tmp_path_factory.mktemp("study"))
        config = {"cohorts": {"x": write_clinic(clinic_table(200))}, "evaluation": {"folds": 1}}
        train(study := choose(config | {"models": ["bayesnet"]}))
        pack_model(MAIN.folder, "bayesnet", 0, 11)
        yield study


@pytest.fixture
def server(study):
    with Server(LivePage({"bayesnet": ModelFolder.open(MAIN.model("bayesnet"))})) as running:
        threading.Thread(target=running.serve_forever, daemon=True).start()
        yield running
        running.shutdown()


class WhatIf:
    def __init__(self, driver):
        self.driver = driver

    def find(self, selector):
        return self.driver.find_element("css selector", selector)

    def after(self, action):
        old = self.find("#answer")
        action()
        WebDriverWait(self.driver, 60, 0.02).until(staleness_of(old))

    def click(self, selector):
        target = self.find(selector)
        self.driver.execute_script("arguments[0].scrollIntoView({block: 'center'})", target)
        self.after(target.click)

    def set(self, **states):
        for node, state in states.items():
            self.click(f"#node-{node} label:has([value='{state}'])")

    @property
    def suspected(self):
        return float(self.find("#what-if-suspected_ad").text.removesuffix("%"))


def test_scenario_a_in_a_browser(server):
    with chromium() as driver:
        set_width(driver, 1300)
        driver.get(server.link)
        page = WhatIf(driver)
        assert "the study's own prior" in page.find("#prior-in-use").text
        assert page.suspected == pytest.approx(40, abs=5)
        page.click("#prior-population")
        assert "uses the general population's prior" in page.find("#prior-in-use").text
        assert page.suspected == 3.336

        page.after(lambda: page.find("[name=NACCAGE]").send_keys("78"))
        WebDriverWait(driver, 60, 0.02).until(lambda _: "75-84\n100%" in driver.execute_script(AGE))
        by_age = page.suspected
        page.set(memory="yes", attention="yes", executive="yes", behaviour="yes")
        page.set(language="no", visuospatial="no", orientation="no", other_domain="no")
        with_symptoms = page.suspected
        assert by_age + 20 < with_symptoms == pytest.approx(67, abs=15)
        assert "Memory impaired" in page.find(".panel .notice").text  # The clinic recorded none.
        page.set(reversible="no", other_dementia="yes")
        explained_away = page.suspected
        assert explained_away < with_symptoms - 20

        assert "PET" in page.find("#next-tests tbody th").text
        page.set(amyloid_pet="yes")
        assert page.suspected > explained_away + 10
        assert "Amyloid PET" not in page.find("#next-tests").text
        page.set(amyloid_pet="?")
        assert page.suspected == explained_away

        page.set(over_65="no")
        assert "nobody has Age: 75-84, with 65 and above: no." in page.find("#what-if").text
        assert not re.search(r"\bnan\b", page.find(".panel").text, re.IGNORECASE)
        page.click("#findings-clear")
        assert page.suspected == 3.336
        page.click("#findings-reset")
        assert page.suspected == by_age
        assert not [one for one in driver.get_log("browser") if one["level"] == "SEVERE"]


def test_the_report_says_what_was_learnt_and_which_prior_was_used(study, tmp_path):
    probe_model(MAIN.folder, "bayesnet", study.model_settings("bayesnet"), 0, "cpu", 11, 1, 2)
    html = section(Results("main", study, study), Gallery(tmp_path, "main", False), "bayesnet")
    text = re.sub(r"<[^>]+>", " ", html)
    text = " ".join(text.split()).replace("&#39;", "'")
    assert "scored with the study's own prior . The evidence was: Age; MMSE." in text
    assert "Age 1 learnt 120" in text
    assert "Family history 1 the paper's 0" in text
    assert "do not describe the study: Reversible condition; Memory impaired;" in text
    assert "Cognitive stage (added)" in text
    assert "35-54, with a mutation Suspected AD: yes 99.99% 99.99%" in text
    assert "<input" not in html


def test_nothing_is_rounded_to_a_certainty():
    chances = (0, 1e-9, 6e-6, 0.03336, 0.5, 0.996, 1 - 1e-15)
    assert [percent(p, 2) for p in chances] == [
        *("0%", "<0.0001%", "0.0006%", "3.3%", "50%", ">99%", "100%")
    ]
    assert percent(0.999999) == ">99.99%"
