"""Running the commands as a user does, with the environment not activated."""

import os
import re
import subprocess
import sys
from pathlib import Path

CHECKOUT = Path(__file__).parents[1]


def command(folder, program, *arguments, fails=False):
    """Return all that the command printed."""
    done = subprocess.run(
        [Path(sys.executable).with_name(program), *arguments],
        cwd=folder,
        env=os.environ | {"PATH": os.defpath},
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
    )
    assert bool(done.returncode) == fails, done.stdout
    return done.stdout


def jobs_run(output):
    """List the rules of the jobs that finished, without those that only name a target."""
    rules = re.findall(r"^Finished jobid: \d+ \(Rule: (\w+)\)", output, re.MULTILINE)
    return sorted(rule for rule in rules if rule != "all")
