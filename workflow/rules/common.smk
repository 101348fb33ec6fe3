# The study's settings, and what happens as a run starts and ends.

import atexit
import re
import shlex
import sys
from contextlib import ExitStack
from functools import cache
from pathlib import Path

from demdx import WORKFLOW, layout
from demdx.errors import InputError
from demdx.fingerprints import content_hash
from demdx.forking.client import NEW_PROCESS
from demdx.forking.launch import can_fork, forked_steps
from demdx.layout import AnalysisFiles
from demdx.models import METHODS
from demdx.mri import engines, fsl
from demdx.mri.files import ScanFiles
from demdx.reruns.dag import use_receipts
from demdx.reruns.receipts import SCAN_TRIES
from demdx.reruns.rule import SCAN_STEP, STEP, Step, needs, outdated, scan_needs
from demdx.settings import NAME, load_study
from demdx.slurm import use_array_executor

try:
    study = load_study(config, ", ".join(map(str, workflow.configfiles)))
except InputError as error:
    raise WorkflowError(str(error)) from None

analyses = study.every_analysis
analysis_in = {str(AnalysisFiles.named(name).folder): one for name, one in analyses.items()}
FILES = AnalysisFiles(Path("{folder}"))
synthstrip = study.mri.synthstrip(gpu=study.device == "cuda")
scanned = study.scanned
uses_fsl = study.mri.registration == "flirt"
scan_outputs = set()  # Those of the scans' jobs, which are in the graph only if they have work.

use_receipts(workflow)
use_array_executor()


def start_steps_with(command):
    """Every step runs in the environment that holds demdx, whether or not it is activated."""
    shell.prefix(f'set -euo pipefail; step() ( {shlex.join(command)} "$@" ); ')


start_steps_with(NEW_PROCESS)


wildcard_constraints:
    cohort="|".join(map(re.escape, study.cohorts)),
    model="|".join(
        map(re.escape, sorted(set(METHODS).union(*(a.models for a in analyses.values()))))
    ),
    fit=NAME,
    folder="|".join(map(re.escape, analysis_in)),


def after_checkpoint(name, **wildcards):
    """Wait for a checkpoint. A cluster's job reads the rules too, and has nothing to wait for."""
    if workflow.is_main_process:
        getattr(checkpoints, name).get(**wildcards)


def table_memory_mb(_, input):
    """A table of codes grows to about four times its size on disk while it is converted."""
    return 500 + min(int(4 * input.size_mb), 2500)


def start_run():
    layout.PROBLEMS.unlink(missing_ok=True)
    targets = set(workflow.dag_settings.targets)
    if scanned and not (targets and targets <= {"harmonize", "fetch"}):
        try:
            if synthstrip:
                engines.launcher(synthstrip.engine)
            if uses_fsl and not fsl_from_conda():
                fsl.find_programs()
        except InputError as error:
            sys.exit(f"\ndemdx stopped: {error}\n")
    layout.VERSIONS.unlink(missing_ok=True)
    if can_fork() and not workflow.deployment_settings.deployment_method:
        atexit.register((run := ExitStack()).close)
        start_steps_with(run.enter_context(forked_steps()))


def finish_run():
    from demdx.provenance import write_provenance

    write_provenance(study, workflow.dag.step_outputs() | scan_outputs)


def show_problems():
    if layout.PROBLEMS.exists():
        for problem in dict.fromkeys(layout.PROBLEMS.read_text("utf-8").splitlines()):
            print(f"\ndemdx stopped: {problem}\n", file=sys.stderr)
