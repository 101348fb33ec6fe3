import ast
import fcntl
import json
import os
import re
import time
from pathlib import Path

import pytest
from commands import command, start

from demdx import fingerprints
from demdx.fingerprints import code_hash, libraries
from demdx.reruns.receipts import Changes, changes, receipt_path
from demdx.reruns.rule import Step

COPY = """
from pathlib import Path

def copy(source: Path, out: Path) -> None:
    out.write_bytes(source.read_bytes())
"""


@pytest.fixture
def call(study_folder):
    Path("results").mkdir()
    Path("steps.py").write_text(COPY)
    Path("in").write_text("one")
    call = Step("steps:copy", source="in", out="results/out").bind({}, ["in"], ["results/out"])
    assert changes(call) == Changes(outputs=("results/out",))
    command(study_folder, "python", "-m", "demdx.step", "log", json.dumps(vars(call)))
    return call


def test_a_file_is_read_once_after_it_is_touched_and_otherwise_never(call, monkeypatch):
    read, real = [], fingerprints.file_sha256
    monkeypatch.setattr(fingerprints, "file_sha256", lambda path: read.append(path) or real(path))
    assert (changes(call), read) == (None, [])
    os.utime("in", (0, 0))
    assert (changes(call), read) == (None, ["in"])
    monkeypatch.setattr(fingerprints, "_digests", {})  # As in the next run.
    assert (changes(call), read) == (None, ["in"])


def test_new_content_of_the_same_size_and_date_is_noticed(call):
    old = Path("in").stat()
    Path("in").write_text("two")
    os.utime("in", ns=(old.st_atime_ns, old.st_mtime_ns))
    assert changes(call) == Changes(inputs=("in",))


def test_an_output_that_is_cut_short_is_noticed(call):
    Path("results/out").write_text("on")
    assert changes(call) == Changes(outputs=("results/out",))


@pytest.mark.skipif(not Path("/proc/locks").exists(), reason="needs Linux's /proc/locks")
def test_a_job_waits_for_its_twin_from_a_killed_run(call):
    twin = Path(receipt_path("results/out")).with_suffix(".lock").open("a")
    fcntl.flock(twin, fcntl.LOCK_EX)
    with start(Path(), "python", "-m", "demdx.step", "log", json.dumps(vars(call))) as job, twin:
        waiting = re.compile(rf"-> FLOCK +ADVISORY +WRITE +{job.pid} ")
        while job.poll() is None and not waiting.search(Path("/proc/locks").read_text()):
            time.sleep(0.02)
        assert job.poll() is None
        Path("in").write_text("later")
    assert Path("results/out").read_text() == "later"


def test_every_statement_is_searched_for_imports():
    for path in (fingerprints.PACKAGE / name for name in ("step.py", "cli.py", "mri/weights.py")):
        tree = ast.parse(path.read_bytes())
        every = {node for node in ast.walk(tree) if isinstance(node, ast.stmt)}
        assert every <= set(fingerprints._statements(tree))


def test_a_stages_hash_covers_the_libraries_that_it_computes_with(monkeypatch):
    assert {"deepbet", "torch"} < set(libraries("demdx.mri.prepare"))
    before = code_hash("demdx.mri.prepare"), code_hash("demdx.mri.embed")
    real = fingerprints._version
    monkeypatch.setattr(fingerprints, "_version", lambda n: "9" if n == "deepbet" else real(n))
    assert code_hash.__wrapped__("demdx.mri.prepare") != before[0]
    assert code_hash.__wrapped__("demdx.mri.embed") == before[1]
