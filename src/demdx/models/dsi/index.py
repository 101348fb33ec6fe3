"""The multiclass index: measures corrected, then passed up the tree for every pair of diagnoses."""

from collections.abc import Collection
from dataclasses import dataclass, fields
from functools import cached_property
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from pydantic import BaseModel

from demdx.arrays import Floats, Singles
from demdx.errors import InputError
from demdx.models.dsi.curves import Curves, pairs_of
from demdx.models.dsi.diagnoses import REST, choose_diagnoses, members_of
from demdx.models.dsi.hierarchy import Node, build_tree
from demdx.models.dsi.maps import MapScores
from demdx.models.dsi.nuisance import SCANNER, Covariates, Nuisance
from demdx.models.dsi.settings import DsiSettings
from demdx.models.interface import People

Readings = dict[str, Singles]  # By node: its one value, or its value for each pair, x people.


class Outline(BaseModel, frozen=True):
    """All of an index but its arrays."""

    diagnoses: list[str]
    tree: Node
    covariates: Covariates

    @cached_property
    def pairs(self) -> list[list[int]]:
        return list(pairs_of(len(self.diagnoses)).tolist())

    @cached_property
    def groups(self) -> list[Node]:
        return [node for node in self.tree.walk() if node.children]

    @cached_property
    def measures(self) -> list[Node]:
        """The table's, and then the maps'."""
        return sorted((n for n in self.tree.walk() if not n.children), key=lambda n: n.paired)

    def features(self, nodes: list[Node]) -> list[Node]:
        """Repeat each node for each of its values."""
        return [node for node in nodes for _ in range(node.width(len(self.pairs)))]

    def rows(self, nodes: list[Node]) -> list[slice]:
        """Place each node among `features`."""
        ends = np.cumsum([node.width(len(self.pairs)) for node in nodes]).tolist()
        return list(map(slice, [0, *ends], ends))


@dataclass(frozen=True)
class Index:
    outline: Outline
    nuisance: Nuisance
    maps: MapScores | None
    curves: dict[str, Curves]  # By group: those of its children.

    @classmethod
    def learn(cls, train: People, settings: DsiSettings) -> Self:
        diagnoses = choose_diagnoses(train, settings)
        members = members_of(train, diagnoses)
        indexed = np.flatnonzero(members.any(axis=0))
        train, members = train.take(indexed), members[:, indexed]
        controls = members[0] & (diagnoses[0] in (REST, train.task.stages[0]))
        outline = _outline(train, diagnoses, Covariates.find(train.take(controls)), settings)
        maps, scores = MapScores.learn(train.scans, members) if any(train.scans) else (None, None)
        values, covariates = _values(outline, train, scores), outline.covariates.of(train)
        wanted = outline.covariates.wanted(outline.features(outline.measures))
        nuisance = Nuisance.learn(values[:, controls], covariates[:, controls], wanted)
        index = cls(outline, nuisance, maps, {})
        readings = index._corrected(values, covariates)
        for group in outline.groups:
            index.curves[group.name] = Curves.learn(
                stack(group, readings),
                np.array([node.category for node in outline.features(group.children)]),
                np.vstack([node.allowed(diagnoses) for node in group.children]),
                members,
            )
            readings[group.name] = index._combine(group, readings)
        return index

    def read(self, people: People) -> Readings:
        """Give every measure its corrected values, and every group its index for each pair."""
        values = _values(self.outline, people, self.maps.score(people.scans) if self.maps else None)
        readings = self._corrected(values, self.outline.covariates.of(people))
        for group in self.outline.groups:
            readings[group.name] = self._combine(group, readings)
        return readings

    def pairwise(self, readings: Readings, sources: Collection[str] | None = None) -> Singles:
        """Return pairs x people, from all sources or from those with these titles."""
        root = self.outline.tree
        if sources is None:
            return readings[root.name]
        gap = np.full_like(readings[root.name], np.nan)
        shown = {
            one.name: readings[one.name] if one.title in sources else gap for one in root.children
        }
        return self._combine(root, shown)

    def leads(self, pairwise: Singles, weights: Singles | float = 1) -> Singles:
        """Return diagnoses x rivals x people: the index less a half, or 0 with no evidence."""
        count, (first, second) = len(self.outline.diagnoses), np.transpose(self.outline.pairs)
        lead = np.zeros((count, count, pairwise.shape[1]), np.float32)
        lead[first, second] = np.nan_to_num(pairwise - 0.5) * weights
        return lead - lead.swapaxes(0, 1)

    def totals(self, pairwise: Singles) -> Singles:
        """Return diagnoses x people: the mean index against the others; NaN with no evidence."""
        means = 0.5 + self.leads(pairwise).sum(axis=1) / (len(self.outline.diagnoses) - 1)
        return np.where(np.isnan(pairwise).all(axis=0), np.nan, means)

    def best_relevance(self, readings: Readings) -> Singles:
        """Return pairs x people: the highest relevance among each person's measures."""
        best = [
            self.curves[group.name].best_relevance(stack(group, readings))
            for group in self.outline.groups
            if not all(child.children for child in group.children)
        ]
        return np.asarray(np.max(best, axis=0))

    def arrays(self) -> dict[str, NDArray[Any]]:
        parts: dict[str, Any] = {"nuisance": self.nuisance, "maps": self.maps, **self.curves}
        return {
            f"{name}:{field.name}": np.ascontiguousarray(getattr(part, field.name))
            for name, part in parts.items()
            if part
            for field in fields(part)
        }

    @classmethod
    def from_arrays(cls, outline: Outline, arrays: dict[str, NDArray[Any]]) -> Self:
        parts: dict[str, dict[str, Any]] = {}
        for key, array in arrays.items():
            part, _, name = key.rpartition(":")
            parts.setdefault(part, {})[name] = array
        maps = MapScores(**parts["maps"]) if "maps" in parts else None
        curves = {group.name: Curves(**parts[group.name]) for group in outline.groups}
        return cls(outline, Nuisance(**parts["nuisance"]), maps, curves)

    def _corrected(self, values: Singles, covariates: Floats) -> Readings:
        measures, values = self.outline.measures, self.nuisance.remove(values, covariates)
        rows = zip(measures, self.outline.rows(measures), strict=True)
        return {node.name: values[own] for node, own in rows}

    def _combine(self, group: Node, readings: Readings) -> Singles:
        """A group's only subgroup has nothing to be weighed against, and passes its index on."""
        values = stack(group, readings)
        alone = len(group.children) == 1 and group.children[0].children
        return values if alone else self.curves[group.name].index(values)


def stack(group: Node, readings: Readings) -> Singles:
    return np.vstack([readings[child.name] for child in group.children])


def _outline(
    train: People, diagnoses: list[str], covariates: Covariates, settings: DsiSettings
) -> Outline:
    known, removed = train.table.notna().any(), {*covariates.variables, SCANNER}
    variables = [v for v in train.variables if known[v.name] and v.name not in removed]
    tree = build_tree(variables, settings.kinds, any(train.scans))
    if not tree.children:
        raise InputError(
            "`dsi` has no measure: it only corrects for age, sex, education and head size."
            " Check `inputs`, or take `dsi` out of `models`."
        )
    return Outline(diagnoses=diagnoses, tree=tree, covariates=covariates)


def _values(outline: Outline, people: People, scores: Singles | None) -> Singles:
    names = [node.name for node in outline.measures if not node.paired]
    table = np.ascontiguousarray(people.table[names].to_numpy(np.float32).T)
    return table if scores is None else np.vstack([table, scores])
