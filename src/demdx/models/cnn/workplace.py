"""What a fit keeps on disk while it runs: its scans uncompressed, and its latest epoch."""

import hashlib
import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Self

import numpy as np
import torch
from torch import Tensor

from demdx.fingerprints import code_hash
from demdx.models.cnn.scans import Grid
from demdx.models.cnn.targets import by_scan, targets
from demdx.models.interface import FitOptions, People


@dataclass(frozen=True)
class Examples:
    """Scans that are read a batch at a time. Decompressing them would take longer than a step."""

    paths: list[Path]
    wanted: Tensor
    weights: Tensor

    @classmethod
    def unpack(cls, people: People, grid: Grid, folder: Path) -> Self:
        folder.mkdir(parents=True, exist_ok=True)
        scans = [scan for own in people.scans for scan in own]
        paths = [folder / f"{place}.npy" for place in range(len(scans))]
        for scan, path in zip(scans, paths, strict=True):
            if not path.exists():
                np.save(partial := folder / "partial.npy", grid.read(scan).numpy())
                partial.replace(path)
        return cls(paths, *by_scan(people))

    def __len__(self) -> int:
        return len(self.paths)

    def scans(self, places: Iterable[int]) -> Tensor:
        return torch.from_numpy(np.stack([np.load(self.paths[n], mmap_mode="r") for n in places]))


@dataclass(frozen=True)
class Workplace:
    grid: Grid
    train: Examples
    validation: Examples
    checkpoint: Path

    @classmethod
    @contextmanager
    def open(
        cls, train: People, validation: People, grid: Grid, options: FitOptions
    ) -> Iterator[Self]:
        """Take up what an interrupted fit left in `options.work`, if it was this very fit."""
        with TemporaryDirectory() as spare:
            root = options.work or Path(spare)
            folder = root / _fingerprint((train, validation), options)
            if not folder.exists():
                shutil.rmtree(root, ignore_errors=True)
            yield cls(
                grid,
                Examples.unpack(train, grid, folder / "train"),
                Examples.unpack(validation, grid, folder / "validation"),
                folder / "checkpoint.safetensors",
            )


def _fingerprint(groups: Iterable[People], options: FitOptions) -> str:
    facts: list[object] = [code_hash("demdx.models.cnn.training"), options.seed, options.settings]
    for people in groups:
        files = [
            [(s.corrected, s.corrected.stat().st_mtime_ns) for s in own] for own in people.scans
        ]
        facts += [files, targets(people).to_numpy().tolist()]
    return hashlib.sha256(repr(facts).encode()).hexdigest()[:16]
