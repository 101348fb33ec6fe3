"""Exact inference for many people at once, whatever each one's gaps.

Bucket elimination (Dechter, 1999) with people as a last axis, and a pass back down the same tree
for every node's posterior. A gap is a finding that allows every state, so all share one plan.
"""

import functools
import math
import string
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from demdx.arrays import Floats, Marks
from demdx.errors import InputError

Scope = tuple[str, ...]
CELLS_AT_ONCE = 2_000_000


@dataclass(frozen=True)
class Factor:
    scope: Scope  # For a node's table: its parents, and last itself.
    values: Floats  # An axis for each of `scope`, and in inference a last one for people.

    def spread(self, scope: Scope) -> Floats:
        """Arrange the values to be multiplied by those of a wider `scope`."""
        axes = [self.scope.index(name) for name in scope if name in self.scope]
        absent = [place for place, name in enumerate(scope) if name not in self.scope]
        return np.expand_dims(self.values.transpose(*axes, -1), absent)

    def over(self, scope: Scope) -> Floats:
        """Sum out what is not in `scope`."""
        letter = dict(zip(self.scope, string.ascii_letters, strict=False))
        before, after = ("".join(letter[name] for name in one) for one in (self.scope, scope))
        return np.asarray(np.einsum(f"{before}...->{after}...", self.values))


Tables = Mapping[str, Factor]


@dataclass(frozen=True)
class Findings:
    people: int
    allowed: dict[str, Marks]  # states x people, for the nodes that have a finding

    def take(self, chosen: slice) -> Self:
        allowed = {name: states[:, chosen] for name, states in self.allowed.items()}
        return type(self)(len(range(self.people)[chosen]), allowed)


class ImpossibleFindingsError(InputError):
    def __init__(self, nodes: list[str]) -> None:
        self.nodes = nodes
        super().__init__(
            f"A person's findings at {' and '.join(nodes)} are impossible together in this network."
            " Mend the findings, or give them a probability above 0 in the network's file."
        )


def cliques(families: Collection[Scope], sizes: Mapping[str, int]) -> dict[str, Scope]:
    """Give each node, in the order of elimination, those that are summed over with it.

    The node with the smallest such table goes first. In each scope, nodes are in that order.
    """
    linked: dict[str, set[str]] = {name: set() for family in families for name in family}
    for family in families:
        for name in family:
            linked[name].update(family)
    found = {}
    while linked:
        name = min(linked, key=lambda one: math.prod(sizes[other] for other in linked[one]))
        found[name] = linked.pop(name)
        for other in found[name] - {name}:
            linked[other] = (linked[other] | found[name]) - {name}
    return {name: tuple(one for one in found if one in clique) for name, clique in found.items()}


def with_ancestors(tables: Tables, names: Collection[str]) -> Tables:
    """Keep the tables that bear on `names`. The others sum to 1."""
    needed = set(names)
    while more := {parent for name in needed for parent in tables[name].scope} - needed:
        needed |= more
    return {name: table for name, table in tables.items() if name in needed}


@dataclass(frozen=True)
class Posterior:
    log_likelihood: Floats  # Of each person's findings.
    buckets: dict[str, Factor]  # In the order of elimination: the product of what reached each.
    sums: dict[str, Floats]  # Of each bucket over its own node, until the bucket is completed.

    def of(self, scope: Scope) -> Floats:
        """Return the joint posterior of a node, of a table's scope, or of `Inference.together`."""
        name = next(name for name in self.buckets if name in scope)
        if name in self.sums:  # Bring in the findings that were eliminated later, when first asked.
            bucket = self.buckets[name]
            later = self.of(bucket.scope[1:]) if bucket.scope[1:] else 1.0
            share = later / np.maximum(self.sums.pop(name), np.finfo(float).tiny)
            self.buckets[name] = Factor(bucket.scope, bucket.values * share)
        return self.buckets[name].over(scope)


class Inference:
    def __init__(self, tables: Tables, together: Scope = ()) -> None:
        """`together` names nodes whose joint posterior will be asked for."""
        self.tables = tables
        sizes = {name: table.values.shape[-1] for name, table in tables.items()}
        self.cliques = cliques([*(table.scope for table in tables.values()), together], sizes)
        self.shapes = {name: [sizes[one] for one in scope] for name, scope in self.cliques.items()}

    def batches(self, findings: Findings) -> Iterator[Findings]:
        """Split people into as many as fit in memory with ease."""
        size = max(1, CELLS_AT_ONCE // sum(map(math.prod, self.shapes.values())))
        return (findings.take(slice(n, n + size)) for n in range(0, findings.people or 1, size))

    def posterior(self, findings: Findings) -> Posterior:
        posterior = self._eliminate(findings)
        if (impossible := np.isneginf(posterior.log_likelihood)).any():
            person = int(impossible.argmax())
            raise ImpossibleFindingsError(self._conflict(findings.take(slice(person, person + 1))))
        return posterior

    def _eliminate(self, findings: Findings) -> Posterior:
        waiting: dict[str, list[Factor]] = {name: [] for name in self.cliques}
        for table in self.tables.values():
            first = next(name for name in self.cliques if name in table.scope)
            waiting[first].append(Factor(table.scope, table.values[..., None]))
        for name, allowed in findings.allowed.items():
            waiting[name].append(Factor((name,), allowed.astype(float)))
        log_likelihood, buckets, sums = np.zeros(findings.people), {}, {}
        for name, scope in self.cliques.items():
            product = _multiply([factor.spread(scope) for factor in waiting.pop(name)])
            product = np.broadcast_to(product, [*self.shapes[name], findings.people])
            buckets[name], sums[name] = Factor(scope, product), product.sum(axis=0)
            # Scaling each message keeps a product of many findings from underflowing.
            peak = sums[name].max(axis=tuple(range(len(scope) - 1)))
            with np.errstate(divide="ignore"):
                log_likelihood += np.log(peak)
            if scope[1:]:
                waiting[scope[1]].append(Factor(scope[1:], sums[name] / np.where(peak, peak, 1)))
        return Posterior(log_likelihood, buckets, sums)

    def _conflict(self, person: Findings) -> list[str]:
        """Drop every finding without which the rest are still impossible."""
        allowed = person.allowed
        for name in person.allowed:
            fewer = {other: states for other, states in allowed.items() if other != name}
            if np.isneginf(self._eliminate(Findings(1, fewer)).log_likelihood).all():
                allowed = fewer
        return list(allowed)


def joint_posterior(tables: Tables, asked: Scope, findings: Findings) -> Floats:
    """Return an axis for each of `asked`, and a last one for people."""
    inference = Inference(with_ancestors(tables, [*asked, *findings.allowed]), asked)
    parts = [inference.posterior(batch).of(asked) for batch in inference.batches(findings)]
    return np.concatenate(parts, axis=-1)


def _multiply(arrays: Sequence[Floats]) -> Floats:
    return functools.reduce(np.multiply, sorted(arrays, key=np.size))
