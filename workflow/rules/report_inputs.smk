# What the rules of report.smk read.

from demdx.models import RETRAINED_ON_SUBSETS


def analysis_uses_scans(folder):
    return bool(scan_stages(folder))


def analysis_embeds(folder):
    return "embed" in scan_stages(folder)


def probe_modules(wildcards):
    return list(filter(None, [method(wildcards).module, method(wildcards).probe]))


def own_thresholds(wildcards):
    untouched = analysis_in[wildcards.folder].untouched
    return {model: one.folder.manifest.thresholds for model, one in untouched.items()}


def views():
    return sorted({how.view for one in analyses.values() for how in one.methods.values()} - {""})


def scan_checks(wildcards):
    return [layout.QC] if analysis_uses_scans(wildcards.folder) else []


def study_scan_checks(_):
    return [layout.QC] if study_uses_scans() else []


def of_scan_model(function):
    """Turn a function of a folder and a model into one of a folder, for the model that embeds.

    Any other model needs the measurements that are inputs, and so will do.
    """

    def of_folder(wildcards):
        folder, models = wildcards.folder, analysis_in[wildcards.folder].models
        model = max(models, key=lambda model: "embed" in scans_by_stage(folder, model))
        return function(SimpleNamespace(folder=folder, model=model))

    return of_folder


def fitted_and_predicted(wildcards):
    paths = []
    for model in analysis_in[wildcards.folder].models:
        paths += model_fits(SimpleNamespace(folder=wildcards.folder, model=model))
        paths.append(AnalysisFiles(Path(wildcards.folder)).predictions(model))
    return list(dict.fromkeys(paths))


def compared_files(_):
    for name, analysis in analyses.items():
        files = AnalysisFiles.named(name)
        yield from (files.participants, files.plan, *map(files.predictions, analysis.models))
        if RETRAINED_ON_SUBSETS in analysis.models:
            yield from map(files.probes, analysis.models)


def reported_files(_):
    for name, analysis in analyses.items():
        files = AnalysisFiles.named(name)
        yield from (files.participants, files.exclusions, files.plan, files.metrics)
        yield from (files.evaluation, files.shortcuts, *map(files.probes, analysis.models))
