"""People drawn from a Bayesian network, and the same network in pgmpy."""

import graphlib

import numpy as np
from pgmpy.inference import VariableElimination
from pgmpy.readwrite import BIFReader

from demdx.models.bayesnet.export import _word, as_bif
from demdx.models.bayesnet.inference import Findings


def draw_findings(tables, people, missing, seed):
    """Sample each node from its parents, and hide the share `missing` at random."""
    random, states, allowed = np.random.default_rng(seed), {}, {}
    parents = {name: table.scope[:-1] for name, table in tables.items()}
    for name in graphlib.TopologicalSorter(parents).static_order():
        rows = tables[name].values[tuple(states[parent] for parent in parents[name])]
        states[name] = (random.random((people, 1)) > rows.cumsum(-1)[..., :-1]).sum(1)
        hidden = random.random(people) < missing
        allowed[name] = (np.arange(rows.shape[-1])[:, None] == states[name]) | hidden
    return Findings(people, allowed)


def in_pgmpy(network, prior):
    """Go through the exported file, so that a fault in it shows as well."""
    model = BIFReader(string=as_bif(network, prior)).get_model()
    assert model.check_model()
    return VariableElimination(model)


def evidence_of(network, findings, person):
    return {
        name: _word(list(network.nodes[name].states)[allowed[:, person].argmax()])
        for name, allowed in findings.allowed.items()
        if allowed[:, person].sum() == 1
    }
