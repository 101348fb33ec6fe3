"""The Bayesian network in the report, and its what-if view on the case page."""

from collections import Counter
from collections.abc import Iterable, Mapping
from typing import Any, cast

import numpy as np
from markupsafe import Markup

from demdx.errors import InputError
from demdx.models.bayesnet.findings import read_findings
from demdx.models.bayesnet.inference import ImpossibleFindingsError
from demdx.models.bayesnet.model import Bayesnet
from demdx.models.bayesnet.network import PRIORS, Network, Prior, Source
from demdx.models.bayesnet.whatif import Chosen, NextTest, next_tests, posteriors
from demdx.reports.case import Case
from demdx.reports.charts import Gallery
from demdx.reports.methods.network_graph import draw_network, percent
from demdx.reports.pages import render
from demdx.reports.results import Results, Table

STANDS_ALONE = True  # The panel has findings of its own, so it is of use beside an empty form.
PRIOR_NAMES = {"study": "the study's own", "population": "the general population's"}
SOURCES: dict[Source, str] = {"learnt": "learnt", "paper": "the paper's", "ours": "assumed"}
CLEARED = "?"  # No state has this name.


def section(results: Results, gallery: Gallery, model: str) -> Markup:
    fitted = Bayesnet.load(results.files.probes(model))
    network, prior = fitted.network, fitted.description.prior
    before = {one: posteriors(network, fitted.tables[one], {}) for one in PRIORS}
    priors = [
        [_state_name(network, name, state), *(percent(before[p][name][place]) for p in PRIORS)]
        for name, node in network.nodes.items()
        for place, state in enumerate(node.states)
        if place and node.role == "condition"
    ]
    scenarios = [
        [r.scenario, _state_name(network, r.node, r.state), percent(r.paper), percent(r.value)]
        for r in results.probed(model, "scenarios").records
    ]
    counts = results.probed(model, "nodes").records
    evidence = [row.node for row in counts if row.evidence]
    others = [network.nodes[row.node] for row in counts if row.people and not row.evidence]
    return _render(
        "bayesnet.html",
        simulated=gallery.simulated,
        prior=prior,
        graph=draw_network(network, before[prior]),
        priors=Table(["Before any finding", "Study", "General population"], priors),
        scenarios=Table(["Findings", "Probability of", "Paper", "Here"], scenarios, headings=2),
        nodes=_node_table(results, model, network, prior),
        evidence=[network.nodes[name].title for name in evidence],
        unlearnt=_unlearnt(network, evidence),
        assumed=_unlearnt(network, network.nodes),
        withheld=[node.title for node in others if not node.scored],
        unused=[node for node in others if node.scored],
    )


def panel(case: Case) -> Markup:
    model = cast(Bayesnet, case.model)
    network = model.network
    prior = next((p for p in PRIORS if p == case.fields.get("prior")), model.description.prior)
    in_form = {
        name: np.array(list(network.nodes[name].states))[allowed[:, 0]].tolist()
        for name, allowed in read_findings(network.scored, case.person.table).allowed.items()
    }
    entered, tables = _entered(network, case.fields, in_form), model.tables[prior]
    chosen = in_form | {name: [state] for name, state in entered.items()}
    chosen = {name: states for name, states in chosen.items() if states != [CLEARED]}
    conflict: list[str] = []
    try:
        chances, tests = posteriors(network, tables, chosen), next_tests(network, tables, chosen)
    except ImpossibleFindingsError as error:
        chances, tests, conflict = {}, [], error.nodes
    return _render(
        "bayesnet_panel.html",
        simulated=case.manifest.simulated,
        live=case.live,
        prior=prior,
        scored_prior=model.description.prior,
        network=network,
        chances=chances,
        conflict=[_state_name(network, name, " or ".join(chosen[name])) for name in conflict],
        graph=draw_network(network, chances, chosen, entered if case.live else None),
        tests=_test_table(network, tests),
        unlearnt=_unlearnt(network, chosen),
    )


def _entered(network: Network, fields: Mapping[str, str], in_form: Chosen) -> dict[str, str]:
    """Return the findings that were set or cleared by hand, in place of the form's."""
    if everything := fields.get("all"):
        return dict.fromkeys(in_form, CLEARED) if everything == "clear" else {}
    entered = {name: state for name in network.nodes if (state := fields.get(f"node.{name}"))}
    for name, state in entered.items():
        if state != CLEARED and state not in network.nodes[name].states:
            raise InputError(f"'{state}' is no state of {name}. Load the page again.")
    return entered


def _unlearnt(network: Network, chosen: Iterable[str]) -> list[str]:
    """Name the findings that weigh by numbers that no study stands behind."""
    nodes = (network.nodes[name] for name in chosen)
    return [node.title for node in nodes if all(rule.by == "ours" for rule in node.table)]


def _test_table(network: Network, tests: list[NextTest]) -> Table:
    question = network.nodes[network.question]
    rows = []
    for test in tests:
        node, after = network.nodes[test.name], 1 - test.answers[:, 0]
        possible = np.flatnonzero(test.answers.any(axis=1))
        ends = possible[after[possible].argsort()[[0, -1]]]
        cells = [f"{percent(after[end], 2)}\nif {list(node.states)[end]}" for end in ends]
        rows.append([node.title, f"{test.bits:.3f}", *cells])
    ranges = [f"{question.title}\nat {end}" for end in ("least", "most")]
    return Table(["Test", "Information\nin bits", *ranges], rows)


def _node_table(results: Results, model: str, network: Network, prior: Prior) -> Table:
    rows = []
    for row in results.probed(model, "nodes").records:
        node = network.nodes[row.node]
        sources = Counter(rule.by for rule in network.rules(row.node, prior))
        numbers = ", ".join(
            f"{sources[by]} {words}" for by, words in SOURCES.items() if sources[by]
        )
        links = [
            network.nodes[parent].title + " (added)" * (source == "ours")
            for parent, source in node.parents.items()
        ]
        rows.append([node.title, ", ".join(links), numbers, results.count(row.people)])
    return Table(
        ["Node", "Parents", "Rows of its table", "Training people with a finding"], rows, 3
    )


def _state_name(network: Network, name: str, state: str) -> str:
    return f"{network.nodes[name].title}: {state}"


def _render(template: str, **values: Any) -> Markup:
    return render(f"methods/{template}", prior_names=PRIOR_NAMES, percent=percent, **values)
