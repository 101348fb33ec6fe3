"""`demdx predict` and `serve` with a transformer trained on simulated people, and its coverage.

The peer is the same weights in PyTorch's encoder layer. Commands are timed whole, from cold.
"""

import contextlib
import copy
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
from dense_reference import DenseNetwork
from pyarrow import csv
from studies import MAIN, choose, train

from benchmarks import command_seconds, compare, cpu_seconds
from demdx import layout
from demdx.evaluation.conformal import conformal_limit
from demdx.models.folder import ModelFolder
from demdx.models.manifest import COVERAGE
from demdx.prediction.batch import Batch
from demdx.prediction.packing import pack_model
from demdx.prediction.predict import open_models
from demdx.simulate.cohort import MEMORY_CLINICS, simulate_cohort
from demdx.simulate.study import simulate_tables
from demdx.tables.harmonize import harmonize
from demdx.tables.mapping import load_mapping
from demdx.tables.task import DIAGNOSIS
from demdx.web.form import LivePage

TRAINED, PARTS, PART, PEER_PEOPLE = 3000, 5, 20_000, 64
CALIBRATIONS, CALIBRATED_ON = 20, 200
MODEL = Path("results/models/transformer")


def main() -> None:
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        train_model()
        write_tables()
        time_commands()
        time_live_page()
        covered = check_coverage()
    sys.exit(not covered)


def train_model() -> None:
    simulate_tables(TRAINED, 1, 0)
    cohort = {"format": "nacc", "tables": str(layout.SIMULATED_NACC)}
    train(choose({"cohorts": {"simulated": cohort}}))
    pack_model(MAIN.folder, "transformer", 0, 11, simulated=True)


def write_tables() -> None:
    """Write fresh people's first visits, as NACC exports them."""
    with Path("many.csv").open("wb") as file:
        for part in range(PARTS):
            export = simulate_cohort(MEMORY_CLINICS, PART, part + 1)[0].drop_duplicates("NACCID")
            export["NACCID"] += f"-{part}"
            table = pa.Table.from_pandas(export, preserve_index=False)
            csv.write_csv(table, file, csv.WriteOptions(include_header=not part))
    csv.write_csv(table.slice(0, 1), "one.csv")
    csv.write_csv(table.slice(0, 100), "hundred.csv")


def time_commands() -> None:
    def command(name: str) -> list:
        words = [sys.executable, "-c", "from demdx.cli import main; main()", "predict", MODEL]
        return [*words, "--table", f"{name}.csv", "--format", "nacc", "--out", name]

    def seconds(name: str) -> float:
        return command_seconds(*command(name))

    print(f"One person, with their page: {seconds('one'):.1f} s")
    print(f"100 people, with their pages: {seconds('hundred'):.1f} s")
    folder, rows = ModelFolder.open(MODEL), PARTS * PART
    some = Batch.read(Path("hundred")).people(folder.manifest).take(range(PEER_PEOPLE))
    dense = copy.deepcopy(folder.model)
    dense.classifier.network = DenseNetwork(dense.classifier.network)
    peer = cpu_seconds(lambda: dense.predict(some)) * rows / PEER_PEOPLE
    compare(f"{rows:,} people", seconds("many"), "TransformerEncoderLayer alone", peer)
    unlimited = {key: value for key, value in os.environ.items() if "_NUM_THREADS" not in key}
    start = time.monotonic()
    subprocess.run(command("many"), env=unlimited, check=True, capture_output=True)
    print(f"The same by the clock, on {os.cpu_count()} cores: {time.monotonic() - start:.1f} s")


def time_live_page() -> None:
    page = LivePage(open_models([MODEL]), Batch.read(Path("hundred")))
    times = sorted(
        cpu_seconds(lambda q=query: page.render(q, {"NACCAGE": "71.5"}, whole=False))
        for query in ({"token": "", "person": person} for person in page.people[:11])
    )
    print(f"A changed value: median {1000 * times[5]:.0f} ms, slowest {1000 * times[-1]:.0f} ms")


def check_coverage() -> bool:
    """Calibrate on some of the people with each diagnosis, and count how many others keep it."""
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
