"""The Bayesian network on 50,000 simulated people, each with their own 40% of findings missing.

Scoring goes from a table of random UDS codes to the labels' probabilities. pgmpy's variable
elimination is timed on a sample, person by person, and scaled to everyone. Learning starts from
flat tables, with people drawn from the built-in network.
"""

import resource
import sys

import numpy as np
import pandas as pd
from networks import draw_findings, evidence_of, in_pgmpy

from benchmarks import compare, cpu_seconds
from demdx.models.bayesnet.findings import read_findings
from demdx.models.bayesnet.inference import Findings, joint_posterior
from demdx.models.bayesnet.learning import learn_network
from demdx.models.bayesnet.model import Bayesnet, Description
from demdx.models.bayesnet.network import read_network
from demdx.models.interface import People
from demdx.tables.dictionary import definitions
from demdx.tables.task import DIAGNOSIS

PEOPLE, PEER_PEOPLE, MISSING = 50_000, 300, 0.4
ASKED = ("stage", "suspected_ad")


def score(network) -> float:
    labels = {"AD": {"stage": "dementia", "suspected_ad": "yes"}}
    model = Bayesnet(network, Description(prior="study", labels=labels, stages=DIAGNOSIS.stages))
    random, table = np.random.default_rng(0), pd.DataFrame()
    for name in model.used_inputs():
        one = definitions()[name]
        codes = random.choice(one.codes or np.arange(one.low, one.high + 1), PEOPLE)
        table[name] = np.where(random.random(PEOPLE) < MISSING, np.nan, codes)
    people, ours, theirs = People(DIAGNOSIS, [], table, table[[]], [[]] * PEOPLE), [], []
    findings, peer = read_findings(network.scored, table), in_pgmpy(network, "study")
    sample = [evidence_of(network, findings, person) for person in range(PEER_PEOPLE)]

    def ask_peer() -> None:
        answers = (peer.query(list(ASKED), one, show_progress=False) for one in sample)
        theirs.extend(answer.get_value(**labels["AD"]) for answer in answers)

    seconds = cpu_seconds(lambda: ours.append(model.predict(people)["AD"]))
    peer_seconds = cpu_seconds(ask_peer, repeats=1) * PEOPLE / PEER_PEOPLE
    compare(f"Scoring {PEOPLE:,} people", seconds, "pgmpy", peer_seconds)
    return abs(ours[0][:PEER_PEOPLE] - theirs).max()


def learn(network) -> None:
    def flat(rule):
        allowed = [p > 0 for p in rule.p]
        return rule.model_copy(update={"p": [one / sum(allowed) for one in allowed]})

    nodes = {
        name: node.model_copy(update={"table": [flat(rule) for rule in node.table]})
        for name, node in network.nodes.items()
    }
    start, learnt = network.model_copy(update={"nodes": nodes}), []
    findings, unseen = (draw_findings(network.tables("study"), PEOPLE, MISSING, n) for n in (0, 1))
    seconds = cpu_seconds(lambda: learnt.append(learn_network(start, findings, 2, 11)), repeats=1)
    memory = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
    print(f"Learning from {PEOPLE:,} people: {seconds:.3g} s; {memory:.0f} MB at most, with pgmpy")
    unseen = Findings(PEOPLE, {name: unseen.allowed[name] for name in network.scored})
    truth, before, after = (
        joint_posterior(one.tables("study"), ("suspected_ad",), unseen)[1]
        for one in (network, start, learnt[0])
    )
    errors = [abs(one - truth).mean() for one in (before, after)]
    print("Mean error in new people's suspected AD: {:.3f} before, {:.3f} after".format(*errors))


def main() -> None:
    difference = score(read_network())
    print(f"Largest difference from pgmpy's probabilities: {difference:.1e}")
    learn(read_network())
    sys.exit(bool(difference > 1e-6))


if __name__ == "__main__":
    main()
