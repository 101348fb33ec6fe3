"""Rankings of inputs by their Shapley values, and beeswarm plots of groups of people."""

from collections.abc import Iterator

import numpy as np

from demdx.reports.charts import Chart, Series
from demdx.reports.results import Results, Rows, Table, label_name, title

SHADES = ("#00224e", "#35456c", "#666970", "#a59c74", "#e1c020")  # From dark blue to yellow.
UNORDERED = "#cc79a7"  # For text and scans, which are neither low nor high.
RANKED = 5
LANES = (0, 0.2, -0.2, 0.36, -0.36)


def input_name(results: Results, name: str) -> str:
    labels = {one.name: one.label for one in results.plan.variables + results.plan.spare}
    return labels.get(name) or ("MRI scans" if name == "mri" else name)


def rankings(results: Results, model: str) -> Table:
    body = []
    for label, rows in results.probed(model, "ranking").by("label").items():
        cells = [
            f"{input_name(results, r.input)}\n{r.mean_absolute:.3f}" for r in rows.records[:RANKED]
        ]
        body.append([label_name(label), results.count(rows.records[0].people), *cells])
    places = range(1, max(map(len, body), default=0) - 1)
    return Table(["Diagnosis", "People", *(f"Rank {place}" for place in places)], body)


def beeswarms(results: Results, model: str) -> Iterator[Chart]:
    for label, rows in results.probed(model, "beeswarm").by("label").items():
        inputs, crowded = rows.by("input"), np.ptp([0, *rows.column("shapley")]) / 40
        series = [Series("", [0, 0], [-0.5, len(inputs) - 0.5], "guide")]
        series += [_swarm(dots, row, crowded) for row, dots in enumerate(inputs.values())]
        people = results.probed(model, "ranking").one(label=label).people
        about = (
            f"{title(model)}, {results.count(people)} people with this diagnosis. A dot is"
            f" {results.minimum} or more of them, from dark blue (a low input) to yellow (high)"
        )
        about += ". Pink inputs have no order" * (None in rows.column("percentile"))
        names = [input_name(results, name) for name in inputs]
        yield Chart(
            label_name(label), about, f"Shapley value for P({label})", "", series, rows=names
        )


def _swarm(dots: Rows, row: int, crowded: float) -> Series:
    """Move each dot to the first lane that has room for it."""
    x, y, last = dots.column("shapley"), [], dict.fromkeys(LANES, -np.inf)
    for value in x:
        lane = next(
            (n for n in LANES if value - last[n] >= crowded), min(last, key=last.__getitem__)
        )
        last[lane] = value
        y.append(row + lane)
    colours = [
        UNORDERED if share is None else SHADES[min(int(share * len(SHADES)), len(SHADES) - 1)]
        for share in dots.column("percentile")
    ]
    return Series("", x, y, "dots", colours=colours)
