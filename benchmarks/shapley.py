"""Shapley values in one pass, against the same estimator through PyTorch's encoder layer.

The dense layer is timed on two orders of one person's inputs, and scaled to as many as demdx does.
"""

import copy
import sys
from pathlib import Path
from types import SimpleNamespace

from measure import compare, cpu_seconds, use_one_core

FEATURES, PEOPLE, ORDERS, PEER_ORDERS = 250, 8, 64, 2


def main() -> None:
    use_one_core()
    sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
    import numpy as np
    import pandas as pd
    from dense_reference import DenseNetwork

    from demdx.explain.shapley import explain
    from demdx.models.interface import FitOptions, People
    from demdx.models.transformer.model import Transformer
    from demdx.tables.dictionary import Variable
    from demdx.tables.task import DIAGNOSIS

    random = np.random.default_rng(0)
    variables = [Variable(f"x{n}", "a", "category" if n % 3 else "number") for n in range(FEATURES)]
    table = pd.DataFrame({v.name: random.integers(0, 4, PEOPLE) * 1.0 for v in variables})
    labels = pd.DataFrame(np.eye(13)[np.arange(PEOPLE) % 3], columns=DIAGNOSIS.labels)
    people = People(DIAGNOSIS, variables, table, labels, [[]] * PEOPLE)
    ours = Transformer.fit(people, people, FitOptions("benchmark", 0, "cpu", {"epochs": 3}))
    twin = copy.deepcopy(ours)
    twin.classifier.network = DenseNetwork(ours.classifier.network)
    dense, first = SimpleNamespace(predict=twin.predict), people.take(np.array([0]))

    found = [explain(ours, first, PEER_ORDERS, 0)]
    seconds = cpu_seconds(lambda: explain(ours, people, ORDERS, 0)) / PEOPLE
    peer = cpu_seconds(lambda: found.append(explain(dense, first, PEER_ORDERS, 0)), repeats=1)
    step = f"Shapley values of one person, {FEATURES} features, {ORDERS} orders"
    compare(step, seconds, "TransformerEncoderLayer", peer * ORDERS / PEER_ORDERS)
    difference = abs(found[0].values - found[1].values).max()
    print(f"Largest difference between the values: {difference:.1e}")
    sys.exit(bool(difference > 1e-5))


if __name__ == "__main__":
    main()
