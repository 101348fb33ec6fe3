"""The network of regions whose shares in a score rise and fall together."""

from collections import defaultdict
from collections.abc import Iterator

import numpy as np

from demdx.morphometry.atlas import REGIONS
from demdx.reports.charts import Chart, Series
from demdx.reports.results import Rows, Table

LINKS, HUBS = 25, 4
AXES = {"x": "Left to right (mm)", "y": "Back to front (mm)", "z": "Low to high (mm)"}
EXTENT = {"x": (0, 72), "y": (-17, 90), "z": (10, 70)}  # The brain's middle and half its size.
VIEWS = {"From above": ("x", "y"), "From the side": ("y", "z")}
POSITIVE, NEGATIVE = 0, 1  # Styles.


def views(name: str, regions: Rows, links: Rows) -> Iterator[Chart]:
    """Draw the first `links`, which are the strongest, between the centres of `regions`."""
    strongest = links.records[:LINKS]
    ends = [[regions.one(region=end) for end in (row.region, row.other)] for row in strongest]
    turn = np.linspace(0, 2 * np.pi, 60)
    for view, axes in VIEWS.items():
        (x, width), (y, height) = (EXTENT[axis] for axis in axes)
        series = [Series("", x + width * np.cos(turn), y + height * np.sin(turn), "guide")]
        legend = {POSITIVE: "Together", NEGATIVE: "Opposed"}
        for row, pair in zip(strongest, ends, strict=True):
            style = POSITIVE if row.correlation > 0 else NEGATIVE
            across, up = (Rows(pair).column(axis) for axis in axes)
            series.append(Series(legend.pop(style, ""), across, up, style=style))
        across, up = (Rows([end for pair in ends for end in pair]).column(axis) for axis in axes)
        series.append(Series("", across, up, "dots", colours=["#000000"] * len(up)))
        limits = (x - 105, x + 105), (y - 95, y + 95)
        yield Chart(name, view, AXES[axes[0]], AXES[axes[1]], series, *limits)


def hubs(groups: dict[str, Rows]) -> Table:
    """Name each group's regions of the highest weighted degree, and its strongest link."""
    body = []
    for name, links in groups.items():
        degrees: dict[str, float] = defaultdict(float)
        for row in links.records[:LINKS]:
            for end in (row.region, row.other):
                degrees[end] += abs(row.correlation)
        first, ranked = links.records[0], sorted(degrees, key=lambda end: -degrees[end])[:HUBS]
        pair = " with ".join(REGIONS[end].label for end in (first.region, first.other))
        cells = (f"{REGIONS[end].label}\n{degrees[end]:.1f}" for end in ranked)
        body.append([name, f"{pair}\nr = {first.correlation:+.2f}", *cells])
    return Table(["Diagnosis", "Strongest link", *(f"Hub {n + 1}" for n in range(HUBS))], body)
