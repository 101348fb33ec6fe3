"""The network's file: its nodes, links and numbers, and whose each is."""

import graphlib
import itertools
import math
from collections.abc import Collection, Iterable, Iterator
from functools import cached_property
from pathlib import Path
from typing import Annotated, Any, Literal, Self

import numpy as np
import yaml
from pydantic import BeforeValidator, Field, model_validator

from demdx.errors import InputError
from demdx.models.bayesnet.inference import Factor, Tables, cliques
from demdx.tables.dictionary import definitions
from demdx.tables.formula import names_in
from demdx.tables.sources import Formula
from demdx.tables.task import DIAGNOSIS, LABEL_NAMES
from demdx.validation import Strict, read_yaml, suggest

BUILT_IN = Path(__file__).with_name("network.yaml")
LARGEST = 20_000_000  # bytes, with room for every row to be learnt
MOST_ROWS, MOST_CELLS = 5_000, 1_000_000  # Of a node's table, and of a table in inference.

Prior = Literal["study", "population"]
PRIORS: tuple[Prior, ...] = ("study", "population")
Source = Literal["paper", "ours", "learnt"]
Role = Literal["risk", "condition", "symptom", "test", "complication", "comorbidity", "treatment"]
Name = Annotated[str, Field(pattern=r"^[A-Za-z]\w*$")]
State = Annotated[str, Field(pattern=r"^\w[\w -]*$")]


def _unrecorded(states: Any) -> Any:
    """Let a list stand for states that no table records."""
    if not isinstance(states, list):
        return states
    if len(set(map(str, states))) < len(states):
        raise ValueError("A state comes twice. Give each its own name.")
    return dict.fromkeys(map(str, states), "null")


class Rule(Strict):
    """The probabilities of a node's states, in the rows where its parents are as in `when`."""

    when: dict[str, str] = {}
    p: list[Annotated[float, Field(ge=0, le=1)]]
    by: Source = "ours"

    @model_validator(mode="after")
    def _sums_to_one(self) -> Self:
        if abs(sum(self.p) - 1) > 1e-5:
            raise ValueError(
                f"The row for {_described(self.when)} sums to {sum(self.p):.6g}. Make it sum to 1."
            )
        return self


class Node(Strict):
    title: str
    role: Role
    value: Formula = "null"  # For the conditions of `states` to use.
    states: Annotated[dict[State, Formula], BeforeValidator(_unrecorded), Field(min_length=2)]
    scored: bool = True  # Whether its findings are evidence when people are scored.
    labels: dict[str, str] = {}  # Each label's state.
    score: str | None = None  # The state whose probability is `score_<node>`.
    parents: dict[str, Literal["paper", "ours"]] = {}
    table: list[Rule]  # The first rule that fits a row counts.
    population: list[Rule] = []  # These come first under the general population's prior.

    @cached_property
    def variables(self) -> list[str]:
        formulas = [self.value, *self.states.values()]
        return list(dict.fromkeys(n for f in formulas for n in names_in(f) if n != "value"))

    def place(self, state: str) -> int:
        return list(self.states).index(state)


