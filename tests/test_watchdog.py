import os
import signal
import subprocess
import time

import psutil
import pytest

from demdx.watchdog import watch

pytestmark = pytest.mark.filterwarnings("ignore:.*multi-threaded.*fork:DeprecationWarning")


def test_the_works_own_answer_comes_back():
    assert watch(lambda: None, 600, 1e6) is None
    assert watch(lambda: "a problem", 600, 1e6) == "a problem"


@pytest.mark.parametrize(
    ("number", "words"), [(signal.SIGKILL, "lack of memory"), (signal.SIGUSR1, "crashed (User")]
)
def test_a_death_is_named(number, words):
    assert words in watch(lambda: os.kill(os.getpid(), number), 600, 1e6)


def test_a_hanging_program_is_ended_with_the_work(tmp_path):
    script = f"echo $$ > {tmp_path}/pid; exec sleep 600"
    assert "did not finish" in watch(lambda: subprocess.run(["sh", "-c", script]), 2, 1e6)
    pid = int((tmp_path / "pid").read_text())
    assert not psutil.pid_exists(pid) or psutil.Process(pid).status() == "zombie"


def test_work_that_outgrows_its_memory_is_ended():
    def grow():
        held = b"x" * 400_000_000
        time.sleep(600)
        return held

    assert "GB of memory" in watch(grow, 600, 400)
