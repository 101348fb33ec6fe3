"""The Bayesian network as a method: learnt from all that a study records, scored from inputs."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Literal, Self

import numpy as np
import pandas as pd

from demdx.arrays import Floats
from demdx.errors import InputError
from demdx.models.bayesnet.export import as_bif
from demdx.models.bayesnet.findings import everything_known, read_findings
from demdx.models.bayesnet.inference import Tables, joint_posterior
from demdx.models.bayesnet.learning import learn_network
from demdx.models.bayesnet.network import (
    PRIORS,
    Network,
    Prior,
    read_network,
    variables_of,
    write_network,
)
from demdx.models.bayesnet.settings import BayesnetSettings
from demdx.models.interface import FitOptions, People
from demdx.models.saving import Saved

NETWORK = "network.yaml"


class Description(Saved, frozen=True):
    """All of a saved model but its network."""

    format_version: Literal[1] = 1
    method: Literal["bayesnet"] = "bayesnet"
    prior: Prior
    labels: dict[str, dict[str, str]]  # Those that it covers, each as some nodes' states at once.
    stages: list[str]  # Those that the study has a place for, which share a person's chances.


@dataclass(frozen=True)
class Bayesnet:
    network: Network
    description: Description

    @classmethod
    def fit(cls, train: People, validation: People, options: FitOptions) -> Self:
        settings = BayesnetSettings.model_validate(options.settings)
        network = read_network(settings.network)
        known = everything_known(train)
        if obstacle := _obstacle(network, train, known):
            raise InputError(f"{options.name}: {obstacle}")
        findings = read_findings(network.nodes, known)
        learnt = learn_network(network, findings, settings.smoothing, settings.fewest_people)
        labels, stages = _covered(network, train), train.possible_stages()
        return cls(learnt, Description(prior=settings.prior, labels=labels, stages=stages))

    @cached_property
    def tables(self) -> dict[Prior, Tables]:
        return {prior: self.network.tables(prior) for prior in PRIORS}

    def used_inputs(self) -> list[str]:
        return variables_of(self.network.scored)

    def predict(self, people: People) -> pd.DataFrame:
        network, about = self.network, self.description
        scores = {name: node.score for name, node in network.nodes.items() if node.score}
        asked = tuple(dict.fromkeys([*(name for name, _ in network.labels.values()), *scores]))
        findings = read_findings(network.scored, people.table)
        joint = joint_posterior(self.tables[about.prior], asked, findings)

        def chance(states: dict[str, str]) -> Floats:
            places = {name: network.nodes[name].place(state) for name, state in states.items()}
            chosen = joint[tuple(places.get(name, slice(None)) for name in asked)]
            return np.asarray(chosen.sum(axis=tuple(range(chosen.ndim - 1))))

        total = sum(chance(dict([network.labels[stage]])) for stage in about.stages)
        columns = {k: chance(v) / np.where(total, total, 1) for k, v in about.labels.items()}
        columns |= {f"score_{name}": chance({name: state}) for name, state in scores.items()}
        return pd.DataFrame(columns).clip(upper=1)

    def save(self, folder: Path) -> None:
        write_network(self.network, folder / NETWORK)
        self.description.save(folder)
        for prior in PRIORS:
            (folder / f"{prior}.bif").write_text(as_bif(self.network, prior), "utf-8")

    @classmethod
    def load(cls, folder: Path) -> Self:
        return cls(read_network(folder / NETWORK), Description.load(folder))


def _obstacle(network: Network, train: People, known: pd.DataFrame) -> str | None:
    if missing := [name for name in network.extra if name not in known]:
        return f"the network's `extra` names '{missing[0]}', which no training person has."
    if missing := [stage for stage in train.possible_stages() if stage not in network.labels]:
        return f"no node of the network has the label {missing[0]}. Use a `network` that has."
    if not read_findings(network.scored, train.table).allowed:
        wanted = ", ".join(variables_of(network.scored))
        return f"the network reads none of the inputs. Give it some of {wanted}."
    return None


def _covered(network: Network, train: People) -> dict[str, dict[str, str]]:
    """A cause's node may hold at any stage, but its label means the last stage with that cause."""
    labels, task, covered = network.labels, train.task, {}
    for label in train.covered_labels():
        needed = [label, task.stages[-1]] if label in task.causes else [label]
        if all(one in labels for one in needed):
            covered[label] = dict(labels[one] for one in needed)
    return covered
