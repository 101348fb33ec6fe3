"""The Bayesian network as a method of a study."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import roc_auc_score
from studies import (
    CLINIC_MAPPING,
    MAIN,
    choose,
    clinic_table,
    options,
    toy_people,
    train,
    write_clinic,
)

from demdx.errors import InputError
from demdx.explain.bayesnet import scenario_table
from demdx.models.bayesnet.model import Bayesnet
from demdx.models.bayesnet.settings import BayesnetSettings
from demdx.models.fit import fit_model, gather_predictions
from demdx.models.folds import Folds
from demdx.simulate.cohort import MEMORY_CLINICS, simulate_cohort

NEVER_EVIDENCE = ["CDRSUM", "CDRGLOB", "AMYLPET", "TAUPETAD", "FDGAD", "NACCADMD", "NACCETPR"]
OWN_NETWORK = """\
question: ill
extra: [abeta42]
nodes:
  ill:
    title: Dementia
    role: condition
    states: {no: label_NC, yes: label_DE}
    labels: {NC: no, DE: yes}
    table: [{p: [0.5, 0.5]}]
  amyloid:
    title: Amyloid low
    role: test
    states: {no: null, yes: abeta42 < 850}
    parents: {ill: ours}
    table: [{p: [0.5, 0.5]}]
