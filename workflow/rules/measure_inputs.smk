# What the rules of measure.smk read, and what a fit needs of them.

from demdx.morphometry.inputs import GROUP
from demdx.mri.files import MEASURED_SEQUENCES

REPORT_TARGETS = {"all", "study", "report", str(layout.REPORT / "index.html")}


def measurable():
    return [scan.id for scan in good_scans().values() if scan.sequence in MEASURED_SEQUENCES]


def good_t1(wildcards):
    t1 = t1_of(wildcards)
    return t1 if t1 in scans_by_id(layout.GOOD_SCANS) else None


def t1_measured(wildcards):
    """The status holds the checksum of the T1's maps."""
    t1 = good_t1(wildcards)
    return per_scan(SCAN.measured, [t1]) if t1 else []


def unmeasured(_):
    """List what a fit must wait for. Every good scan is measured, whichever the fit needs."""
    return [layout.MEASUREMENTS]


def measured_state(scans):
    good = good_scans()
    return files_state(SCAN.measured, [s for s in scans if good[s].sequence in MEASURED_SEQUENCES])


def analysis_measures(folder):
    return "measure" in scan_stages(folder)


def anatomy_state(wildcards):
    if analysis_measures(wildcards.folder):
        plan = plans()[wildcards.folder]
        return measured_state(good_among(plan.measured or plan.scans))


def compared_analyses():
    """Name those with measurements, whether of the study's scans or from its tables.

    Conversion has no controls to compare with.
    """
    named = [name for name, analysis in analyses.items() if analysis.task == "diagnosis"]
    folders = {name: str(AnalysisFiles.named(name).folder) for name in named}
    return [
        name
        for name, folder in folders.items()
        if analysis_measures(folder) or any(v.group == GROUP for v in plans()[folder].variables)
    ]


def measurements_to_review():
    """The review page waits for measurements that this run makes anyway, and asks for no others."""
    targets = set(workflow.dag_settings.targets)
    reported = study.roles and (not targets or targets & REPORT_TARGETS)
    wanted = "measure" in targets or (reported and any(map(analysis_measures, analysis_in)))
    return [layout.MEASUREMENTS] if wanted else []
