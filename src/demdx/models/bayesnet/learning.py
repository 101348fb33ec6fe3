"""Learning a network's tables from people with gaps, by expectation-maximization."""

import itertools

import numpy as np

from demdx.arrays import Floats
from demdx.models.bayesnet.inference import Factor, Findings, Inference, Tables, with_ancestors
from demdx.models.bayesnet.network import Network, Rule

MOST_ROUNDS = 100
TOLERANCE = 1e-5  # In a person's mean log-likelihood, from one round to the next.

Counted = list[tuple[dict[str, str], Floats]]  # Rows of a table, with the people in each state.


def learn_network(network: Network, findings: Findings, smoothing: float, fewest: int) -> Network:
    """Rewrite the table of each node that has findings, so that no number tells of a few people.

    Each rule of the file is split by one parent after another, while a part has `fewest` people.
    A part with fewer shares the numbers of the whole that it was split from.
    """

    def split(start: list[float], when: dict[str, str], rows: Counted) -> list[Rule]:
        seen = np.sum([counts for _, counts in rows], axis=0)
        if seen.sum().round() < fewest:
            return []
        parts: dict[tuple[str, str], Counted] = {}
        for parent in [name for name in rows[0][0] if name not in when][:1]:
            for row, counts in rows:
                parts.setdefault((parent, row[parent]), []).append((row, counts))
        chances = [float(f"{p:.6g}") for p in smoothed(seen, np.array(start), smoothing)]
        finer = [split(start, when | dict([key]), part) for key, part in parts.items()]
        whole = [] if finer and all(finer) else [Rule(when=when, p=chances, by="learnt")]
        return [*itertools.chain(*finer), *whole]

    nodes = dict(network.nodes)
    for name, counts in maximize(network.tables("study"), findings, smoothing).items():
        rows = list(zip(network.rows(name), counts.reshape(-1, network.sizes[name]), strict=True))
        rules, table = network.rules(name, "study"), []
        for rule in nodes[name].table:
            own = [row for row, one in zip(rows, rules, strict=True) if one is rule]
            table += split(rule.p, rule.when, own) or [rule]
        nodes[name] = nodes[name].model_copy(update={"table": table})
    return network.model_copy(update={"nodes": nodes})


def maximize(start: Tables, findings: Findings, smoothing: float) -> dict[str, Floats]:
    """Return the people expected in each cell at convergence, for the nodes that have findings."""
    tables, before = dict(with_ancestors(start, findings.allowed)), -np.inf
    for _ in range(MOST_ROUNDS):
        counts, log_likelihood = _expected_counts(tables, findings)
        if abs(log_likelihood - before) < TOLERANCE * findings.people:
            break
        before = log_likelihood
        for name, seen in counts.items():
            tables[name] = Factor(start[name].scope, smoothed(seen, start[name].values, smoothing))
    return counts


def smoothed(counts: Floats, start: Floats, smoothing: float) -> Floats:
    """Add `smoothing` imaginary people to each row, spread as in `start`: a zero stays zero."""
    total = counts + smoothing * start
    return np.asarray(total / total.sum(axis=-1, keepdims=True))


def _expected_counts(tables: Tables, findings: Findings) -> tuple[dict[str, Floats], float]:
    """Count a person towards a table only if they have a finding at its node or below it.

    The others would add the table's own values back: the same answer, after many more rounds.
    """
    inference = Inference(tables)
    above = {name: with_ancestors(tables, [name]) for name in findings.allowed}
    counts = {name: np.zeros_like(tables[name].values) for name in findings.allowed}
    log_likelihood = 0.0
    for batch in inference.batches(findings):
        posterior = inference.posterior(batch)
        log_likelihood += posterior.log_likelihood.sum()
        known = {name: ~allowed.all(axis=0) for name, allowed in batch.allowed.items()}
        for name in counts:
            informed = np.any([known[other] for other in known if name in above[other]], axis=0)
            counts[name] += np.einsum("...p,p", posterior.of(tables[name].scope), informed * 1.0)
    return counts, log_likelihood
