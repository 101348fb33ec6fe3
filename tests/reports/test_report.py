import json
import re
import shutil
from pathlib import Path
from urllib.parse import unquote, urlparse
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest
from browser import chromium, set_width
from hypothesis import given
from hypothesis import strategies as st
from studies import CLINIC_MAPPING, MAIN, choose, clinic_table, examine, train, write_clinic

from demdx import layout
from demdx.reports.charts import Chart, Series, draw
from demdx.reports.privacy import is_hidden, show_counts
from demdx.reports.report import write_report

MARKUP = "<img src=x onerror=alert(1)>"
MAPPING = CLINIC_MAPPING.replace("csf: [abeta42]", f'"<b>csf": ["{MARKUP}"]') + "site: centre\n"


def clinic(people, seed=0, name="clinic"):
    table = clinic_table(people, seed).rename(columns={"abeta42": MARKUP})
    table["seen_on"] = "2020-01-13"
    table["patient"] = f"secret{seed}" + table["patient"]
    table["centre"] = np.where(
        table.index < 4, "tinyplace", np.where(table.index % 2, "<i>north", "south")
    )
    return write_clinic(table, mapping=MAPPING, name=name)


def report(cohorts, more=(), **evaluation):
    settings = {"models": ["logistic"], "evaluation": {"shapley_people": 150} | evaluation}
    train(study := choose({"cohorts": cohorts} | settings | dict(more)))
    examine(study)
    write_report(study, scans_used=False)
    return (layout.REPORT / "index.html").read_text()


@pytest.fixture(scope="module")
def study(tmp_path_factory):
    """A finished study's folder, with an external cohort that is too small to be described."""
    folder = tmp_path_factory.mktemp("study")
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(folder)
        rated = [
            (f"secret {r}", f"secret0{n:04d}", (n * r * 37) % 101)
            for r in (1, 2, 3)
            for n in range(50)
        ]
        pd.DataFrame(rated, columns=["reader", "participant_id", "DE"]).to_csv("r.csv", index=False)
        report(
            {"x": clinic(200), "far": clinic(7, 1, "far") | {"role": "external"}}, readers="r.csv"
        )
    return folder


def test_the_report_has_the_figures_and_names_nobody(study):
    page = (study / layout.REPORT / "index.html").read_text()
    metrics = pd.read_parquet(study / MAIN.metrics).query("metric.str.startswith('au')")
    assert all(f"{value:.3f}" in page for value in metrics.query("set == 'cv'")["value"])
    for words in ("Overlap between cohorts was not ruled out", "1 smaller group", "Panel: readers"):
        assert words in page
    for path in (study / layout.REPORT).rglob("*.*"):
        assert not re.search(
            "secret|tinyplace|imulated|<script|<img|<i>north|<b>csf", path.read_text()
        )
    assert "&lt;img src=x" in page
    assert "&lt;i&gt;north" in page


def test_a_small_cohort_is_given_no_number(study):
    page = (study / layout.REPORT / "index.html").read_text()
    table_one = page.split("Table 1: far")[1].split("</table>")[0]
    accuracy = page.split("<h3>External cohort far</h3>")[1].split("<h2")[0]
    for part in (table_one, accuracy):
        cells = " ".join(re.findall(r"<td.*?</td>", part, re.DOTALL))
        assert set(re.findall(r"\d+", re.sub("<[^>]*>", "", cells))) == {"11"}
    assert "not computed" in accuracy
    assert not re.search(r"\b207\b", re.sub(r"(?s)<svg.*?</svg>|\d\.\d+", "", page))
    assert "<svg" not in accuracy


def test_the_subgroup_that_hides_a_small_one_gives_no_counts(study):
    page = (study / layout.REPORT / "index.html").read_text()
    row = page.split("<th>x &lt;i&gt;north")[1].split("</tr>")[0]
    assert "≥11" in row
    assert " / " not in row
    assert re.search(r"x south \(\d", page)
    assert not re.search(r"north \(\d", page)


