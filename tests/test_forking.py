import json
import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import psutil
import pytest

from demdx.forking.client import NEW_PROCESS
from demdx.forking.launch import forked_steps
from demdx.layout import PROBLEMS
from demdx.reruns.receipts import changes
from demdx.reruns.rule import Step

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="steps are forked only on Linux")

STEPS = """
import json, os, tempfile, time
from pathlib import Path

IMPORTER, CALLS = os.getpid(), []

def describe(out: Path) -> None:
    CALLS.append(out)
    found = {"forked": IMPORTER != os.getpid(), "calls": len(CALLS), "tmp": tempfile.gettempdir()}
    out.write_text(json.dumps(found))

def fail(out: Path) -> None:
    raise ValueError("a fault")

def die(out: Path) -> None:
    os.kill(os.getpid(), 9)

def linger(out: Path) -> None:
    try:
        Path("started").touch()
        time.sleep(20)
        out.touch()
    finally:
        time.sleep(0.5)
        Path("tidied").touch()
"""


@pytest.fixture
def steps(study_folder, monkeypatch):
    Path("results").mkdir()
    PROBLEMS.parent.mkdir(exist_ok=True)
    Path("steps.py").write_text(STEPS)
    Path("broken.py").write_text("import a_missing_library")
    monkeypatch.setenv("PYTHONPATH", str(study_folder), prepend=os.pathsep)
    monkeypatch.setenv("OMP_NUM_THREADS", "1")


def run(command, target, **variables):
    call = Step(target, out="results/out").bind({}, [], ["results/out"])
    words = [*command, "log", json.dumps(vars(call))]
    done = subprocess.run(words, env=os.environ | variables, capture_output=True, text=True)
    assert bool(done.returncode) == bool(changes(call))
    return done


def described(command, **variables):
    assert run(command, "steps:describe", **variables).returncode == 0
    return json.loads(Path("results/out").read_text())


def test_a_forked_job_finds_what_a_new_process_would(steps, tmp_path):
    plain = described(NEW_PROCESS, TMPDIR=str(tmp_path))
    with forked_steps() as command:
        assert described(command)["forked"]
        assert described(command, TMPDIR=str(tmp_path)) == plain | {"forked": True}
        assert not described(command, OMP_NUM_THREADS="4")["forked"]
    assert not servers()
    assert not Path(command[-1]).parent.exists()


def test_a_jobs_fault_is_its_own(steps):
    with forked_steps() as command:
        assert run(command, "steps:fail").returncode == 1
        assert run(command, "broken:step").returncode == 1
        assert "was killed" in run(command, "steps:die").stderr
        assert described(command)["forked"]
    first, second = PROBLEMS.read_text().splitlines()
    assert "a fault" in first
    assert "a_missing_library" in second


def lingering(command):
    call = Step("steps:linger", out="results/out").bind({}, [], ["results/out"])
    client = subprocess.Popen([*command, "log", json.dumps(vars(call))])
    while not Path("started").exists():
        assert client.poll() is None
        time.sleep(0.02)
    return client


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGKILL])
def test_a_job_ends_with_the_process_that_snakemake_started(steps, number):
    with forked_steps() as command, lingering(command) as client:
        client.send_signal(number)
    assert not Path("results/out").exists()


def test_an_interrupted_job_has_tidied_up_when_its_shell_goes_on(steps, capfd):
    with forked_steps() as command, lingering(command) as client:
        (server,) = servers()
        for process in (client, server, *server.children()):
            process.send_signal(signal.SIGINT)
        assert client.wait()
        assert Path("tidied").exists()
    assert not capfd.readouterr().err


def test_jobs_go_on_without_the_server(steps):
    with forked_steps() as command:
        assert described(command)["forked"]
        (server,) = servers()
        server.send_signal(signal.SIGKILL)
        assert not described(command)["forked"]


def test_jobs_go_on_where_there_can_be_no_socket(steps, tmp_path, monkeypatch):
    (long := tmp_path / ("x" * 120)).mkdir()
    monkeypatch.setattr("tempfile.tempdir", str(long))
    with forked_steps() as command:
        assert not described(command)["forked"]


def servers():
    alive = (one for one in psutil.Process().children() if one.status() != "zombie")
    return [one for one in alive if "demdx.forking.server" in one.cmdline()]
