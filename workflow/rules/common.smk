# The study's settings, and the functions that tell rules what they need.

import hashlib
import re
import shlex
import sys
from functools import cache
from pathlib import Path
from types import SimpleNamespace

from snakemake.settings.types import DeploymentMethod

from demdx import WORKFLOW, layout
from demdx.errors import InputError
from demdx.fingerprints import content_hash
from demdx.layout import AnalysisFiles
from demdx.models import METHODS
from demdx.models.borrowed import method_of
from demdx.mri import engines, fsl
from demdx.mri.files import ScanFiles
from demdx.mri.finding.listing import listing_token
from demdx.mri.manifest import read_scans
from demdx.reruns.dag import use_receipts
from demdx.reruns.receipts import SCAN_TRIES
from demdx.reruns.rule import SCAN_STEP, STEP, Step, needs, outdated, scan_needs
from demdx.selection.plan import Plan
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

# Every step runs in the environment that holds demdx, whether or not it is activated.
shell.prefix(f'set -euo pipefail; step() ( {shlex.quote(sys.executable)} -P -m demdx.step "$@" ); ')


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


def parent_of(wildcards):
    return analysis_in[wildcards.folder].parents.get(wildcards.model)


def method(wildcards):
    return method_of(wildcards.model, parent_of(wildcards))


def scan_chain():
    """Name the rules that take a scan from its file to its status, in order."""
    outside = {"strip_scan": synthstrip, "register_scan": uses_fsl}
    return [*(name for name, used in outside.items() if used), "prepare_scan"]


def listed_scans(maker, path):
    after_checkpoint(maker)
    return scans_by_id(path)


@cache
def scans_by_id(path):
    return {scan.id: scan for scan in read_scans(path)}


def found_scans():
    return listed_scans("find_scans", layout.FOUND_SCANS)


def good_scans():
    return listed_scans("gather_qc", layout.GOOD_SCANS)


def source_of(wildcards):
    scan = scans_by_id(layout.FOUND_SCANS)[wildcards.scan]
    return scan.origin or scan.path


def source_files(wildcards):
    return scans_by_id(layout.FOUND_SCANS)[wildcards.scan].reads


def t1_of(wildcards):
    return scans_by_id(layout.FOUND_SCANS)[wildcards.scan].t1


def t1_status(wildcards):
    """The status holds the checksum of the T1's other files."""
    t1 = t1_of(wildcards)
    return per_scan(SCAN.status, [t1]) if t1 else []


def finding_inputs():
    """People found in a folder are matched to the tables' spelling of their identifiers."""
    for name, one in scanned.items():
        yield from filter(None, [one.scan_ids, not one.is_searched and one.scans])
        if one.is_searched and one.tables:
            yield layout.visits(name)


@cache
def folders_token():
    return listing_token()


def of_scan(pattern):
    return pattern and (lambda wildcards: per_scan(pattern, [wildcards.scan])[0])


def per_scan(pattern, scans):
    before, after = str(pattern).split("{scan}")
    return [before + scan + after for scan in scans]


@cache
def work_left(scans, *rule_names):
    """List the last rule's output for the scans that any of the rules has work to do on."""
    if not workflow.is_main_process:
        return []
    chain = [workflow.get_rule(name) for name in rule_names]
    left = set()
    for one in chain:
        scan_outputs.update(per_scan(one.output[0], scans))
        left.update(outdated(one, [scan for scan in scans if scan not in left]))
    if rule_names[-1] in ("prepare_scan", "measure_scan"):  # These read what the T1's job wrote.
        found = found_scans()
        left.update([scan for scan in scans if found[scan].t1 in left])
    return per_scan(chain[-1].output[0], sorted(left))


def unprepared():
    scans = tuple(found_scans())
    if scans and synthstrip:
        after_checkpoint("find_synthstrip")
    if scans and uses_fsl:
        after_checkpoint("find_fsl")
    return work_left(scans, *scan_chain())