def test_chromium_finds_no_request_broken_link_or_error(study, tmp_path):
    folder = shutil.copytree(study / layout.REPORT, tmp_path / "a copy")
    with chromium() as driver:
        for page in folder.glob("*.html"):
            set_width(driver, 360)
            driver.get_log("performance")
            driver.get(page.as_uri())
            driver.execute_script(
                "document.querySelectorAll('details').forEach(d => d.open = true)"
            )
            assert driver.execute_script("return document.documentElement.scrollWidth") <= 360
            events = [
                json.loads(entry["message"])["message"] for entry in driver.get_log("performance")
            ]
            asked = {
                e["params"]["request"]["url"]
                for e in events
                if e["method"] == "Network.requestWillBeSent"
            }
            assert {url for url in asked if not url.startswith("data:")} == {page.as_uri()}
            assert driver.get_log("browser") == []
            for link in map(
                urlparse, driver.execute_script("return [...document.links].map(a => a.href)")
            ):
                target = Path(unquote(link.path))
                assert link.scheme == "file"
                assert folder in target.parents
                assert not link.fragment or f'id="{link.fragment}"' in target.read_text()
                assert target.is_file()
    figures = list((folder / "figures").iterdir())
    assert len(figures) == (folder / "index.html").read_text().count("<svg") > 20
    assert all(ElementTree.parse(path).getroot().tag.endswith("}svg") for path in figures)


@pytest.mark.usefixtures("study_folder")
def test_the_report_does_not_grow_with_the_people():
    small, large = (len(report({"x": clinic(people)}, folds=1)) for people in (3000, 12_000))
    assert large < 1.05 * small


@pytest.mark.usefixtures("study_folder")
@pytest.mark.parametrize("minimum", [1, 11])
def test_a_study_with_one_class_is_reported_without_a_number(minimum):
    table = clinic_table(40).assign(dx="control")
    page = report({"x": write_clinic(table)}, minimum_group=minimum)
    assert "no positives" in page
    assert not re.search(
        r"\d\.\d{3}|\bnan\b|None", page.split("</style>")[1].split('id="methods"')[0]
    )


@pytest.mark.usefixtures("study_folder")
def test_a_list_of_people_and_the_few_that_it_leaves_out_stay_private():
    include = {"participant_id": [f"secret0{n:04d}" for n in range(57)]}
    report({"x": clinic(60)}, {"people": {"include": include}}, folds=3)
    pages = [path.read_text() for path in layout.REPORT.glob("*.html")]
    assert all("participant_id is not listed" in page and "secret" not in page for page in pages)
    assert "In the files</td><td>≥11" in (layout.REPORT / "harmonization.html").read_text()


@pytest.mark.usefixtures("study_folder")
def test_text_inputs_perfect_scores_and_an_external_cohort_of_one_class():
    text = "work: {job: {column: job, kind: category}}"
    mapping = CLINIC_MAPPING.replace("[abeta42]", "[abeta42]\n  " + text)
    table = clinic_table(90).assign(job=lambda t: t["dx"] + " job")
    others = clinic_table(60, seed=1).query("dx == 'AD'").assign(job="AD job")
    external = write_clinic(others, mapping=mapping, name="far")
    cohorts = {"x": write_clinic(table, mapping=mapping), "all": external | {"role": "external"}}
    page = report(cohorts, folds=3)
    shapley = pd.read_parquet(MAIN.folder / "probes/logistic/shapley.parquet")
    valued = shapley.groupby("input")["value"].count()
    assert valued["job"] == 0 < valued["NACCAGE"]
    for words in ("Pink inputs", "Too good", "No training person has abeta42@all", "no shared"):
        assert words in page
    assert "External cohort Female" not in page


@given(st.lists(st.integers(0, 30), min_size=2, max_size=5))
def test_a_small_count_is_never_shown_or_left_to_subtraction(counts):
    shown = show_counts(counts, 11)
    hidden = [count for count, text in zip(counts, shown, strict=True) if is_hidden(text)]
    assert all(
        text == str(count) and not 0 < count < 11
        for count, text in zip(counts, shown, strict=True)
        if not is_hidden(text)
    )
    assert len(hidden) != 1 or sum(counts) < 11
    assert not 0 < sum(hidden) < 11 or sum(counts) < 11
    assert bool(hidden) == any(0 < count < 11 for count in counts)


def test_a_point_is_drawn_where_the_axes_say_and_simulated_data_is_named():
    chart = Chart("t", "s", "x", "y", [Series("", [0.2, 0.8], [40, 10])], (0, 1), (0, 50))
    drawing = ElementTree.fromstring(draw(chart, simulated=True))
    texts = {text.text: text.attrib for text in drawing.findall(".//{*}text")}
    points = np.array(
        [p.split(",") for p in drawing.find("{*}polyline").get("points").split()], float
    )
    expected = [[texts[x]["x"], texts[y]["y"]] for x, y in (("0.2", "40"), ("0.8", "10"))]
    np.testing.assert_allclose(points, np.array(expected, float) - [0, 4])
    assert "Simulated data. s" in texts