class Network(Strict):
    question: str  # The node that tests are ranked for.
    extra: list[str] = []  # Variables outside the UDS that formulas may use.
    nodes: dict[Name, Node]

    @model_validator(mode="after")
    def _sound(self) -> Self:
        if fault := next(self._faults(), None):
            raise ValueError(fault)
        return self

    @cached_property
    def sizes(self) -> dict[str, int]:
        return {name: len(node.states) for name, node in self.nodes.items()}

    @property
    def scored(self) -> dict[str, Node]:
        return {name: node for name, node in self.nodes.items() if node.scored}

    @property
    def labels(self) -> dict[str, tuple[str, str]]:
        """Each label's node and state."""
        return {k: (name, s) for name, node in self.nodes.items() for k, s in node.labels.items()}

    def rows(self, name: str) -> list[dict[str, str]]:
        """List the combinations of the parents' states, the last parent's changing fastest."""
        parents = self.nodes[name].parents
        every = itertools.product(*(self.nodes[parent].states for parent in parents))
        return [dict(zip(parents, states, strict=True)) for states in every]

    def rules(self, name: str, prior: Prior) -> list[Rule]:
        """Return the rule that counts in each of `rows`."""
        node = self.nodes[name]
        rules = node.table if prior == "study" else node.population + node.table
        return [_fitting(rules, row, name) for row in self.rows(name)]

    def tables(self, prior: Prior) -> Tables:
        tables = {}
        for name, node in self.nodes.items():
            scope, rows = (*node.parents, name), np.array([r.p for r in self.rules(name, prior)])
            rows /= rows.sum(axis=1, keepdims=True)
            tables[name] = Factor(scope, rows.reshape([self.sizes[one] for one in scope]))
        return tables

    def _faults(self) -> Iterator[str]:
        """Each check may assume that those before it found nothing."""
        yield from _unknown("`question`", "node", [self.question], self.nodes)
        variables = [*definitions(), *(f"label_{label}" for label in LABEL_NAMES), *self.extra]
        for name, node in self.nodes.items():
            yield from _unknown(f"The node {name}", "node", node.parents, self.nodes)
            kind = "variable (list a mapping's own under `extra`)"
            yield from _unknown(f"The node {name}", kind, node.variables, variables)
        try:
            graphlib.TopologicalSorter({k: n.parents for k, n in self.nodes.items()}).prepare()
        except graphlib.CycleError as error:
            yield f"The links form a cycle: {' -> '.join(error.args[1])}. Remove one of them."
        for name in self.nodes:
            yield from self._table_faults(name)
        yield from self._label_faults()
        families = [(*node.parents, name) for name, node in self.nodes.items()]
        for scope in cliques(families, self.sizes).values():
            if math.prod(self.sizes[name] for name in scope) > MOST_CELLS:
                yield f"{', '.join(scope)} are too closely linked for exact inference. Cut a link."

    def _table_faults(self, name: str) -> Iterator[str]:
        node, place = self.nodes[name], f"A row of {name}"
        if math.prod(self.sizes[parent] for parent in node.parents) > MOST_ROWS:
            yield f"The table of {name} has over {MOST_ROWS:,} rows. Give it fewer parents."
        for rule in node.table + node.population:
            yield from _unknown(place, "parent of it", rule.when, node.parents)
            for parent, state in rule.when.items():
                yield from _unknown(place, f"state of {parent}", [state], self.nodes[parent].states)
            if len(rule.p) != len(node.states):
                yield f"{place}, for {_described(rule.when)}, needs {len(node.states)} numbers."
        self.rules(name, "study")

    def _label_faults(self) -> Iterator[str]:
        for name, node in self.nodes.items():
            states = [*node.labels.values(), *filter(None, [node.score])]
            yield from _unknown(f"The node {name}", "state of it", states, node.states)
            yield from _unknown(f"The node {name}", "label", node.labels, LABEL_NAMES)
            if repeated := [label for label in node.labels if self.labels[label][0] != name]:
                yield f"The label {repeated[0]} is on {name} and on another node. Keep one."
        stages = [place for label, place in self.labels.items() if label not in DIAGNOSIS.causes]
        if len(staged := {name for name, _ in stages}) != 1 or len(set(stages)) < len(stages):
            yield "Put the stages, such as NC and DE, in the `labels` of one node, a state each."
        if causes := self.nodes[staged.pop()].labels.keys() & DIAGNOSIS.causes:
            yield f"The label {min(causes)} is a cause. Put it on another node than the stages."


def variables_of(nodes: dict[str, Node]) -> list[str]:
    return list(dict.fromkeys(name for node in nodes.values() for name in node.variables))


def read_network(path: Path | None = None) -> Network:
    path = path or BUILT_IN
    if not path.is_file():
        raise InputError(f"{path} is no file. Name a network's YAML file.")
    return Network.checked(read_yaml(path, "network", LARGEST), path)


def write_network(network: Network, path: Path) -> None:
    content = network.model_dump(exclude_unset=True)
    text = yaml.safe_dump(content, default_flow_style=None, sort_keys=False, width=200)
    path.write_text(
        f"# The first row that fits counts. See docs/methods/bate.md.\n{text}", encoding="utf-8"
    )


def _fitting(rules: list[Rule], row: dict[str, str], name: str) -> Rule:
    for rule in rules:
        if rule.when.items() <= row.items():
            return rule
    raise ValueError(f"The table of {name} has no row for {_described(row)}. Add one.")


def _unknown(place: str, kind: str, names: Iterable[str], known: Collection[str]) -> Iterator[str]:
    for name in names:
        if name not in known:
            yield f"{place} names '{name}', which is no {kind}. {suggest(name, known)}"


def _described(when: dict[str, str]) -> str:
    return ", ".join(f"{name}: {state}" for name, state in when.items()) or "everyone else"
