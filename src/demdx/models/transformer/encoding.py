"""From people's tables and scans to the tensors that the network reads."""

from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import torch
from pydantic import BaseModel
from torch import Tensor

from demdx.models.interface import People

FEWEST = 5  # People behind any value that is saved. Fewer teach little, and could be told by it.


@dataclass(frozen=True)
class Batch:
    """Features in the encoding's order, numbers first, then a slot for each scan."""

    rows: Tensor  # people x features: each feature's row in the network's table of tokens
    values: Tensor  # people x numbers, standardized; 0 where missing
    present: Tensor  # people x (features + scan slots)
    scans: list[list[Path]]
    terms: Tensor  # people x the terms of the linear path

    def __len__(self) -> int:
        return len(self.scans)

    def take(self, people: Tensor) -> "Batch":
        scans = [self.scans[person] for person in people.tolist()]
        slots = self.rows.shape[1] + max(map(len, scans))
        present = self.present[people, :slots]
        return Batch(self.rows[people], self.values[people], present, scans, self.terms[people])

    def showing(self, present: Tensor) -> "Batch":
        return replace(self, present=present)

    def to(self, device: torch.device) -> "Batch":
        rows, values, present = (t.to(device) for t in (self.rows, self.values, self.present))
        return Batch(rows, values, present, self.scans, self.terms.to(device))

    def read_scans(self) -> Tensor:
        """Load the scans that are present, person by person, as scans x channels x positions."""
        shown = self.present[:, self.rows.shape[1] :].nonzero().tolist()
        arrays = np.stack([np.load(self.scans[person][slot]) for person, slot in shown])
        return torch.from_numpy(arrays).flatten(2).to(self.values.device)


class Encoding(BaseModel, frozen=True):
    """What the training people show of each input. Whatever too few show counts as missing."""

    numbers: dict[str, tuple[float, float]]  # Mean and standard deviation.
    categories: dict[str, list[float]]
    scan_channels: int | None

    @classmethod
    def learn(cls, train: People) -> "Encoding":
        numbers, categories, fewest = {}, {}, np.clip(len(train) // 4, 1, FEWEST)
        for variable in train.variables:
            seen = train.table[variable.name].dropna().to_numpy(float)
            if len(seen) >= fewest and variable.kind == "number":
                numbers[variable.name] = (seen.mean(), seen.std() if np.ptp(seen) else 1.0)
            levels, counts = np.unique(seen, return_counts=True)
            if variable.kind == "category" and (counts >= fewest).any():
                categories[variable.name] = levels[counts >= fewest].tolist()
        scan = next((scans[0].embedding for scans in train.scans if scans), None)
        channels = len(np.load(scan, mmap_mode="r")) if scan else None
        return cls(numbers=numbers, categories=categories, scan_channels=channels)

    @property
    def row_counts(self) -> list[int]:
        """How many rows of the table of tokens each feature has."""
        return [1] * len(self.numbers) + [len(levels) for levels in self.categories.values()]

    def encode(self, people: People) -> Batch:
        """The batch has no terms yet."""
        table = people.table.reindex(columns=[*self.numbers, *self.categories]).to_numpy(float)
        present = ~np.isnan(table)
        count = len(self.numbers)
        means, spreads = np.reshape(list(self.numbers.values()), (count, 2)).T
        values = np.nan_to_num((table[:, :count] - means) / spreads).astype(np.float32)
        rows = np.tile(np.cumsum([0, *self.row_counts])[:-1], (len(people), 1))
        for column, levels in enumerate(self.categories.values(), count):
            level = np.searchsorted(levels, table[:, column]).clip(max=len(levels) - 1)
            present[:, column] = np.take(levels, level) == table[:, column]
            rows[:, column] += level
        scans = [[s.embedding for s in own if self.scan_channels] for own in people.scans]
        counts = np.array([len(paths) for paths in scans])
        present = np.hstack([present, np.arange(counts.max(initial=0)) < counts[:, None]])
        tensors = [torch.from_numpy(np.ascontiguousarray(a)) for a in (rows, values, present)]
        return Batch(tensors[0], tensors[1], tensors[2], scans, torch.zeros(len(people), 0))


def mask_features(present: Tensor) -> Tensor:
    """Shuffle each person's n features and keep the first k, with k uniform in 1..n.

    No sort is needed: the rank of a randomly chosen feature in a random order is uniform.
    """
    order = torch.rand(present.shape, device=present.device)
    running = present.cumsum(dim=1)
    nth = (torch.rand(len(present), 1, device=present.device) * running[:, -1:]).long()
    pivot = (running <= nth).sum(dim=1, keepdim=True).clamp(max=present.shape[1] - 1)
    return present & (order <= order.gather(1, pivot))