@cache
def scans_vanished():
    """An unmounted disk must stop the run, and not cost each scan its results."""
    scans = read_scans(layout.FOUND_SCANS) if layout.FOUND_SCANS.exists() else []
    return sum(not scan.path.exists() for scan in scans) > len(scans) / 2


def fsl_from_conda():
    return DeploymentMethod.CONDA in workflow.deployment_settings.deployment_method


def fsl_state(_):
    return content_hash([WORKFLOW.parent / "envs/fsl.yaml"]) if fsl_from_conda() else fsl.identity()


def downloads():
    files = [study.mri.checkpoint, synthstrip and synthstrip.pulled] if scanned else []
    return [path for path in files if path]


def unembedded(scans):
    """Pass the encoder first, so that bad weights stop a run before the scans are prepared."""
    after_checkpoint("export_encoder")
    return [layout.ENCODER, layout.GOOD_SCANS, *work_left(tuple(scans()), "embed_scan")]


def plans():
    """Wait for every analysis's plan, so that bad tables or settings stop a run before long jobs."""
    for folder in analysis_in:
        after_checkpoint("select", folder=folder)
    return read_plans()


@cache
def read_plans():
    return {folder: Plan.read(AnalysisFiles(Path(folder)).plan) for folder in analysis_in}


def scans_by_stage(folder, model):
    """Name the scans that a model needs embedded, and those that it needs measured."""
    plan, stage = plans()[folder], method(SimpleNamespace(folder=folder, model=model)).scans
    wanted = {"measure": plan.measured} | ({stage: plan.scans} if stage and plan.scans else {})
    return {stage: scans for stage, scans in wanted.items() if scans}


def uses_scans(folder, model):
    return bool(scans_by_stage(folder, model))


def study_uses_scans():
    return any(
        uses_scans(folder, model) for folder, one in analysis_in.items() for model in one.models
    )


def good_among(scans):
    good = good_scans()
    return [scan for scan in scans if scan in good]


def files_state(pattern, scans):
    names = hashlib.sha256(" ".join(scans).encode()).hexdigest()
    return [names, content_hash(per_scan(pattern, scans))]


def embedded_state(scans):
    return files_state(SCAN.embedding, scans)


def fit_scans(wildcards):
    work = {"embed": unembedded, "measure": unmeasured}
    wanted = scans_by_stage(wildcards.folder, wildcards.model)
    return [path for stage in wanted for path in work[stage](lambda: good_among(wanted[stage]))]


def fit_scans_state(wildcards):
    state = {"embed": embedded_state, "measure": measured_state}
    wanted = scans_by_stage(wildcards.folder, wildcards.model)
    return {stage: state[stage](good_among(scans)) for stage, scans in wanted.items()}


def fit_files(wildcards):
    """The user's own files that a fit reads."""
    parent = parent_of(wildcards)
    named = analysis_in[wildcards.folder].section(wildcards.model).files()
    return [*named, parent.checksums] if parent else named


def model_fits(wildcards):
    files = AnalysisFiles(Path(wildcards.folder))
    return [
        files.plan,
        *(files.fit(wildcards.model, fit) for fit in plans()[wildcards.folder].fits),
    ]


def trained_models(_):
    for name, analysis in analyses.items():
        for model in analysis.models:
            yield AnalysisFiles.named(name).predictions(model)
            if model in analysis.saved:
                yield AnalysisFiles.named(name).model(model)


def table_memory_mb(_, input):
    """A table of codes grows to about four times its size on disk while it is converted."""
    return 500 + min(int(4 * input.size_mb), 2500)


def people_memory_mb(wildcards, input):
    return 1500 + plans()[wildcards.folder].training_people // 25


def model_memory_mb(wildcards, input):
    return people_memory_mb(wildcards, input) + method(wildcards).memory_mb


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


def finish_run():
    from demdx.provenance import write_provenance

    write_provenance(study, workflow.dag.step_outputs() | scan_outputs)


def show_problems():
    if layout.PROBLEMS.exists():
        for problem in dict.fromkeys(layout.PROBLEMS.read_text("utf-8").splitlines()):
            print(f"\ndemdx stopped: {problem}\n", file=sys.stderr)
