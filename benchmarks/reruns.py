"""Time a run that has nothing to do, on many scans, against a plain four-rule workflow.

    python -m benchmarks.reruns [SCANS]

The study uses SynthStrip and FSL, so each scan has four jobs. Their results are placeholders with
true receipts; the tables, the model and the report are real.
"""

import os
import re
import subprocess
import sys
import tempfile
import time
from contextlib import chdir
from pathlib import Path

import numpy as np
import yaml
from PIL import Image
from studies import clinic_table, write_clinic

from benchmarks import CHECKOUT, compare
from demdx.cli import init

TESTS = CHECKOUT / "tests"


PLACEHOLDERS = """
def tell(event, given):
    if event == "open" and "raw/" in str(given[0]):
        print("Read", given[0])

sys.addaudithook(tell)

rule placeholders:
    input: layout.FOUND_SCANS, layout.SYNTHSTRIP, layout.FSL, layout.ENCODER
    run:
        import json
        from demdx.fingerprints import file_states
        from demdx.reruns.receipts import Receipt
        from demdx.reruns.rule import scan_calls

        status = json.dumps({"status": "ok", "reason": None, "measures": {"correlation": 0.5}})
        for scan in scans_by_id(layout.FOUND_SCANS):
            files = ScanFiles(scan)
            for folder in (files.status.parent, files.stripped.parent):
                folder.mkdir(parents=True, exist_ok=True)
            masks = [path.with_suffix(".nii.gz") for path in (files.stripped, files.registered)]
            for path in (*files.preparation, files.embedded):
                path.write_text(status)
            for path in [*masks, *files.prepared]:
                path.symlink_to(Path("blank.png").absolute())
            files.embedding.symlink_to(Path("blank.npy").absolute())
            sides = [masks[:1], masks[1:], files.prepared, [files.embedding]]
            for name, side in zip([*scan_chain(), "embed_scan"], sides):
                one = workflow.get_rule(name)
                call = next(scan_calls(one, [scan]))
                states = file_states(call.inputs), file_states([*call.outputs, *map(str, side)])
                receipt = Receipt(call.target, call.code, call.recipe, *states, "", "", 0, 0, 0)
                receipt.write(call.outputs[0])
"""
PLAIN = "rule all:\n    input: expand('4/{scan}', scan=range(%d))\n" + "".join(
    f"rule step{n}:\n    input: '{n - 1}/{{scan}}'\n    output: '{n}/{{scan}}'\n"
    "    shell: 'cp {input} {output}'\n"
    for n in range(1, 5)
)


def snakemake(*arguments: str) -> tuple[str, float, float, float]:
    """Return what a run printed, its wall and CPU seconds, and its peak memory in MB."""
    command = [sys.executable, "-m", "snakemake", *arguments, "--cores", "2"]
    start = time.monotonic()
    process = subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)
    printed = process.stdout.read()
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(printed[-3000:])
    cpu = usage.ru_utime + usage.ru_stime
    return printed, time.monotonic() - start, cpu, usage.ru_maxrss / 1024


def list_scans(count: int) -> None:
    rows = [f"{n:04d}\traw/{n}.nii\tT1w\n" for n in range(count)]
    Path("scans.tsv").write_text("participant_id\tpath\tsequence\n" + "".join(rows))


def make_study(scans: int) -> None:
    init(Path())
    Path("raw").mkdir()
    for number in range(scans + 1):
        Path(f"raw/{number}.nii").write_text(str(number))
    list_scans(scans)
    np.save("blank.npy", np.zeros((768, 4, 4, 4), np.float32))
    Image.new("L", (8, 8)).save("blank.png")
    table = clinic_table(scans).assign(seen_on="2020-01-13")
    config = {
        "cohorts": {"clinic": write_clinic(table) | {"scans": "scans.tsv"}},
        "mri": {"strip": "synthstrip", "engine": "native", "register": "flirt"},
        "transformer": {"epochs": 1, "width": 16},
    }
    config["mri"]["weights"] = "untrained"
    Path("config/config.yaml").write_text(yaml.safe_dump(config))
    with Path("Snakefile").open("a") as file:
        file.write(PLACEHOLDERS)
    snakemake("placeholders")
    snakemake()


def plain_seconds(scans: int) -> float:
    Path("Snakefile").write_text(PLAIN % scans)
    for step in range(5):
        Path(str(step)).mkdir()
        for number in range(scans):
            Path(f"{step}/{number}").touch()
    return snakemake()[2]


def main(scans: int) -> None:
    os.environ["PATH"] = f"{TESTS / 'standins'}:{os.environ['PATH']}"
    with tempfile.TemporaryDirectory() as folder, chdir(folder):
        make_study(scans)
        printed, wall, cpu, memory = snakemake()
        assert "Nothing to be done" in printed, printed[-3000:]
        print(f"{scans:,} scans: {wall:.1f} s, {cpu:.1f} CPU s, {memory:.0f} MB", flush=True)
        list_scans(scans + 1)
        read = set(re.findall(r"^Read (.*)", snakemake("preprocess")[0], re.MULTILINE))
        print(f"Adding a scan: the workflow read {len(read - {f'raw/{scans}.nii'})} others")
    with tempfile.TemporaryDirectory() as folder, chdir(folder):
        compare("Nothing to do", cpu, "a plain workflow", plain_seconds(scans))


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 10_000)
