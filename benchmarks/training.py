"""A training step at the paper's size: the closed form against PyTorch's encoder layer."""

import copy
import sys
from pathlib import Path

from measure import compare, cpu_seconds, use_one_core

PEOPLE, STEPS = 128, 100


def main() -> None:
    use_one_core()
    sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
    import numpy as np
    import pandas as pd
    import torch
    from dense_reference import DenseNetwork

    from demdx.models.interface import People
    from demdx.models.transformer.classifier import Classifier
    from demdx.models.transformer.encoding import Encoding
    from demdx.models.transformer.settings import TransformerSettings
    from demdx.models.transformer.training import Trainer
    from demdx.selection.inputs import InputSettings
    from demdx.tables.dictionary import definitions
    from demdx.tables.task import DIAGNOSIS

    random, paper = np.random.default_rng(0), InputSettings(add=["caution"])
    inputs = [d for d in definitions().values() if not paper.reason_against(d.variable)]
    table = pd.DataFrame(
        {
            d.variable.name: random.choice(d.codes or np.arange(d.low, d.high + 1), PEOPLE)
            for d in inputs
        }
    )
    people = People(DIAGNOSIS, [d.variable for d in inputs], table, pd.DataFrame(), [[]] * PEOPLE)
    labels = torch.tensor(random.random((PEOPLE, 13)) < 0.3).float()
    settings = TransformerSettings.model_validate({"preset": "paper"})
    ours = Classifier(Encoding.learn(people), DIAGNOSIS, list(DIAGNOSIS.stages), settings)
    dense = copy.deepcopy(ours)
    dense.network = DenseNetwork(ours.network)
    batch = ours.encode(people)

    difference = (ours.eval().network(batch) - dense.eval().network(batch)).abs().max().item()
    fast, slow = (Trainer(model.train(), labels, settings) for model in (ours, dense))
    seconds = cpu_seconds(lambda: [fast.step(batch, labels) for _ in range(STEPS)]) / STEPS
    peer = cpu_seconds(lambda: slow.step(batch, labels))
    step = f"Training step, batch {PEOPLE}, {len(inputs)} features"
    compare(step, seconds, "TransformerEncoderLayer", peer)
    print(f"Largest difference between the logits: {difference:.1e}")
    sys.exit(difference > 1e-5)


if __name__ == "__main__":
    main()
