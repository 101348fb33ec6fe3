# The CNN fits that fusion learns from.

from types import SimpleNamespace

from demdx.models.fusion.parts import INNER, inner_name, parts_of


def fit_parts(wildcards):
    """The fold's CNN is the job that listing `cnn` asks for, so neither model reruns the other."""
    if wildcards.model != "fusion":
        return []
    return parts_of(AnalysisFiles(Path(wildcards.folder)), wildcards.fit)


def as_cnn(function):
    return lambda wildcards: function(SimpleNamespace(folder=wildcards.folder, model="cnn"))


def cnn_memory_mb(wildcards, input):
    return people_memory_mb(wildcards, input) + METHODS["cnn"].memory_mb


rule fit_inner_cnn:
    input:
        FILES.participants,
        FILES.plan,
        after=as_cnn(fit_scans),
    output:
        directory(FILES.fit(INNER, inner_name("{fit}", "{part}"))),
    log:
        "{folder}/logs/fit_inner_cnn/{fit}-{part}.log",
    wildcard_constraints:
        part=r"\d",
    conda:
        "../envs/shell.yaml"
    threads: METHODS["cnn"].threads
    resources:
        **needs(mem_mb=cnn_memory_mb, runtime=1440),
    params:
        call=Step(
            "demdx.models.fusion.inner:fit_inner_cnn",
            state=as_cnn(fit_scans_state),
            settings=lambda wildcards: analysis_in[wildcards.folder].model_settings("cnn"),
            seed=study.seed,
            device=study.device,
        ),
    shell:
        STEP
