"""The methods, behind one interface. Adding one takes a module and a line in `METHODS`."""

import importlib
from dataclasses import dataclass
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from demdx.models.interface import Model


@dataclass(frozen=True)
class Method:
    """What the workflow must know of a method without importing it."""

    title: str
    module: str
    class_name: str
    embeddings: bool = False  # Whether it takes scans' embeddings beside the tables.
    saved: bool = True  # Comparison baselines are scored, and not saved.

    def load(self) -> "type[Model]":
        model: type[Model] = getattr(importlib.import_module(self.module), self.class_name)
        return model


METHODS = {
    "transformer": Method(
        "Transformer", "demdx.models.transformer.model", "Transformer", embeddings=True
    ),
    "logistic": Method("Logistic regression", "demdx.models.logistic", "Logistic", saved=False),
}
