# What the methods that read images add: a count of their scans, and the CNNs that fusion learns from.

from demdx.models.fusion.parts import INNER, inner_name


include: "fusion_inputs.smk"


checkpoint count_scans:
    input:
        FILES.participants,
        FILES.plan,
    output:
        FILES.scans_counted,
    log:
        "{folder}/logs/count_scans.log",
    localrule: True
    conda:
        "../envs/shell.yaml"
    resources:
        **needs(mem_mb=1500, runtime=10),
    params:
        call=Step(
            "demdx.models.scan_counts:count_scans",
            models=lambda wildcards: analysis_in[wildcards.folder].needing_scans,
            name=analysis_name,
        ),
    shell:
        STEP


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
