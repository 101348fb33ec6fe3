# The scans that were found, and those that each job has work to do on.

from snakemake.settings.types import DeploymentMethod

from demdx.mri.finding.listing import listing_token
from demdx.mri.manifest import read_scans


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
