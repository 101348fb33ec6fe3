"""The regions of the Neuromorphometrics atlas. Loading this imports nothing heavy."""

import csv
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

LOBES = ("frontal", "parietal", "temporal", "occipital", "insula")


@dataclass(frozen=True)
class Region:
    """One side of a structure, or a structure on the midline."""

    number: int  # Its value in label images, where 0 is no region.
    name: str
    tissue: str  # grey, white, fluid, or mixed where grey and white matter interleave
    lobe: str | None

    @property
    def label(self) -> str:
        """The name for a reader, such as "Hippocampus, left"."""
        name = self.name.replace("_left", ", left").replace("_right", ", right")
        return name.replace("_", " ").capitalize()

    @property
    def has_grey(self) -> bool:
        return self.tissue in ("grey", "mixed")


def _read_regions() -> Iterator[Region]:
    with Path(__file__).with_name("regions.csv").open(encoding="utf-8") as file:
        for row in csv.DictReader(file):
            for side, suffix in (("left", "_left"), ("right", "_right"), ("midline", "")):
                if number := row[side]:
                    name = row["name"] + suffix
                    yield Region(int(number), name, row["tissue"], row["lobe"] or None)


REGIONS = {region.name: region for region in _read_regions()}
TOTALS = ("intracranial", "grey_matter", "white_matter", "csf")
