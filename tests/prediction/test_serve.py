import http.client
import re
import threading
from urllib.parse import urlencode

import pandas as pd
import pytest
from browser import chromium
from selenium.webdriver.common.by import By
from selenium.webdriver.support.ui import Select, WebDriverWait

import demdx
from demdx.prediction.batch import Batch
from demdx.prediction.predict import open_models
from demdx.web.form import LivePage
from demdx.web.server import Server

MARKUP = 'x"><img src=x onerror=alert(1)>'


@pytest.fixture(scope="module")
def server(lab, tmp_path_factory):
    out = tmp_path_factory.mktemp("out")
    lab.far.assign(patient=[MARKUP, *lab.far["patient"][1:]]).to_csv(out / "a.csv", index=False)
    demdx.predict(lab.model, out / "a.csv", format=lab.mapping, out=out, pages=0)
    with Server(LivePage(open_models([lab.model]), Batch.read(out))) as started:
        threading.Thread(target=started.serve_forever, args=(0.01,)).start()
        yield started
        started.shutdown()


def ask(server, path=None, body=None, **headers):
    connection = http.client.HTTPConnection(*server.server_address)
    connection.request("POST" if body else "GET", path or f"/?token={server.token}", body, headers)
    reply = connection.getresponse()
    return reply.status, reply.read().decode()


def test_only_the_link_s_holder_on_this_machine_is_answered(server):
    own = f"127.0.0.1:{server.server_address[1]}"
    assert server.server_address[0] == "127.0.0.1"
    assert ask(server, Origin=f"http://{own}")[0] == ask(server, Host="localhost:9000")[0] == 200
    for path in ("/", "/?token=wrong", "/?token=%C3%A9", "/live.js", "/update"):
        assert ask(server, path)[0] == 403
    for host in ("evil.example", "localhost.evil.example", "127.0.0.1.evil.example:80"):
        assert ask(server, Host=host)[0] == 403
    for origin in ("http://evil.example", "http://127.0.0.1:1", "null"):
        assert ask(server, body="SEX=1", Origin=origin)[0] == 403
    assert ask(server, **{"Content-Length": "2000000"})[0] == 413
    assert ask(server, f"/../../manifest.json?token={server.token}")[0] == 404
    assert ask(server, f"/?token={server.token}&person=nobody")[0] == 400


def test_a_posted_form_gives_the_study_s_probabilities(lab, server):
    person = lab.people.query("cohort == 'far'").iloc[5]
    fields = person[list(server.page.inputs)].dropna()
    page = ask(server, body=urlencode(fields.to_dict()))[1]
    expected = (
        lab.predicted["transformer"].set_index("participant_id").loc[person["participant_id"]]
    )
    shown = re.findall(r'data-label="(\w+)" data-p="(.*?)"', page)
    assert len(shown) >= 3
    for label, chance in shown:
        assert float(chance) == pytest.approx(expected[f"p_{label}"], abs=1e-5)


@pytest.mark.filterwarnings("error::RuntimeWarning")
@pytest.mark.parametrize("text", ["1e300", "-1e999", "nan", "1,5", MARKUP, "\0", "9" * 400])
def test_whatever_is_typed_gets_a_page_and_stays_text(server, text):
    fields = {"NACCMMSE": 20, "BILLS": 2} | dict.fromkeys(["SEX", "abeta42", "referrer"], text)
    status, page = ask(server, body=urlencode(fields))
    assert (status, "<img" in page, "nan%" in page) == (200, False, False)


def test_in_a_browser_the_answer_follows_the_form(lab, server):
    def wait_for(chance):
        script = "return document.querySelector('[data-label=DE]')?.dataset.p ?? -1"
        wait.until(lambda _: abs(float(driver.execute_script(script)) - chance) < 1e-5)

    def dementia(**person):
        return demdx.predict(lab.model, pd.DataFrame([person])).at[0, "p_DE"]

    def type_in(name, text):
        driver.find_element(By.NAME, name).clear()
        driver.find_element(By.NAME, name).send_keys(text)

    with chromium() as driver:
        wait = WebDriverWait(driver, 30, 0.1)
        driver.get(server.link.partition("?")[0])
        assert "needs the token" in driver.page_source
        assert not driver.find_elements(By.NAME, "NACCMMSE")
        driver.get(server.link)
        driver.get_log("browser")
        assert "No diagnosis" in driver.find_element(By.ID, "answer").text
        type_in("NACCAGE", "71")
        type_in("NACCMMSE", "29")
        Select(driver.find_element(By.NAME, "SEX")).select_by_visible_text("2: female")
        wait_for(well := dementia(NACCAGE=71, NACCMMSE=29, SEX=2))
        type_in("NACCMMSE", "17")
        wait_for(ill := dementia(NACCAGE=71, NACCMMSE=17, SEX=2))
        assert ill > well + 0.5
        type_in("NACCMMSE", "45")
        beside = driver.find_element(By.CSS_SELECTOR, "[name=NACCMMSE] + .error")
        wait.until(
            lambda _: beside.text == "'45' is impossible, and was left out. Allowed: 0 to 30."
        )

        type_in("person", MARKUP + "\n")
        wait_for(lab.predicted["transformer"].query("set == 'far'")["p_DE"].iloc[0])
        assert driver.find_element(By.TAG_NAME, "h1").text == MARKUP
        assert not driver.find_elements(By.TAG_NAME, "img")
        type_in("NACCAGE", "99")
        person = lab.people.query("cohort == 'far'").iloc[0]
        wait_for(dementia(**person.to_dict() | {"NACCAGE": 99}))
        assert (
            "Changed from this person's record: Age." in driver.find_element(By.ID, "answer").text
        )
        assert driver.get_log("browser") == []
