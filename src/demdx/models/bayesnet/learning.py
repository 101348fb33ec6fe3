"""Learning a network's tables from people with gaps, by expectation-maximization."""

import numpy as np

from demdx.models.bayesnet.inference import (
    Factor,
    Findings,
    Floats,
    Inference,
    Tables,
    with_ancestors,
)

MOST_ROUNDS = 100
TOLERANCE = 1e-5  # In a person's mean log-likelihood, from one round to the next.


def learn(start: Tables, findings: Findings, smoothing: float) -> tuple[Tables, dict[str, Floats]]:
    """Return the tables of the nodes that have findings, and the people expected in each row.

    Each row begins with `smoothing` imaginary people, spread as in `start`, so a zero stays zero.
    """
    tables, before = dict(with_ancestors(start, findings.allowed)), -np.inf
    for _ in range(MOST_ROUNDS):
        counts, log_likelihood = _expected_counts(tables, findings)
        for name, seen in counts.items():
            smoothed = seen + smoothing * start[name].values
            tables[name] = Factor(start[name].scope, smoothed / smoothed.sum(-1, keepdims=True))
        if abs(log_likelihood - before) < TOLERANCE * findings.people:
            break
        before = log_likelihood
    return {name: tables[name] for name in counts}, {n: c.sum(-1) for n, c in counts.items()}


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
