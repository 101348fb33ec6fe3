"""The one way to draw: a chart is series of points, and becomes an SVG that stands alone."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from textwrap import shorten, wrap
from typing import Any, Literal

import numpy as np
from markupsafe import Markup
from numpy.typing import ArrayLike

from demdx.reports.pages import render

# Okabe and Ito's colours, which colour-blind readers can tell apart. Dashes and shapes differ too.
COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#000000")
DASHES = ("none", "6 2", "2 2", "7 2 2 2", "10 3")
SHAPES = (
    "m-3 0a3 3 0 1 0 6 0a3 3 0 1 0-6 0",
    "m-2.7-2.7h5.4v5.4h-5.4z",
    "m0-3.6l3.5 6.3h-7z",
    "m0-3.8l3.8 3.8-3.8 3.8-3.8-3.8z",
    "m0 3.6l3.5-6.3h-7z",
)
GUIDE = "#78828f"
LETTER, LINE = 5.8, 14  # The width and height of text.
Limits = tuple[float, float]


@dataclass(frozen=True)
class Series:
    name: str  # In the legend, unless it is empty.
    x: ArrayLike
    y: ArrayLike
    kind: Literal["line", "dots", "line and dots", "guide"] = "line"
    style: int = 0
    spans: Sequence[Limits] = ()  # Along x, for each point.
    colours: Sequence[str] = ()  # For each point, in place of the style's.


@dataclass(frozen=True)
class Chart:
    title: str
    subtitle: str
    x_label: str
    y_label: str
    series: Sequence[Series]
    x_limits: Limits | None = None
    y_limits: Limits | None = None
    rows: Sequence[str] = ()  # The names of y = 0, 1, ... from the top, in place of an axis.


@dataclass
class Gallery:
    """Draws a page's charts, and keeps each as a file to download."""

    folder: Path
    prefix: str
    simulated: bool
    written: list[Path] = field(default_factory=list)

    def add(self, chart: Chart) -> tuple[Markup, str]:
        """Return the chart as markup, and its file's address from the page."""
        drawing = draw(chart, self.simulated)
        words = re.sub(r"[^a-z0-9]+", "-", chart.title.lower())[:40].strip("-")
        path = self.folder / f"{self.prefix}-{len(self.written) + 1:03d}-{words}.svg"
        path.write_text(drawing, encoding="utf-8")
        self.written.append(path)
        return drawing, f"{self.folder.name}/{path.name}"


def forest(
    title: str,
    subtitle: str,
    x_label: str,
    points: dict[str, dict[str, tuple[float, float, float]]],
    guide: float | None = None,
    limits: Limits | None = None,
) -> Chart:
    """Chart values with their intervals, given by series and then by row."""
    rows = list(dict.fromkeys(row for some in points.values() for row in some))
    series = [] if guide is None else [Series("", [guide] * 2, [-0.5, len(rows) - 0.5], "guide")]
    for style, (name, some) in enumerate(points.items()):
        shift = 0.7 * ((style + 0.5) / len(points) - 0.5)
        x, y = [one[0] for one in some.values()], [rows.index(row) + shift for row in some]
        series.append(Series(name, x, y, "dots", style, [one[1:] for one in some.values()]))
    return Chart(title, subtitle, x_label, "", series, limits, rows=rows)


def draw(chart: Chart, simulated: bool) -> Markup:
    rows = [name if len(name) <= 40 else name[:39] + "…" for name in chart.rows]
    width = 440 if rows else 260
    left = 18 + 0.93 * LETTER * max(map(len, rows)) if rows else 48
    headings = [(shorten(chart.title, int(width / 6.6)), "bold")]
    about = ". ".join(filter(None, ["Simulated data" * simulated, chart.subtitle]))
    headings += [(line, "normal") for line in wrap(about, int(width / 5.4))]
    top, right = LINE * len(headings) + 12, width - 14
    per_row = max(22, 10 * sum(bool(one.spans) for one in chart.series))
    bottom = top + (per_row * len(rows) or 180)
    x_values = [v for one in chart.series for v in (one.x, np.ravel(one.spans))]
    across = _Axis.fitting(chart.x_limits, x_values, (left, right))
    up = (
        _Axis((-0.5, len(rows) - 0.5), (top, bottom))
        if rows
        else _Axis.fitting(chart.y_limits, [one.y for one in chart.series], (bottom, top))
    )
    legend = _legend(chart.series, width, bottom + 48)
    return render(
        "chart.svg",
        chart=chart,
        headings=headings,
        box={"left": round(left), "right": right, "top": top, "bottom": bottom},
        size=(width, (legend[-1]["y"] if legend else bottom + 32) + 10),
        x_ticks=across.ticks(),
        y_ticks=list(zip(up.place(range(len(rows))), rows, strict=True)) or up.ticks(),
        marks=[_mark(one, across, up) for one in chart.series],
        legend=legend,
    )


@dataclass(frozen=True)
class _Axis:
    limits: Limits
    ends: Limits  # In the drawing.

    @classmethod
    def fitting(cls, limits: Limits | None, values: list[Any], ends: Limits) -> "_Axis":
        if limits is None:
            every = np.concatenate([np.asarray(some, float) for some in values])
            margin = 0.05 * (np.ptp(every) or 1)
            limits = every.min() - margin, every.max() + margin
        return cls(limits, ends)

    def place(self, values: ArrayLike) -> list[float]:
        """Values beyond the limits go on the edge."""
        places: list[float] = np.interp(np.ravel(values), self.limits, self.ends).round(1).tolist()
        return places

    def ticks(self) -> list[tuple[float, str]]:
        low, high = self.limits
        unit = 10 ** math.floor(math.log10((high - low) / 5))
        step = next(unit * size for size in (1, 2, 5, 10) if (high - low) / (unit * size) <= 5.5)
        values = step * np.arange(math.ceil(low / step - 1e-9), math.floor(high / step + 1e-9) + 1)
        return list(zip(self.place(values), (f"{value:g}" for value in values), strict=True))


def _look(series: Series) -> dict[str, Any]:
    guide, style = series.kind == "guide", series.style
    return {
        "colour": GUIDE if guide else COLOURS[style % len(COLOURS)],
        "dashes": DASHES[(style + 2 * guide) % len(DASHES)],
        "width": 1 if guide else 1.7,
        "line": series.kind != "dots",
        "shape": SHAPES[style % len(SHAPES)] if "dots" in series.kind else None,
    }


def _mark(series: Series, across: _Axis, up: _Axis) -> dict[str, Any]:
    x, y = across.place(series.x), up.place(series.y)
    look, ends = _look(series), across.place(series.spans)
    dots: dict[str, str] = {}
    for index, colour in enumerate(series.colours or [look["colour"]] * len(x)):
        dots[colour] = dots.get(colour, "") + f"M{x[index]:g} {y[index]:g}{look['shape']}"
    spans = zip(ends[::2], ends[1::2], y, strict=False)
    return look | {
        "points": " ".join(f"{one:g},{other:g}" for one, other in zip(x, y, strict=True)),
        "dots": dots if look["shape"] else {},
        "spans": "".join(f"M{low:g} {level:g}H{high:g}" for low, high, level in spans),
    }


def _legend(series: Sequence[Series], width: int, y: int) -> list[dict[str, Any]]:
    entries, x = [], 6.0
    for one in (one for one in series if one.name):
        name = one.name[: int(width / LETTER) - 6]
        if x > 6 and x + 24 + LETTER * len(name) > width:
            x, y = 6.0, y + LINE
        entries.append(_look(one) | {"name": name, "x": round(x), "y": y})
        x += 30 + LETTER * len(name)
    return entries
