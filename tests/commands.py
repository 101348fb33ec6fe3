"""Running the commands as a user does, with the environment not activated."""

import os
import re
import subprocess
import sys
from pathlib import Path

CHECKOUT = Path(__file__).parents[1]


def start(folder, program, *arguments, prefix=(), **variables):
    return subprocess.Popen(
        [*prefix, Path(sys.executable).with_name(program), *arguments],
        cwd=folder,
        env=os.environ | {"PATH": os.defpath, "FSLDIR": ""} | variables,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        start_new_session=True,
    )


def command(folder, program, *arguments, fails=False, **options):
    """Return all that the command printed."""
    with start(folder, program, *arguments, **options) as process:
        output, _ = process.communicate()
    assert bool(process.returncode) == fails, output
    return output


def jobs_run(output):
    """List the rules of the jobs that finished, without those that only name a target."""
    rules = re.findall(r"^Finished jobid: \d+ \(Rule: (\w+)\)", output, re.MULTILINE)
    return sorted(rule for rule in rules if rule not in ("all", "preprocess", "evaluate", "fetch"))