"""


@pytest.fixture(scope="module")
def people(tmp_path_factory):
    """Simulated training and test people, with everything among the inputs."""
    design = replace(MEMORY_CLINICS, recorded="NACC(AGE|MMSE|MOCA)|INDEPEND|.*SEV|[A-Z]{2,3}")
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(tmp_path_factory.mktemp("study"))
        simulate_cohort(design, 1500, seed=0)[0].assign(NACCADMD=0).to_csv("n.csv", index=False)
        inputs = {"add": ["judged_symptoms", "findings", "cdr", "NACCADMD"]}
        choose({"cohorts": {"a": {"format": "nacc", "tables": "n.csv"}}, "inputs": inputs})
        folds = Folds.read(MAIN, None, BayesnetSettings().learns_from())
    return folds.train_and_validation("fold-0")[0], folds.held_out("fold-0")


def fit(people, **settings):
    return Bayesnet.fit(people, people, options(0, "bayesnet", **settings))


@pytest.fixture(scope="module")
def model(people):
    return fit(people[0])


def test_predictions_are_coherent_and_right(model, people):
    chances, labels = model.predict(people[1]), people[1].labels
    np.testing.assert_allclose(chances[["NC", "MCI", "DE"]].sum(axis=1), 1)
    assert (chances["AD"] <= chances["DE"]).all()
    assert (chances["AD"] < chances["score_suspected_ad"]).all()
    assert "LBD" not in chances
    for label in ("NC", "DE", "AD"):
        assert roc_auc_score(labels[label], chances[label]) > 0.88


def test_the_record_is_learnt_from_and_is_not_evidence(model, people):
    for node in ("severity", "amyloid_pet", "ad_drug", "suspected_ad"):
        assert "learnt" in [rule.by for rule in model.network.nodes[node].table]
    test, before = people[1], model.predict(people[1])
    spoilt = replace(
        test, table=test.table.assign(**dict.fromkeys(NEVER_EVIDENCE, 1.0)), labels=1 - test.labels
    )
    pd.testing.assert_frame_equal(model.predict(spoilt), before)
    for name in ("COGMEM", "AMYLCSF"):
        changed = model.predict(replace(test, table=test.table.assign(**{name: 1.0})))
        assert changed["AD"].mean() > before["AD"].mean()


def test_the_prior_is_the_studys_unless_the_population_is_chosen(model, people):
    study = people[0]
    nobody = study.take(np.arange(1)).showing(np.zeros(len(study.inputs), bool))
    own = model.predict(nobody).iloc[0]
    assert own[["NC", "DE", "AD"]].tolist() == pytest.approx(
        study.labels[["NC", "DE", "AD"]].mean().tolist(), abs=0.015
    )
    general = fit(study, prior="population").predict(nobody).iloc[0]
    assert general["score_suspected_ad"] == pytest.approx(0.03336, abs=5e-6)
    assert general["AD"] == pytest.approx(0.01441 + 0.00012, abs=5e-6)


def test_the_scenarios_move_as_in_the_paper_after_learning(model):
    rows = scenario_table(model)
    story = rows[rows["scenario"].str.match("A|B|The same")]
    ad, other, mci = (some["value"].tolist() for _, some in story.groupby("node", sort=False))
    assert 0.3 < ad[0] > ad[1] + 0.1  # Another dementia explains the symptoms away.
    assert ad[2] + 0.1 < ad[3] > 0.85  # CSF supports AD,
    assert other[0] > other[1]  # which explains the other dementia away.
    assert mci[0] + 0.1 < mci[1]  # Independence points to MCI.
    assert rows.query("node == 'mutation'")["value"].item() > 0.01


def test_a_saved_model_predicts_the_same_and_can_be_a_new_start(model, people, tmp_path):
    model.save(tmp_path)
    pd.testing.assert_frame_equal(
        Bayesnet.load(tmp_path).predict(people[1]), model.predict(people[1]), check_exact=True
    )
    again = fit(people[0], network=tmp_path / "network.yaml").predict(people[1])
    assert (again - model.predict(people[1])).abs().mean().max() < 0.02


@pytest.mark.usefixtures("study_folder")
def test_a_users_network_reads_their_own_variable(tmp_path):
    (tmp_path / "own.yaml").write_text(OWN_NETWORK)
    table, settings = clinic_table(100), {"network": "own.yaml", "smoothing": 1e-9}
    config = {"cohorts": {"x": write_clinic(table)}, "models": ["bayesnet"], "bayesnet": settings}
    study = choose(config | {"evaluation": {"folds": 1}})
    assert [path.name for path in study.section("bayesnet").files()] == ["own.yaml"]
    train(study)
    everyone = pd.read_parquet(MAIN.participants).assign(low=lambda t: t["abeta42"] < 850)
    shares = everyone.query("split == 'train'").groupby("low")["label_DE"].mean()
    scored = pd.read_parquet(MAIN.predictions("bayesnet")).merge(everyone, on="participant_id")
    np.testing.assert_allclose(scored["p_DE"], scored["low"].map(shares), atol=1e-5)


@pytest.mark.usefixtures("study_folder")
@pytest.mark.parametrize(
    ("inputs", "read"),
    [({}, True), ({"drop": ["judged_symptoms"]}, False), ({"only": ["NACCAGE"]}, False)],
)
def test_the_network_alone_reads_the_clinicians_symptoms_by_default(inputs, read):
    table = clinic_table(100).assign(forgets=lambda t: (t["dx"] == "AD") * 1)
    mapping = CLINIC_MAPPING.replace("NACCMMSE: mmse", "COGMEM: forgets")
    config = {"cohorts": {"x": write_clinic(table, mapping=mapping)}, "evaluation": {"folds": 1}}
    choose(config | {"inputs": inputs})
    fit_model(MAIN.folder, "bayesnet", "fold-0", {}, 0, "cpu")
    gather_predictions(MAIN.folder, "bayesnet")
    scored = pd.read_parquet(MAIN.predictions("bayesnet"))
    scored = scored.merge(pd.read_parquet(MAIN.participants), on="participant_id")
    assert (roc_auc_score(scored["label_AD"], scored["p_AD"]) == 1) == read
    assert "COGMEM" not in Folds.read(MAIN, None).people.table


@pytest.mark.usefixtures("study_folder")
def test_a_small_study_has_its_own_prior():
    table = clinic_table(70).query("dx != 'control'").assign(age=np.resize([60, 70, 80, 90], 42))
    choose({"cohorts": {"x": write_clinic(table)}, "evaluation": {"folds": 1}})
    study, _ = Folds.read(MAIN, None).train_and_validation("fold-0")
    nobody = study.showing(np.zeros(len(study.inputs), bool))
    assert fit(study).predict(nobody)["AD"][0] == pytest.approx(study.labels["AD"].mean(), abs=0.05)


def test_inputs_that_the_network_cannot_read_are_refused(tmp_path):
    with pytest.raises(InputError, match=r"reads none of the inputs.*NACCMMSE"):
        fit(toy_people(30, 0))
    (tmp_path / "own.yaml").write_text(OWN_NETWORK)
    with pytest.raises(InputError, match="'abeta42', which no training person has"):
        fit(toy_people(30, 0), network=tmp_path / "own.yaml")


@pytest.mark.usefixtures("study_folder")
def test_oasis_is_scored_from_its_age_and_mmse(shared):
    cohort = {"format": "oasis1", "tables": shared / "data/oasis/oasis_cross-sectional.csv"}
    old = {"include": {"NACCAGE": {"min": 60}}}
    train(choose({"cohorts": {"oasis": cohort}, "people": old, "models": ["bayesnet"]}))
    scored = pd.read_parquet(MAIN.predictions("bayesnet"))
    scored = scored.merge(pd.read_parquet(MAIN.participants), on="participant_id")
    assert scored["p_MCI"].isna().all()
    np.testing.assert_allclose(scored["p_NC"] + scored["p_DE"], 1)
    assert scored["p_DE"].mean() == pytest.approx(scored["label_DE"].mean(), abs=0.04)
    by_mmse = roc_auc_score(scored["label_DE"], -scored["NACCMMSE"])
    assert roc_auc_score(scored["label_DE"], scored["p_DE"]) > by_mmse - 0.05
