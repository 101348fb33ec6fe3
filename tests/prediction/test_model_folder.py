import json
import re
import shutil

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats
from sklearn.metrics import roc_auc_score

from demdx.errors import InputError
from demdx.evaluation.conformal import conformal_limit
from demdx.models.folder import ModelFolder, seal
from demdx.models.manifest import LEVELS
from demdx.prediction.describing import spread
from demdx.prediction.record import conformal_limits
from demdx.tables.dictionary import Variable
from demdx.tables.task import DIAGNOSIS


@pytest.mark.parametrize("model", ["transformer", "catboost"])
def test_a_folder_holds_nobody_and_no_pickle(lab, model):
    for path in (lab.folder / model).iterdir():
        assert path.suffix in ("", ".json", ".html", ".safetensors", ".cbm")
        assert b"secret" not in path.read_bytes()
    manifest = (lab.folder / model / "manifest.json").read_text()
    assert set(map(str, lab.here["abeta42"])).isdisjoint(re.findall(r"[\d.]+", manifest))
    assert "<b>gp" not in (lab.folder / model / "card.html").read_text()


def test_the_manifest_describes_the_training_people(lab):
    inputs = {one.name: one for one in ModelFolder.open(lab.model).manifest.inputs}
    trained = lab.people[lab.people["split"].isin(["train", "validation"])]
    expected = trained.loc[trained["label_AD"] == 1, "abeta42"].quantile(LEVELS)
    assert inputs["abeta42"].by_label["AD"].quantiles == pytest.approx(list(expected), abs=15)
    assert inputs["SEX"].overall.shares[2] == pytest.approx((trained["SEX"] == 2).mean(), abs=0.03)
    assert inputs["BILLS"].known == pytest.approx(trained["BILLS"].notna().mean(), abs=0.03)
    assert (inputs["NACCMMSE"].limits, inputs["BILLS"].codes) == ((0, 30), [0, 1, 2, 3])
    assert sorted(inputs["referrer"].texts.values()) == ["<b>gp", "self"]
    assert inputs["NACCMMSE"].strength > 0.4 > 0.03 > inputs["NACCAGE"].strength


def test_accuracy_by_confidence_is_that_of_the_held_out_people(lab):
    tested, external = ModelFolder.open(lab.model).manifest.populations
    scored = (
        lab.predicted["transformer"].query("set == 'test'").merge(lab.people, on="participant_id")
    )
    chances, truth = (
        scored[[k + s for s in DIAGNOSIS.stages]].to_numpy() for k in ("p_", "label_")
    )
    bands = [band for band in tested.bands if band.question == "stage"]
    assert (tested.people, external.name, external.people) == (len(scored), "far", 40)
    assert bands
    for band in bands:
        inside = (band.low <= chances.max(axis=1)) & (chances.max(axis=1) < band.high)
        right = (chances.argmax(axis=1) == truth.argmax(axis=1))[inside]
        assert (band.people, band.right) == (len(right), round(right.mean(), 2))
    ill = scored[(chances.argmax(axis=1) == 2) & (scored["label_DE"] == 1)]
    given = ill[["p_AD", "p_FTD"]].max(axis=1) / ill["p_DE"]
    of_causes = [band for band in tested.bands if band.question == "cause"]
    assert of_causes
    assert all(band.people == given.between(band.low, band.high).sum() for band in of_causes)
    area = roc_auc_score(scored["label_DE"], scored["p_DE"])
    assert tested.auroc["DE"][0] == pytest.approx(area, abs=0.001)


@given(st.integers(0, 60), st.integers(0, 100))
def test_no_summary_is_an_outlier_s_own_value_or_of_few_people(count, seed):
    values = np.append(np.random.default_rng(seed).normal(size=count), 1000)
    found = spread(values, Variable("x", "a"), 11)
    assert (found is None) == (len(values) < 11)
    if found:
        assert found.people % 11 == 0
        assert max(filter(None, [*found.quantiles, *found.range])) < 210
        codes = spread(np.where(values == 1000, 9.0, 1.0), Variable("x", "a", "category"), 11)
        assert 9 not in codes.shares


def test_each_diagnosis_is_kept_for_nine_in_ten_fresh_people():
    random = np.random.default_rng(0)
    shapes = dict(zip(DIAGNOSIS.labels, np.linspace(0.3, 6, 13), strict=True))

    def people(each):
        has = np.repeat(np.eye(13), each, axis=0)
        chances = random.beta(np.where(has, list(shapes.values()), 0.2), 2)
        columns = [start + label for start in ("p_", "label_") for label in shapes]
        return pd.DataFrame(np.hstack([chances, has]), columns=columns)

    limits = [conformal_limits(people(400), DIAGNOSIS, 11) for _ in range(20)]
    for label, shape in shapes.items():
        kept = stats.beta(shape, 2).sf([limit[label] for limit in limits])
        assert 0.89 <= kept.mean() <= 0.92


@pytest.mark.parametrize(("people", "rank"), [(8, None), (9, 1), (18, 1), (24, 1.5), (199, 19)])
def test_the_limit_has_the_rank_that_the_guarantee_needs(people, rank):
    assert conformal_limit(np.arange(people, 0.0, -1), 0.9) == rank


def cut(path):
    path.write_bytes(path.read_bytes()[:-20])


def edit(path, **changes):
    path.write_text(json.dumps(json.loads(path.read_text()) | changes))


def resealed(path, **changes):
    manifest = ModelFolder.open(path).manifest.model_copy(update=changes)
    cut(path / "weights.safetensors")
    seal(path, manifest)


@pytest.mark.parametrize(
    ("harm", "message"),
    [
        (lambda path: cut(path / "weights.safetensors"), "damaged: weights.safetensors is not as"),
        (lambda path: (path / "model.json").unlink(), "damaged: model.json is missing"),
        (lambda path: cut(path / "manifest.json"), "damaged: manifest.json cannot be read"),
        (lambda path: edit(path / "manifest.json", simulated=False), "manifest.json is not as"),
        (lambda path: edit(path / "manifest.json", format_version=2), "from a newer version"),
        (lambda path: (path / "SHA256SUMS").write_text(""), "does not list manifest.json"),
        (lambda path: resealed(path, method="os:system"), "newer version.*'os:system'"),
        (resealed, "cannot be loaded.*It is damaged, or needs"),
        (lambda path: (path / "calibration.json").touch(), "not saved with calibration.json"),
        (shutil.rmtree, "is not a model folder"),
    ],
)
def test_a_damaged_or_newer_folder_is_refused_by_name(lab, tmp_path, harm, message):
    harm(copy := shutil.copytree(lab.model, tmp_path / "copy"))
    with pytest.raises(InputError, match=message):
        _ = ModelFolder.open(copy).model
