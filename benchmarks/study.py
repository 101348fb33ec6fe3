"""Every command and step of a simulated study of tables, at several sizes, start-up included.

python -m benchmarks.study [PEOPLE ...]
"""

import sys
import tempfile
from contextlib import chdir
from pathlib import Path

import pandas as pd

from benchmarks import command_seconds
from demdx import layout

DEMDX = Path(sys.executable).with_name("demdx")
CONFIG = """\
cohorts: {{simulated: {{format: nacc, tables: results/simulated/nacc.csv}}}}
simulation: {{people: {people}}}
"""


def seconds(words: str) -> float:
    return command_seconds(DEMDX, *words.split())


def time_study(people: int) -> "pd.Series[float]":
    times = {"--help": seconds("--help"), "init": seconds("init .")}
    Path("config/config.yaml").write_text(CONFIG.format(people=people))
    times["run"] = seconds("run --cores=1")
    steps = pd.read_parquet(layout.PROVENANCE / "steps.parquet")
    times |= steps.groupby("step")["cpu_seconds"].sum().add_prefix("  ").to_dict()
    times["  Snakemake, and every step's imports"] = times["run"] - steps["cpu_seconds"].sum()
    times["run, with nothing to do"] = seconds("run --cores=1")
    times["check"] = seconds("check")
    times["largest job, GB"] = steps["memory_mb"].max() / 1000
    return pd.Series(times)


if __name__ == "__main__":
    columns = {}
    for size in map(int, sys.argv[1:] or [300, 3000, 30_000]):
        with tempfile.TemporaryDirectory() as folder, chdir(folder):
            columns[size] = time_study(size)
    print(f"CPU seconds, by the number of simulated people\n{pd.DataFrame(columns).round(1)}")
