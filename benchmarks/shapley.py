"""Shapley values in one pass, against the same estimator through PyTorch's encoder layer.

The dense layer is timed on two orders of one person's inputs, and scaled to as many as demdx does.
"""

import copy
import sys
from types import SimpleNamespace

import numpy as np
import pandas as pd
from dense_reference import DenseNetwork

from benchmarks import compare, cpu_seconds
from demdx.explain.shapley import explain
from demdx.models.interface import FitOptions, People
from demdx.models.transformer.model import Transformer
from demdx.tables.dictionary import Variable
from demdx.tables.task import DIAGNOSIS

FEATURES, STUDY, PEOPLE, ORDERS, PEER_ORDERS = 250, 300, 8, 64, 2


def main() -> None:
    random = np.random.default_rng(0)
    variables = [Variable(f"x{n}", "a", "category" if n % 3 else "number") for n in range(FEATURES)]
    table = pd.DataFrame({v.name: random.integers(0, 4, STUDY) * 1.0 for v in variables})
    answers = np.hstack([np.eye(3)[np.arange(STUDY) % 3], random.random((STUDY, 10)) < 0.3])
    labels = pd.DataFrame(answers, columns=DIAGNOSIS.labels)
    study = People(DIAGNOSIS, variables, table, labels, [[]] * STUDY)
    ours, default = (
        Transformer.fit(study, study, FitOptions("benchmark", 0, "cpu", settings))
        for settings in ({"preset": "paper", "epochs": 3}, {"patience": 1})
    )
    people = study.take(np.arange(PEOPLE))
    twin = copy.deepcopy(ours)
    twin.classifier.network = DenseNetwork(ours.classifier.network)
    dense, first = SimpleNamespace(predict=twin.predict), people.take(np.array([0]))

    found = [explain(ours, first, PEER_ORDERS, 0)]
    seconds = cpu_seconds(lambda: explain(ours, people, ORDERS, 0)) / PEOPLE
    peer = cpu_seconds(lambda: found.append(explain(dense, first, PEER_ORDERS, 0)), repeats=1)
    step = f"Shapley values of one person, {FEATURES} features, {ORDERS} orders"
    compare(step, seconds, "TransformerEncoderLayer", peer * ORDERS / PEER_ORDERS)
    seconds = cpu_seconds(lambda: explain(default, people, ORDERS, 0)) / PEOPLE
    print(f"The same under the default preset, with its trees: {seconds:.3g} s")
    difference = abs(found[0].values - found[1].values).max()
    print(f"Largest difference between the values: {difference:.1e}")
    sys.exit(bool(difference > 1e-5))


if __name__ == "__main__":
    main()
