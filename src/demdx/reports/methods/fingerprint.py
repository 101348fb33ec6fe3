"""One person's Disease State Fingerprint: the tree of indices, and each measure's distributions."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, NamedTuple, cast

import numpy as np

from demdx.arrays import Marks, Singles
from demdx.evaluation.bootstrap import wilson
from demdx.models.dsi.curves import Curves
from demdx.models.dsi.diagnoses import TITLES
from demdx.models.dsi.hierarchy import Node
from demdx.models.dsi.index import Index, Readings, stack
from demdx.models.dsi.model import Dsi
from demdx.reports.case import Case
from demdx.reports.findings import in_words

WIDTH, ROW, BARS = 288, 16, 18  # A drawing's bars span WIDTH, and each diagnosis has a ROW.
SHADES = 9  # As in fingerprint.css.


class Box(NamedTuple):
    value: float
    relevance: float
    shade: int


@dataclass(frozen=True)
class Drawing:
    """A histogram for each diagnosis."""

    diagnoses: list[int]
    centres: Singles
    bars: str  # An SVG path.
    ticks: list[tuple[int, float]]

    def place(self, value: float) -> int:
        """A value beyond the bars goes on the outermost."""
        return round(np.interp(value, self.centres, _places(len(self.centres))))


@dataclass(frozen=True)
class Branch:
    node: Node
    boxes: list[Box | None]  # One for each rival.
    children: list["Branch"]
    value: float = np.nan  # This and the drawing are a measure's. It is corrected.
    drawing: Drawing | None = None

    @property
    def measures(self) -> int:
        return sum(child.measures for child in self.children) or 1


@dataclass(frozen=True)
class Comparison:
    """One diagnosis against each of its rivals, for one person."""

    index: Index
    readings: Readings
    pairs: list[int]
    reversed: Marks  # For each of those pairs: whether its index is high for the rival.

    def boxes(self, values: Singles, relevance: Singles) -> list[Box | None]:
        values = np.where(self.reversed, 1 - values, values)
        return [
            Box(value, weight, min(int(value * SHADES), SHADES - 1))
            if weight > 0 and not math.isnan(value)
            else None
            for value, weight in zip(values.tolist(), relevance.tolist(), strict=True)
        ]

    def branches(self, group: Node) -> list[Branch]:
        """Return the children that play a part, the most relevant first."""
        return sorted(
            (branch for branch in self._branches(group) if any(branch.boxes)),
            key=lambda branch: -sum(box.relevance for box in branch.boxes if box),
        )

    def _branches(self, group: Node) -> Iterator[Branch]:
        curves, values = self.index.curves[group.name], stack(group, self.readings)[:, 0]
        fitness, pairs = curves.fitness_of(values), np.array(self.pairs)
        for node, own in zip(group.children, self.index.outline.rows(group.children), strict=True):
            rows = own.start + pairs * node.paired
            shown = values[rows] if node.children else fitness[rows, pairs]
            boxes = self.boxes(shown, curves.relevance[rows, pairs])
            if node.children:
                yield Branch(node, boxes, self.branches(node))
            elif any(boxes):
                row = int(next(row for row, box in zip(rows, boxes, strict=True) if box))
                yield Branch(node, boxes, [], float(values[row]), _draw(curves, row))


def fingerprint(case: Case) -> dict[str, Any]:
    """Return what the template shows: the highest index's tree, unless the user chose another."""
    model = cast(Dsi, case.model)
    index, outline = model.index, model.index.outline
    readings = index.read(case.person)
    pairwise = index.pairwise(readings)
    totals = index.totals(pairwise)[:, 0]
    if np.isnan(totals[0]):
        return {"totals": {}}
    ranked = np.argsort(-totals, kind="stable").tolist()
    chosen = next((d for d in ranked if outline.diagnoses[d] == case.fields.get("dsi")), ranked[0])
    rivals = [rival for rival in ranked if rival != chosen]
    pairs = [outline.pairs.index(sorted([chosen, rival])) for rival in rivals]
    comparison = Comparison(index, readings, pairs, np.array(rivals) < chosen)
    boxes = comparison.boxes(pairwise[pairs, 0], np.ones(len(pairs), np.float32))
    band = model.description.record.band(float(totals.max()), index.best_relevance(readings))
    return {
        "live": case.live,
        "titles": TITLES,
        "diagnoses": outline.diagnoses,
        "totals": {outline.diagnoses[d]: float(totals[d]) for d in ranked},
        "chosen": outline.diagnoses[chosen],
        "asked": case.fields.get("dsi"),
        "rivals": [outline.diagnoses[rival] for rival in rivals],
        "root": Branch(outline.tree, boxes, comparison.branches(outline.tree)),
        "known": len(outline.measures),
        "given": case.person.table.iloc[0].to_dict(),
        "said": _wording(case),
        "band": band,
        "accuracy": band and wilson(band.right / band.people, band.people),
        "size": {"width": WIDTH, "row": ROW},
    }


def _wording(case: Case) -> Callable[[str, float], str]:
    categories = {one.name: one for one in case.manifest.inputs if one.variable.kind == "category"}

    def said(name: str, value: float) -> str:
        if name in categories:
            return in_words(categories[name], value)
        return f"{value:.0f}" if abs(value) >= 100 else f"{value:.3g}"

    return said


@lru_cache(maxsize=2048)  # The live page draws the same distributions at every change.
def _draw(curves: Curves, row: int) -> Drawing:
    """Few knots get a bar each. Otherwise the curves are cut into bars of one width."""
    centres = curves.knots[row][np.isfinite(curves.knots[row])]
    diagnoses = np.flatnonzero(curves.shares[row].any(axis=1))
    shares = curves.shares[row, diagnoses, : len(centres)]
    ticks = list(range(0, len(centres), -(-len(centres) // 8)))
    if not curves.categories[row] and len(centres) > 3:
        count = min(BARS, len(centres))
        knots, centres = centres, np.linspace(centres[0], centres[-1], count, dtype=np.float32)
        edges = (centres[1:] + centres[:-1]) / 2
        below = [np.interp(edges, knots, own.cumsum() - own / 2) for own in shares]
        shares, ticks = np.diff(below, prepend=0, append=1), [0, count // 2, count - 1]
    places = _places(len(centres)).round().astype(int).tolist()
    heights = (shares / shares.max(axis=1, keepdims=True) * (ROW - 3)).round().astype(int).tolist()
    bars = (
        f"M{x} {ROW * line}v-{height}"
        for line, own in enumerate(heights, 1)
        for x, height in zip(places, own, strict=True)
        if height
    )
    marks = [(places[tick], float(centres[tick])) for tick in ticks]
    return Drawing(diagnoses.tolist(), centres, "".join(bars), marks)


def _places(count: int) -> Singles:
    return ((np.arange(count) + 0.5) * WIDTH / count).astype(np.float32)
