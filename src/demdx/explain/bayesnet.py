"""What a study had to teach the network, and the paper's scenarios put to the result."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import cast

import pandas as pd

from demdx.evaluation.estimates import Estimator
from demdx.explain.probe import Fitted
from demdx.models.bayesnet.findings import everything_known, read_findings
from demdx.models.bayesnet.inference import ImpossibleFindingsError
from demdx.models.bayesnet.model import Bayesnet
from demdx.models.bayesnet.whatif import posteriors
from demdx.storage import write_table


@dataclass(frozen=True)
class Scenario:
    title: str
    chosen: dict[str, str]
    paper: dict[tuple[str, str], float]  # The probability that the paper gives a node's state.


AD, OTHER, MCI = ("suspected_ad", "yes"), ("other_dementia", "yes"), ("diagnosed_ad", "MCI")
YOUNG = {"age": "under 35"}
AT_78 = {"age": "75-84", "memory": "yes", "behaviour": "yes"}
AT_78 |= dict.fromkeys(["visuospatial", "orientation", "other_domain"], "no")
A = AT_78 | {"attention": "yes", "executive": "yes", "language": "no"}
B = AT_78 | {"attention": "no", "executive": "no", "language": "yes", "reversible": "no"}
B_CSF = B | {"csf_amyloid": "yes", "csf_tau": "yes"}
SCENARIOS = (
    Scenario("No findings", {}, {AD: 0.03336, OTHER: 0.02379}),
    Scenario("Under 35", YOUNG, {AD: 0.00002}),
    Scenario("Under 35, with a mutation", YOUNG | {"mutation": "yes"}, {AD: 0.15}),
    Scenario("35-54, with a mutation", {"age": "35-54", "mutation": "yes"}, {AD: 0.9999}),
    Scenario("A: at 78; memory, attention, executive function and behaviour", A, {AD: 0.67}),
    Scenario(
        "A, with another dementia and nothing reversible",
        A | {"other_dementia": "yes", "reversible": "no"},
        {AD: 0.31},
    ),
    Scenario(
        "B: at 78; memory, language and behaviour; nothing reversible", B, {AD: 0.65, OTHER: 0.48}
    ),
    Scenario("B, with both CSF tests positive", B_CSF, {AD: 0.95, OTHER: 0.24, MCI: 0.23}),
    Scenario("The same, and independent", B_CSF | {"independence": "independent"}, {MCI: 0.57}),
    Scenario(
        "Under 35; memory, executive function and language; no other condition",
        YOUNG
        | dict.fromkeys(["memory", "executive", "language"], "yes")
        | {"other_dementia": "no", "reversible": "no"},
        {AD: 0.97, ("mutation", "yes"): 0.05139},
    ),
)


def probe(fitted: Fitted, estimator: Estimator, out: Path) -> None:
    folds, last = fitted.folds, fitted.folds.plan.fits[-1]
    model = cast(Bayesnet, fitted.models[last])
    model.save(out)
    nodes, (train, _) = model.network.nodes, folds.train_and_validation(last)
    known = read_findings(nodes, everything_known(train)).allowed
    evidence = read_findings(model.network.scored, folds.people.table).allowed
    counts = {name: int((~allowed.all(axis=0)).sum()) for name, allowed in known.items()}
    rows = [(name, counts.get(name, 0), name in evidence) for name in nodes]
    write_table(pd.DataFrame(rows, columns=["node", "people", "evidence"]), out / "nodes.parquet")
    write_table(scenario_table(model), out / "scenarios.parquet")


def scenario_table(model: Bayesnet) -> pd.DataFrame:
    """Leave out the scenarios that an edited network cannot express."""
    rows = [row for scenario in SCENARIOS for row in _answers(model, scenario)]
    return pd.DataFrame(rows, columns=["scenario", "node", "state", "paper", "value"])


def _answers(model: Bayesnet, scenario: Scenario) -> Iterator[tuple[str, str, str, float, float]]:
    nodes = model.network.nodes
    needed = [*scenario.chosen.items(), *scenario.paper]
    if not all(name in nodes and state in nodes[name].states for name, state in needed):
        return
    chosen = {name: [state] for name, state in scenario.chosen.items()}
    try:
        chances = posteriors(model.network, model.tables["population"], chosen)
    except ImpossibleFindingsError:
        return
    for (name, state), paper in scenario.paper.items():
        yield scenario.title, name, state, paper, chances[name][nodes[name].place(state)]
