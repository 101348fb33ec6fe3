"""From the scans' statuses to `qc.parquet` and the review page, and back with the decisions."""

from pathlib import Path

import pandas as pd
import pytest
from browser import chromium
from PIL import Image
from selenium.webdriver import ActionChains, Keys
from selenium.webdriver.support.wait import WebDriverWait

from demdx import layout
from demdx.errors import InputError
from demdx.morphometry.gather import gather_measurements
from demdx.mri.files import ScanFiles, scan_id
from demdx.mri.manifest import LeftOut, Scan, read_scans, write_left_out, write_scans
from demdx.mri.qc import gather_qc
from demdx.mri.status import write_status
from demdx.reports.review import write_review
from demdx.storage import write_table

pytestmark = pytest.mark.usefixtures("study_folder")

HOSTILE = "=1</script><img src=x onerror=alert(1)>"


def prepared(person, dice=0.96, source="a", **more):
    named = {"cohort": "x", "participant_id": person, "sequence": "T1w", "source": source}
    scan = Scan(id=scan_id(**named), path=source, **named)
    outcome = {"measures": {"dice": dice}, "voxels": person[:8], "picture": "p"} | more
    reason = "The outline is wrong." if dice < 0.9 else None
    write_status(ScanFiles(scan.id).status, "rejected" if reason else "ok", reason, **outcome)
    Image.new("L", (582, 218), 90).save(ScanFiles(scan.id).picture)
    return scan


def gather(*scans):
    write_scans(list(scans), layout.FOUND_SCANS)
    nobody = {"participant_id": None, "sequence": None, "status": "rejected"}
    write_left_out(
        [LeftOut(cohort="x", source="z", reason="Why.", **nobody)], layout.LEFT_OUT_SCANS
    )
    gather_qc()
    return pd.read_parquet(layout.QC)


def test_one_image_under_two_people_is_rejected_for_both():
    twins = [prepared("1", voxels="v"), prepared("2", voxels="v")]
    qc = gather(*twins, prepared("3"), prepared("3", source="copy"))
    assert qc["status"].tolist() == ["rejected", "rejected", "ok", "ok", "rejected"]
    assert qc["same_as"][:2].tolist() == [twins[1].id, twins[0].id]
    assert "filed under 2 in x" in qc["reason"][0]


def test_a_decision_lapses_with_the_image_that_it_was_about():
    qc = gather(prepared("1", 0.8), prepared("2"), prepared("3"))[:3]
    decisions = qc[["scan", "seen"]].assign(decision=["accept", "reject", "reject"])
    decisions.to_csv(layout.DECISIONS, sep="\t", index=False)
    changed = prepared("1", 0.8, picture="q"), prepared("2", picture="q"), prepared("3", voxels="w")
    assert gather(*changed)["status"][:3].tolist() == ["rejected", "rejected", "ok"]
    decisions.assign(decision="maybe").to_csv(layout.DECISIONS, sep="\t", index=False)
    with pytest.raises(InputError, match=r"line 2.*neither accept nor reject"):
        gather_qc()


def test_scans_and_people_that_lack_each_other_are_listed():
    gather(prepared("1"), prepared("=2"))
    write_table(pd.DataFrame({"participant_id": ["1", "3", "3"]}), layout.visits("x"))
    write_review(["x"], simulated=False)
    assert layout.UNMATCHED.read_text().splitlines()[1:] == [
        "x\t\tz\ta scan without a person",
        "x\t'=2\ta\ta scan whose person is not in the tables",
        "x\t3\t\ta person without a scan",
    ]


def test_a_measurement_is_shown_only_with_the_image_that_it_was_made_from():
    scans = [prepared(person, checksum="old") for person in "12"]
    gather(*scans)
    first, second = (ScanFiles(scan.id) for scan in scans)
    write_status(first.measured, "ok", values={"intracranial_ml": 1412.3})
    write_status(second.measured, "rejected", "The warp folds.")
    first.overlay.touch()
    gather_measurements()
    write_review([], simulated=False)
    page = layout.REVIEW.read_text()
    assert page.index("The warp folds.") < page.index(first.overlay.name)
    assert "intracranial_ml 1412" in page
    gather(prepared("1", checksum="new"), scans[1])
    write_review([], simulated=False)
    assert first.overlay.name not in layout.REVIEW.read_text()


def test_a_reviewer_decides_by_keyboard_among_10000_scans_and_the_next_run_obeys():
    scans = [prepared("fine"), prepared(HOSTILE, 0.92), prepared("wrong", 0.8)]
    qc = gather(*scans)
    write_table(pd.concat([qc, qc.iloc[[0] * 9996]], ignore_index=True), layout.QC)
    write_review([], simulated=False)
    with chromium() as driver:

        def press(*keys):
            ActionChains(driver).send_keys(*keys).perform()
            return driver.find_element("id", "title").text

        saving = {"behavior": "allow", "downloadPath": str(Path.cwd())}
        driver.execute_cdp_cmd("Browser.setDownloadBehavior", saving)
        driver.get(layout.REVIEW.resolve().as_uri())
        assert press() == "x wrong T1w: rejected"
        assert driver.find_element("id", "picture").get_property("naturalWidth") == 582
        assert press("a") == f"x {HOSTILE} T1w: ok"
        assert press("r", "r", "k", "u") == "x fine T1w: ok"
        assert press(Keys.END) == "x (no person): rejected"
        assert len(driver.find_elements("css selector", "*")) < 150
        driver.refresh()
        assert press("/", "script", Keys.ENTER) == f"x {HOSTILE} T1w: reject"
        press("s")
        WebDriverWait(driver, 20).until(lambda _: layout.DECISIONS.exists())
        assert not driver.get_log("browser")
    assert gather(*scans)["status"][:3].tolist() == ["ok", "rejected", "ok"]
    assert read_scans(layout.GOOD_SCANS) == [scans[0], scans[2]]
