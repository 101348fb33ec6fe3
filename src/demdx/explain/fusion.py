"""What fusion rests on: TreeSHAP for its trees, and DeepLIFT for the CNN inside it."""

from dataclasses import replace
from pathlib import Path
from typing import cast

from demdx.evaluation.estimates import Estimator
from demdx.explain import cnn, trees
from demdx.explain.probe import Fitted
from demdx.models.fusion.model import Fusion


def probe(fitted: Fitted, estimator: Estimator, out: Path) -> None:
    networks = {fit: cast(Fusion, model).cnn for fit, model in fitted.models.items()}
    cnn.probe(replace(fitted, models=dict(networks)), estimator, out)
    trees.probe(fitted, estimator, out)
