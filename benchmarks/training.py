"""Training at the paper's size, and a step of the closed form against PyTorch's encoder layer."""

import copy
import sys
import time

import numpy as np
import pandas as pd
import torch
from dense_reference import DenseNetwork

from benchmarks import compare, cpu_seconds
from demdx.models.interface import FitOptions, People
from demdx.models.transformer.model import Transformer
from demdx.models.transformer.training import Trainer
from demdx.selection.inputs import InputSettings
from demdx.tables.dictionary import definitions
from demdx.tables.task import DIAGNOSIS

PEOPLE, STEPS = 128, 100
STUDY = 45_000


def main() -> None:
    random, paper = np.random.default_rng(0), InputSettings(add=["caution"])
    inputs = [d for d in definitions().values() if not paper.reason_against(d.variable)]
    table = pd.DataFrame(
        {
            d.variable.name: random.choice(d.codes or np.arange(d.low, d.high + 1), STUDY) * 1.0
            for d in inputs
        }
    )
    answers = pd.DataFrame((random.random((STUDY, 13)) < 0.3) * 1.0, columns=DIAGNOSIS.labels)
    people = People(DIAGNOSIS, [d.variable for d in inputs], table, answers, [[]] * STUDY)
    train, validation = map(people.take, np.split(np.arange(STUDY * 4 // 5), [STUDY * 3 // 5]))
    options, start = FitOptions("benchmark", 0, "cpu", {"preset": "paper"}), time.process_time()
    model = Transformer.fit(train, validation, options)
    minutes = (time.process_time() - start) / 60
    print(f"{STUDY:,} people, {model.description.settings.epochs} epochs: {minutes:.1f} minutes")

    ours, about = model.classifier, model.description
    dense, settings = copy.deepcopy(ours), about.settings
    dense.network = DenseNetwork(ours.network)
    batch = about.encoding.encode(people.take(np.arange(PEOPLE)))
    labels = torch.tensor(answers[:PEOPLE].to_numpy("f"))

    difference = (ours.eval().network(batch) - dense.eval().network(batch)).abs().max().item()
    fast, slow = (Trainer(one.train(), labels, settings) for one in (ours, dense))
    seconds = cpu_seconds(lambda: [fast.step(batch, labels) for _ in range(STEPS)]) / STEPS
    peer = cpu_seconds(lambda: slow.step(batch, labels), repeats=1)
    step = f"Training step, batch {PEOPLE}, {len(inputs)} features"
    compare(step, seconds, "TransformerEncoderLayer", peer)
    print(f"Largest difference between the logits: {difference:.1e}")
    sys.exit(difference > 1e-5)


if __name__ == "__main__":
    main()
