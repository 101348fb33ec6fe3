"""The simulated study under a real SLURM and a real Apptainer. `.ci/run` sets both up."""

import os
import re
import shutil
import subprocess
import threading
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler
from pathlib import Path

import pandas as pd
import pytest
import yaml
from commands import CHECKOUT, command, jobs_run
from lab import Lab, checksums, write_scan_list
from studies import write_config

from demdx.cli import init

IMAGES = Path(os.environ.get("DEMDX_IMAGES", "")).absolute()
pytestmark = pytest.mark.skipif(
    "DEMDX_IMAGES" not in os.environ,
    reason="needs root, SLURM, Apptainer, Buildah and debootstrap: use `make test-cluster`",
)
SMALL = {
    "simulation": {"people": 200, "external": 50, "heads": 3},
    "models": ["transformer"],
    "transformer": {"epochs": 3, "width": 32},
    "evaluation": {"folds": 1},
    "analyses": {},
}
QUICK = ["--slurm-no-account", "--slurm-init-seconds-before-status-checks=1"]
QUICK += ["--seconds-between-status-checks=1", "--latency-wait=5"]
# Read by each job's shell: one scan's job is cancelled, and another outgrows its memory.
SABOTAGE = """
if [[ ${SLURM_JOB_ID:-} && ${BASH_EXECUTION_STRING:-} == *prepare:prepare_scan* ]]; then
    if mkdir cancelled 2> /dev/null; then
        scancel "${SLURM_ARRAY_JOB_ID}_$SLURM_ARRAY_TASK_ID"
        sleep 100
    elif mkdir swollen 2> /dev/null; then
        { head -c 2700M /dev/zero; sleep 100; } | tail > /dev/null
    fi
fi
"""


def simulated_study(folder):
    """The checkout's study; made small, unless DEMDX_WHOLE_STUDY is set."""
    init(folder)
    config = yaml.safe_load((CHECKOUT / "config/config.yaml").read_text())
    write_config(config if os.environ.get("DEMDX_WHOLE_STUDY") else config | SMALL, folder)
    return folder


@pytest.fixture(scope="module", autouse=True)
def building():
    """Build the images while the first tests run."""
    with subprocess.Popen([Path(__file__).with_name("build_images"), IMAGES]) as process:
        yield process


@pytest.fixture
def images(building):
    assert building.wait() == 0
    return IMAGES


@pytest.fixture(scope="module")
def local(tmp_path_factory):
    folder = simulated_study(tmp_path_factory.mktemp("local"))
    command(folder, "demdx", "run")
    assert set(pd.read_parquet(folder / "results/mri/qc.parquet")["status"]) == {"ok"}
    return checksums(folder)


def test_slurm_gives_the_local_results_past_a_cancelled_job_and_a_killed_one(local, tmp_path):
    folder = simulated_study(tmp_path / "Zoë's study")
    (tmp_path / "sabotage").write_text(SABOTAGE)
    slurm = [Path(__file__).with_name("with_slurm"), tmp_path / "slurm"]
    options = {"prefix": slurm, "BASH_ENV": str(tmp_path / "sabotage")}
    output = command(folder, "demdx", "run", "--profile", "slurm", *QUICK, **options)
    assert checksums(folder) == local

    assert "status is: 'CANCELLED'" in output
    assert "exceeded memory limit" in (tmp_path / "slurm/slurmd.log").read_text()
    assert len(re.findall(r"rule prepare_scan:\n(?:    .*\n)*? .*mem_mb=5000", output)) == 2
    assert output.count("Submitted array job") >= 2
    assert "Nothing to be done" in command(folder, "demdx", "run")


def test_the_doctor_tries_slurm(tmp_path):
    slurm = [Path(__file__).with_name("with_slurm"), tmp_path / "slurm"]
    output = command(simulated_study(tmp_path / "study"), "demdx", "doctor", prefix=slurm)
    assert "ok   SLURM: It would accept a job." in output


def test_synthstrips_stand_in_is_pulled_and_run_by_apptainer(images, tmp_path):
    lab, folder = Lab(tmp_path), tmp_path / "Zoë's study"
    (tmp_path / "the archive's scans").mkdir()
    head = lab.add_head(tmp_path / "the archive's scans/a $head.nii.gz", seed=1)
    lab.misbehave(head, "[[ ! -w $image && -z ${SECRET:-} ]] || exit 1")
    root = tmp_path / "root"
    subprocess.run(["cp", "-a", images / "base", root], check=True)
    shutil.copytree(lab.bin, root / "usr/local/bin", dirs_exist_ok=True)
    build = ["apptainer", "build", "--mksquashfs-args", "-noD -noF", tmp_path / "strip.sif", root]
    subprocess.run(build, check=True)

    init(folder)
    write_scan_list([head], folder)
    variables = {"PATH": os.environ["PATH"], "APPTAINER_CACHEDIR": str(tmp_path), "SECRET": "1"}
    with HTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=tmp_path)) as web:
        threading.Thread(target=web.serve_forever, daemon=True).start()
        image = f"http://127.0.0.1:{web.server_port}/strip.sif"
        mri = {"strip": "synthstrip", "image": image, "weights": "untrained"}
        write_config({"cohorts": {"lab": {"scans": "scans.tsv"}}, "mri": mri}, folder)
        assert jobs_run(command(folder, "demdx", "run", "fetch", **variables)) == [
            "pull_synthstrip"
        ]
        web.shutdown()
    command(folder, "snakemake", "--cores", "16", **variables)
    assert pd.read_parquet(folder / "results/mri/qc.parquet")["status"].tolist() == ["ok"]
    assert {path.stat().st_uid for path in (folder / "results").rglob("*")} == {os.getuid()}


def test_the_image_gives_the_local_results(images, local, tmp_path):
    folder = simulated_study(tmp_path / "study")
    options = ["--contain", "--cleanenv", "--bind", f"{folder}:/study", "--pwd", "/study"]
    # The last digits depend on OpenBLAS's kernels, so the image is to use this machine's choice.
    options += [
        f"--env={key}={os.environ[key]}" for key in os.environ if key.startswith("OPENBLAS")
    ]
    subprocess.run(["apptainer", "run", *options, images / "demdx.sif", "run"], check=True)
    assert checksums(folder) == local
    assert "/opt/demdx/" in next(folder.glob(".snakemake/log/*")).read_text()
