"""Inference, learning and the network's file, against pgmpy, known truths and the paper."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from networks import draw_findings, evidence_of, in_pgmpy

from demdx.errors import InputError
from demdx.models.bayesnet import inference
from demdx.models.bayesnet.export import as_bif
from demdx.models.bayesnet.findings import read_findings
from demdx.models.bayesnet.inference import Factor, Findings, Inference
from demdx.models.bayesnet.learning import learn_network, maximize, smoothed
from demdx.models.bayesnet.network import BUILT_IN, Network, read_network
from demdx.models.bayesnet.whatif import next_tests, posteriors
from demdx.settings import load_study

NETWORK = read_network()
POPULATION = NETWORK.tables("population")


def chances(**chosen):
    return posteriors(NETWORK, POPULATION, {name: [state] for name, state in chosen.items()})


def random_tables(parents, sizes, seed):
    random, tables = np.random.default_rng(seed), {}
    for name, own in parents.items():
        rows = random.dirichlet(np.full(sizes[name], 2), [sizes[parent] for parent in own])
        tables[name] = Factor((*own, name), rows)
    return tables


@pytest.mark.parametrize(("prior", "missing"), [("study", 0.4), ("population", 0.85)])
def test_posteriors_match_pgmpy_under_random_evidence(prior, missing):
    findings = draw_findings(NETWORK.tables("study"), 5, missing, seed=0)
    posterior, peer = Inference(NETWORK.tables(prior)).posterior(findings), in_pgmpy(NETWORK, prior)
    for person in range(findings.people):
        evidence = evidence_of(NETWORK, findings, person)
        for name in NETWORK.nodes.keys() - evidence:
            expected = peer.query([name], evidence, show_progress=False).values
            np.testing.assert_allclose(posterior.of((name,))[:, person], expected, atol=1e-9)


@given(st.integers(0, 2**30))
def test_any_network_matches_its_whole_joint_distribution(seed):
    random, names = np.random.default_rng(seed), "abcdef"
    sizes = dict(zip(names, random.integers(2, 4, 6), strict=True))
    parents = {
        name: [str(p) for p in random.permutation(list(names[:n])) if random.random() < 0.4]
        for n, name in enumerate(names)
    }
    tables = random_tables(parents, sizes, seed)
    allowed = {
        n: (random.random((sizes[n], 3)) < 0.6) | np.eye(sizes[n], 3, 0, bool) for n in "ace"
    }
    allowed = {name: states | ~states.any(axis=0) for name, states in allowed.items()}
    axes = ["".join(table.scope) for table in tables.values()] + [f"{n}p" for n in allowed]
    values = [table.values for table in tables.values()] + list(allowed.values())
    joint = np.einsum(f"{','.join(axes)}->fbp", *values)
    found = Inference(tables, ("f", "b")).posterior(Findings(3, allowed))
    np.testing.assert_allclose(found.of(("f", "b")), joint / joint.sum((0, 1)), atol=1e-12)
    np.testing.assert_allclose(found.log_likelihood, np.log(joint.sum((0, 1))), atol=1e-12)


def test_exported_states_are_identifiers():
    states = "{ under_35, s35_54, s55_64, s65_74, s75_84, s85_and_over }"
    assert states in as_bif(NETWORK, "study")


def test_hundreds_of_rare_findings_do_not_underflow():
    rare = np.array([[0.999, 0.001], [0.998, 0.002]])
    tables = {f"s{n}": Factor(("d", f"s{n}"), rare[:: -1 if n % 2 else 1]) for n in range(201)}
    findings = Findings(1, dict.fromkeys(tables, np.array([[False], [True]])))
    tables["d"] = Factor(("d",), np.array([0.5, 0.5]))
    assert Inference(tables).posterior(findings).of(("d",))[1, 0] == pytest.approx(2 / 3)


def test_learning_recovers_a_known_network_with_two_fifths_missing(monkeypatch):
    monkeypatch.setattr(inference, "CELLS_AT_ONCE", 300_000)  # So that there are several batches.
    parents = {"a": [], "b": [], "c": ["a", "b"], "d": ["c"], "e": ["c", "a"], "f": ["d"]}
    truth = random_tables(parents, dict.fromkeys(parents, 2) | {"d": 3}, seed=1)
    flat = {n: Factor(t.scope, t.values * 0 + 1 / t.values.shape[-1]) for n, t in truth.items()}
    findings = draw_findings(truth, 60_000, 0.4, seed=2)
    # Whether `c` is missing depends on `f`, which would mislead counting only complete rows.
    findings.allowed["c"][:, ~findings.allowed["f"][0] & (np.arange(60_000) % 3 > 0)] = True
    for name, counts in maximize(flat, findings, smoothing=2).items():
        error = abs(smoothed(counts, flat[name].values, 2) - truth[name].values).max(axis=-1)
        assert (error < np.minimum(0.04, 4 / np.sqrt(counts.sum(axis=-1)))).all(), name


def test_rows_are_smoothed_and_small_ones_share_a_rule():
    states = {"x": "null", "y": "null", "z": "null"}
    a = {"title": "A", "role": "risk", "states": states, "table": [{"p": [0.5, 0.25, 0.25]}]}
    rules = [{"when": {"a": "z"}, "p": [0.5, 0.5, 0], "by": "paper"}, {"p": [0.75, 0.25, 0]}]
    b = a | {"parents": {"a": "ours"}, "table": rules, "labels": {"DE": "y"}}
    network = Network.checked({"question": "b", "nodes": {"a": a, "b": b}}, "")
    seen = {"a": "xxxxxyyzz", "b": "xyyyyxyy?"}
    allowed = {k: np.array([[c in (s, "?") for c in v] for s in states]) for k, v in seen.items()}
    rows = learn_network(network, Findings(9, allowed), smoothing=4, fewest=3).rules("b", "study")
    assert [row.by for row in rows] == ["learnt", "learnt", "paper"]
    expected = [[(1 + 3) / 9, (4 + 1) / 9, 0], [(2 + 3) / 11, (5 + 1) / 11, 0], [0.5, 0.5, 0]]
    np.testing.assert_allclose([row.p for row in rows], expected, atol=1e-6)


def test_small_rows_are_pooled_over_the_last_parent_first():
    states = {"x": "null", "y": "null"}
    a = {"title": "A", "role": "risk", "states": states, "table": [{"p": [0.5, 0.5]}]}
    c = a | {"parents": {"a": "ours", "b": "ours"}, "labels": {"DE": "y"}}
    network = Network.checked({"question": "c", "nodes": {"a": a, "b": a, "c": c}}, "")
    seen = {"a": "xxxxyyyy", "b": "xxyyxxxy", "c": "xxxyyyyx"}
    allowed = {k: np.array([[one == s for one in v] for s in states]) for k, v in seen.items()}
    rows = learn_network(network, Findings(8, allowed), 1e-9, fewest=3).rules("c", "study")
    np.testing.assert_allclose([row.p[1] for row in rows], [1 / 4, 1 / 4, 1, 3 / 4], atol=1e-6)


def test_the_population_gives_the_papers_figures():
    def percent(node="suspected_ad", **chosen):
        return 100 * chances(**chosen)[node][1:].sum()

    assert round(percent(), 3) == 3.336
    assert round(percent(age="under 35"), 3) == 0.002
    assert percent(age="under 35", mutation="yes") == pytest.approx(15)
    assert percent(age="35-54", mutation="yes") == pytest.approx(99.99)
    assert round(percent("other_dementia"), 3) == 2.379
    assert percent("diagnosed_ad") == pytest.approx(3.336, abs=0.05)
    assert percent("diagnosed_ad", formal_testing="no") == 0
    young = dict.fromkeys(["memory", "executive", "language"], "yes") | {"age": "under 35"}
    young |= {"other_dementia": "no", "reversible": "no"}
    assert round(percent(**young)) == 97
    assert percent("mutation", **young) == pytest.approx(5.139, abs=0.05)


def test_tests_are_ranked_by_the_entropy_that_they_remove():
    def entropy(p):
        return -(p * np.log2(p)).sum()

    known = {"age": "75-84", "memory": "yes", "csf_tau": "no"}
    ranked, now = (
        next_tests(NETWORK, POPULATION, {k: [v] for k, v in known.items()}),
        chances(**known),
    )
    assert len(ranked) == 8
    assert [test.bits for test in ranked] == sorted((test.bits for test in ranked), reverse=True)
    for test in ranked:
        states = NETWORK.nodes[test.name].states
        after = [chances(**known, **{test.name: state})["suspected_ad"] for state in states]
        np.testing.assert_allclose(test.answers, after)
        left = now[test.name] @ [entropy(one) for one in after]
        assert test.bits == pytest.approx(entropy(now["suspected_ad"]) - left)
    settled = next_tests(NETWORK, POPULATION, {"suspected_ad": ["yes"]})
    assert max(test.bits for test in settled) < 1e-12


def test_impossible_evidence_names_only_what_conflicts():
    with pytest.raises(InputError, match="at age and over_65 are impossible"):
        chances(memory="yes", age="35-54", mmse="29-30", over_65="yes")


def test_columns_become_states():
    nan = np.nan
    table = pd.DataFrame(
        {
            "NACCAGE": [34, 65, 85, nan],
            "NACCMMSE": [29, 28, 19, 20],
            "NACCMOCA": [nan, nan, nan, 13],
            "CDRSUM": [0, 4, 4.5, nan],
            "CDRGLOB": [0, 1, nan, 3],
            "label_NC": [1, 0, 0, nan],
            "label_MCI": [0, 1, 0, nan],
            "label_DE": [0, 0, 1, 0],
            "label_AD": [0, 0, 0, 0],
            "mci_due_to_ad": [nan, 1, nan, nan],
        }
    )
    found = {
        name: ["/".join(np.array(list(NETWORK.nodes[name].states))[one]) for one in allowed.T]
        for name, allowed in read_findings(NETWORK.nodes, table).allowed.items()
    }
    assert found["age"][:3] == ["under 35", "65-74", "85 and over"]
    assert found["mmse"] == ["29-30", "27-28", "0-19", "29-30/27-28/24-26/20-23/0-19"]
    assert found["severity"] == ["none", "questionable", "mild", "severe"]
    assert found["stage"] == ["normal", "MCI", "dementia", "normal/MCI"]
    assert found["suspected_ad"] == ["no", "yes", "no", "no/yes"]
    assert found["other_dementia"] == ["no", "no/yes", "yes", "no/yes"]
    assert "memory" not in found


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        (
            "parents: {age: paper}",
            "parents: {age: paper, memory: ours}",
            "cycle: .*memory -> over_65",
        ),
        ("parents: {age: paper}", "parents: {ages: paper}", "over_65 names 'ages'.*mean 'age'"),
        ("yes: COGMEM", "yes: COGMEMO", "memory names 'COGMEMO', which is no variable"),
        ("[0.85, 0.15]", "[0.85, 0.25]", "suspected_ad.*mutation: yes, age: under 35 sums to 1.1"),
        ("[0.85, 0.15]", "[0.85, 0.1, 0.05]", "row of suspected_ad.*needs 2 numbers"),
        ("[0.85, 0.15]", "[1.15, -0.15]", "suspected_ad.table.0.p.0"),
        ("[0.85, 0.15]", "[nan, 1]", "suspected_ad.table.0.p.0"),
        ("{age: 55-64}, p: [1, 0]", "{age: 55-65}, p: [1, 0]", "'55-65', which is no state of age"),
        ("- {p: [0, 1], by: paper}", "", "over_65 has no row for age: 65-74"),
        ("{AD: yes}", "{DE: yes}", "label DE is on suspected_ad and on another"),
        ("{NC: normal,", "{LBD: dementia, NC: normal,", "LBD is a cause"),
        ("  brain_injury:\n", "  mutation:\n", "'mutation' on line .* comes again"),
    ],
)
def test_a_faulty_network_is_refused_with_the_settings(tmp_path, old, new, message):
    (tmp_path / "net.yaml").write_text(BUILT_IN.read_text().replace(old, new, 1))
    config = {"cohorts": {"a": {"format": "nacc", "tables": tmp_path}}}
    with pytest.raises(InputError, match=rf"at bayesnet\.network: .*net\.yaml.*{message}"):
        load_study(config | {"bayesnet": {"network": tmp_path / "net.yaml"}}, "config.yaml")
