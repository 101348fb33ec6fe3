"""A Bayesian network as cards in columns, each with its states' probabilities, and their links."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
from markupsafe import Markup

from demdx.arrays import Floats
from demdx.models.bayesnet.network import Network
from demdx.models.bayesnet.whatif import Chosen
from demdx.reports.pages import render

COLUMNS = (
    {"risk": "Risk factors", "comorbidity": "Comorbidity", "treatment": "Treatments"},
    {"condition": "Conditions", "complication": "Complications"},
    {"symptom": "Signs and symptoms"},
    {"test": "Tests"},
)
WIDTH, ACROSS, DOWN = 154, 26, 8  # A card's width, and the gaps between cards, in pixels.
LINE, HEADING = 17, 24


@dataclass(frozen=True)
class Link:
    parent: str
    child: str
    source: str
    path: str


def draw_network(
    network: Network,
    chances: Mapping[str, Floats],
    chosen: Chosen | None = None,
    entered: Mapping[str, str] | None = None,
) -> Markup:
    """Mark the findings that are `chosen`. Given those `entered` by hand, add controls."""
    places, headings, height = _layout(network)
    links = [
        Link(parent, name, source, _arrow(places[parent], places[name]))
        for name, node in network.nodes.items()
        for parent, source in node.parents.items()
    ]
    return render(
        "methods/network_graph.html",
        nodes=network.nodes,
        chances=chances,
        chosen=chosen or {},
        entered=entered,
        places=places,
        headings=headings,
        links=links,
        size=(len(COLUMNS) * (WIDTH + ACROSS) - ACROSS // 2, height),
        card=(WIDTH, LINE),
        percent=percent,
    )


def percent(chance: float, digits: int = 4) -> str:
    """Write significant digits, and never round to a certainty."""
    share = 100 * round(float(chance), 12)
    text = np.format_float_positional(share, digits, fractional=False, trim="-")
    if 0 < share < 0.0001:
        return "<0.0001%"
    return f">{100 - 10 ** (2 - digits):g}%" if text == "100" and share < 100 else f"{text}%"


def _layout(
    network: Network,
) -> tuple[dict[str, tuple[int, int]], dict[str, tuple[int, int]], int]:
    """Return the top left corner of each card and of each heading, and the whole height."""
    places, headings, height = {}, {}, 0
    for column, roles in enumerate(COLUMNS):
        x, y = column * (WIDTH + ACROSS), 0
        for role, heading in roles.items():
            if names := [name for name, node in network.nodes.items() if node.role == role]:
                headings[heading], y = (x, y), y + HEADING
            for name in names:
                places[name], y = (x, y), y + LINE * (network.sizes[name] + 1) + DOWN
        height = max(height, y)
    return places, headings, height


def _arrow(start: tuple[int, int], end: tuple[int, int]) -> str:
    """Curve from the side of one card's title to that of another's, or loop within a column."""
    leaves = 1 if start[0] <= end[0] else -1
    arrives = -1 if start[0] < end[0] else 1
    x, y = start[0] + WIDTH * (leaves > 0), start[1] + LINE // 2 + 3
    to_x, to_y = end[0] + WIDTH * (arrives > 0), end[1] + LINE // 2 - 3
    bend = f"C{x + leaves * 16} {y} {to_x + arrives * 16} {to_y} {to_x} {to_y}"
    return f"M{x} {y}{bend}m{arrives * 5} -3l{-arrives * 5} 3l{arrives * 5} 3"
