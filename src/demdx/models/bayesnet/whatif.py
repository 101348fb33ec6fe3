"""One person's posteriors under findings chosen by hand, and what each further test would tell."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
from scipy.special import rel_entr

from demdx.arrays import Floats
from demdx.models.bayesnet.inference import Findings, Inference, Tables
from demdx.models.bayesnet.network import Network

Chosen = Mapping[str, list[str]]  # The states that some nodes may be in: one each, as a rule.


@dataclass(frozen=True)
class NextTest:
    name: str
    bits: float  # Its mutual information with the network's `question`, given the findings.
    answers: Floats  # results x the question's states: the posterior after each result


def posteriors(network: Network, tables: Tables, chosen: Chosen) -> dict[str, Floats]:
    """Return the probabilities of every node's states."""
    allowed = {
        name: np.array([[state in states] for state in network.nodes[name].states])
        for name, states in chosen.items()
    }
    posterior = Inference(tables).posterior(Findings(1, allowed))
    return {name: posterior.of((name,))[:, 0] for name in network.nodes}


def next_tests(network: Network, tables: Tables, chosen: Chosen) -> list[NextTest]:
    """Rank the tests that are not among `chosen`, the most informative first."""
    question, now = network.question, posteriors(network, tables, chosen)
    supposing = [
        posteriors(network, tables, {**chosen, question: [state]}) if chance else now
        for state, chance in zip(network.nodes[question].states, now[question], strict=True)
    ]
    tests = []
    for name, node in network.nodes.items():
        if node.role == "test" and name not in chosen:
            joint = np.column_stack([one[name] for one in supposing]) * now[question]
            results = joint.sum(axis=1, keepdims=True)
            bits = rel_entr(joint, results * now[question]).sum() / np.log(2)
            tests.append(NextTest(name, max(bits, 0), joint / np.where(results, results, 1)))
    return sorted(tests, key=lambda test: -test.bits)
