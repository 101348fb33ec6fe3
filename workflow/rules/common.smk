"""The study's settings, and the functions that tell rules what they need."""

import shlex
import sys
from functools import cache
from pathlib import Path

from pydantic_core import to_json

from demdx import layout
from demdx.errors import InputError
from demdx.fingerprints import code_hash, file_stamp
from demdx.layout import AnalysisFiles
from demdx.machine import usable_memory_mb
from demdx.models import METHODS
from demdx.mri.files import ScanFiles
from demdx.mri.manifest import read_scans
from demdx.selection.plan import Plan
from demdx.settings import NAME, load_study

try:
    study = load_study(config, ", ".join(map(str, workflow.configfiles)))
except InputError as error:
    raise WorkflowError(str(error)) from None

analyses = study.every_analysis
analysis_in = {str(AnalysisFiles.named(name).folder): one for name, one in analyses.items()}
FILES = AnalysisFiles(Path("{folder}"))

# Every step runs in the environment that holds demdx, whether or not it is activated.
shell.prefix(f'set -euo pipefail; step() ( {shlex.quote(sys.executable)} -P -m demdx.step "$@" ); ')

if workflow.local_exec and not {"mem", "mem_mb", "mem_mib"} & set(workflow.global_resources.keys()):
    workflow.register_resource("mem_mb", usable_memory_mb())


wildcard_constraints:
    cohort=NAME,
    model=NAME,
    fit=NAME,
    folder=rf"results(/analyses/{NAME})?",


def step(target, *more_modules):
    """Name a function for `demdx.step`, with the hash that reruns it when its code changes."""
    return [target, code_hash(target.partition(":")[0], *more_modules)]


def as_json(value):
    return to_json(value).decode()


def stamps(paths):
    return [file_stamp(path) for path in paths if layout.RESULTS not in path.parents]


@cache
def scans_by_id(path, stamp):
    return {scan.id: scan for scan in read_scans(path)}


def found_scans():
    checkpoints.find_scans.get()
    return scans_by_id(layout.FOUND_SCANS, file_stamp(layout.FOUND_SCANS))


def good_scans():
    found_scans()  # Until the scans are known, Snakemake takes an old gather_qc to be current.
    checkpoints.gather_qc.get()
    return scans_by_id(layout.GOOD_SCANS, file_stamp(layout.GOOD_SCANS))


def plans():
    """Wait for every analysis's plan, so that bad tables or settings stop a run before long jobs."""
    return {folder: Plan.read(Path(checkpoints.select.get(folder=folder).output.plan)) for folder in analysis_in}


def uses_scans(folder, model):
    return METHODS[model].embeddings and bool(plans()[folder].scans)


def study_uses_scans():
    return any(uses_scans(folder, model) for folder, one in analysis_in.items() for model in one.models)


def early_encoder(wildcards):
    """Ask for the encoder early, so that bad weights stop a run before the scans are prepared."""
    return [layout.ENCODER] if uses_scans(wildcards.folder, wildcards.model) else []


def fit_scans(wildcards):
    if not uses_scans(wildcards.folder, wildcards.model):
        return []
    good = good_scans()
    counted = plans()[wildcards.folder].scans
    return [layout.GOOD_SCANS, *(ScanFiles(scan).embedding for scan in counted if scan in good)]


def model_fits(wildcards):
    """Pass every checkpoint first: Snakemake misses changes to a job that is added behind one."""
    if uses_scans(wildcards.folder, wildcards.model):
        good_scans()
    files = AnalysisFiles(Path(wildcards.folder))
    return [files.plan, *(files.fit(wildcards.model, fit) for fit in plans()[wildcards.folder].fits)]


def trained_models(_):
    for name, analysis in analyses.items():
        for model in analysis.models:
            yield AnalysisFiles.named(name).predictions(model)
            if METHODS[model].saved:
                yield AnalysisFiles.named(name).model(model)


def table_memory_mb(_, input):
    """A table of codes grows to about four times its size on disk while it is converted."""
    return 500 + min(int(4 * input.size_mb), 2500)


def people_memory_mb(wildcards):
    return 1500 + plans()[wildcards.folder].training_people // 25


def show_problems():
    if layout.PROBLEMS.exists():
        for problem in dict.fromkeys(layout.PROBLEMS.read_text("utf-8").splitlines()):
            print(f"\ndemdx stopped: {problem}\n", file=sys.stderr)
