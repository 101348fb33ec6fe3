"""`demdx predict` and `serve` with a transformer trained on simulated people, and its coverage.

The peer is the same weights in PyTorch's encoder layer. Commands are timed whole, from cold.
"""

import contextlib
import copy
import subprocess
import sys
import tempfile
from pathlib import Path

from measure import compare, cpu_seconds, use_one_core

TRAINED, PARTS, PART, PEER_PEOPLE = 3000, 5, 20_000, 64
CALIBRATIONS, CALIBRATED_ON = 20, 200
MODEL = Path("results/models/transformer")


def main() -> None:
    use_one_core()
    sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "tests"))
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        train_model()
        write_tables()
        time_commands()
        time_live_page()
        covered = check_coverage()
    sys.exit(not covered)


def train_model() -> None:
    from studies import MAIN, choose, train

    from demdx import layout
    from demdx.prediction.packing import pack_model
    from demdx.simulate.study import simulate_tables

    simulate_tables(TRAINED, 1, 0)
    cohort = {"format": "nacc", "tables": str(layout.SIMULATED_NACC)}
    train(choose({"cohorts": {"simulated": cohort}, "transformer": {"epochs": 30}}))
    pack_model(MAIN.folder, "transformer", 0, 11, simulated=True)


def write_tables() -> None:
    """Write fresh people's first visits, as NACC exports them."""
    import pyarrow as pa
    from pyarrow import csv

    from demdx.simulate.cohort import MEMORY_CLINICS, simulate_cohort

    with Path("many.csv").open("wb") as file:
        for part in range(PARTS):
            export = simulate_cohort(MEMORY_CLINICS, PART, part + 1)[0].drop_duplicates("NACCID")
            export["NACCID"] += f"-{part}"
            table = pa.Table.from_pandas(export, preserve_index=False)
            csv.write_csv(table, file, csv.WriteOptions(include_header=not part))
    csv.write_csv(table.slice(0, 1), "one.csv")
    csv.write_csv(table.slice(0, 100), "hundred.csv")


def time_commands() -> None:
    from dense_reference import DenseNetwork

    from demdx.models.folder import ModelFolder
    from demdx.prediction.batch import Batch

    def seconds(name: str) -> float:
        command = [sys.executable, "-c", "from demdx.cli import main; main()", "predict", MODEL]
        command += ["--table", f"{name}.csv", "--format", "nacc", "--out", name]
        return cpu_seconds(lambda: subprocess.run(command, check=True, capture_output=True), 1)

    print(f"One person, with their page: {seconds('one'):.1f} s")
    print(f"100 people, with their pages: {seconds('hundred'):.1f} s")
    folder, rows = ModelFolder.open(MODEL), PARTS * PART
    some = Batch.read(Path("hundred")).people(folder.manifest).take(range(PEER_PEOPLE))
    dense = copy.deepcopy(folder.model)
    dense.classifier.network = DenseNetwork(dense.classifier.network)
    peer = cpu_seconds(lambda: dense.predict(some)) * rows / PEER_PEOPLE
    compare(f"{rows:,} people", seconds("many"), "TransformerEncoderLayer alone", peer)


def time_live_page() -> None:
    from demdx.prediction.batch import Batch
    from demdx.prediction.predict import open_models
    from demdx.web.form import LivePage

    page = LivePage(open_models([MODEL]), Batch.read(Path("hundred")))
    times = sorted(
        cpu_seconds(lambda q=query: page.render(q, {"NACCAGE": "71.5"}, whole=False))
        for query in ({"token": "", "person": person} for person in page.people[:11])
    )
    print(f"A changed value: median {1000 * times[5]:.0f} ms, slowest {1000 * times[-1]:.0f} ms")


def check_coverage() -> bool:
    """Calibrate on some of the people with each diagnosis, and count how many others keep it."""
    import numpy as np
    import pandas as pd

    from demdx.evaluation.conformal import conformal_limit
    from demdx.models.manifest import COVERAGE
    from demdx.tables.harmonize import harmonize
    from demdx.tables.mapping import load_mapping
    from demdx.tables.task import DIAGNOSIS

    visits = harmonize(load_mapping("nacc"), Path("many.csv")).visits
    scored, random, kept = pd.read_parquet("many/predictions.parquet"), np.random.default_rng(0), {}
    for label in DIAGNOSIS.labels:
        chances = scored.loc[visits[f"label_{label}"] == 1, f"p_{label}"].to_numpy()
        splits = (
            np.split(random.permutation(chances), [CALIBRATED_ON]) for _ in range(CALIBRATIONS)
        )
        kept[label] = np.mean(
            [(new >= conformal_limit(old, COVERAGE)).mean() for old, new in splits]
        )
    print("Kept:", ", ".join(f"{label} {share:.1%}" for label, share in kept.items()))
    return all(0.89 <= share <= 0.92 for share in kept.values())


if __name__ == "__main__":
    main()
