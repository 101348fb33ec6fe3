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
    description: str  # A sentence for the report's methods.
    reference: str = ""  # What that sentence cites, unless it is Xue or Qiu et al.
    embeddings: bool = False  # Whether it takes scans' embeddings beside the tables.
    saved: bool = True  # Comparison baselines are scored, and not saved.

    def load(self) -> "type[Model]":
        model: type[Model] = getattr(importlib.import_module(self.module), self.class_name)
        return model


METHODS = {
    "transformer": Method(
        "Transformer",
        "demdx.models.transformer.model",
        "Transformer",
        "The transformer of Xue et al. (2024) had one encoder layer over a token for each input;"
        " it was trained with inputs masked at random, and the best epoch on validation was kept.",
        embeddings=True,
    ),
    "catboost": Method(
        "CatBoost",
        "demdx.models.boosting",
        "CatBoost",
        "CatBoost (Prokhorenkova et al., 2018) was fitted to the tables for each label, at its"
        " default settings, and stopped early on the validation people.",
        "Prokhorenkova et al. CatBoost: unbiased boosting with categorical features."
        " NeurIPS (2018).",
    ),
    "logistic": Method(
        "Logistic regression",
        "demdx.models.logistic",
        "Logistic",
        "A penalized logistic regression was fitted to the tables for each label, with missing"
        " numbers set to the training median.",
        saved=False,
    ),
}
