# What a fit reads.

import hashlib
from types import SimpleNamespace

from demdx.models.borrowed import method_of
from demdx.selection.plan import Plan


def analysis_name(wildcards):
    return dict(zip(analysis_in, analyses))[wildcards.folder]


def parent_of(wildcards):
    return analysis_in[wildcards.folder].parents.get(wildcards.model)


def method(wildcards):
    return method_of(wildcards.model, parent_of(wildcards))


def model_settings(wildcards):
    return analysis_in[wildcards.folder].model_settings(wildcards.model)


def plans():
    """Wait for every analysis's plan, so that bad tables or settings stop a run before long jobs."""
    for folder in analysis_in:
        after_checkpoint("select", folder=folder)
    for folder, analysis in analysis_in.items():
        if analysis.needing_scans:
            after_checkpoint("count_scans", folder=folder)
    return read_plans()


@cache
def read_plans():
    return {folder: Plan.read(AnalysisFiles(Path(folder)).plan) for folder in analysis_in}


def scans_by_stage(folder, model):
    """Name the scans that a model needs embedded, and those that it needs measured."""
    plan, stage = plans()[folder], method(SimpleNamespace(folder=folder, model=model)).scans
    wanted = {"measure": plan.measured} | ({stage: plan.scans} if stage and plan.scans else {})
    return {stage: scans for stage, scans in wanted.items() if scans}


def scan_stages(folder):
    """Name the jobs that any model of an analysis needs done on its scans."""
    models = analysis_in[folder].models
    return {stage for model in models for stage in scans_by_stage(folder, model)}


def study_uses_scans():
    return any(map(scan_stages, analysis_in))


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


def people_memory_mb(wildcards, input):
    return 1500 + plans()[wildcards.folder].training_people // 25


def model_memory_mb(wildcards, input):
    return people_memory_mb(wildcards, input) + method(wildcards).memory_mb
