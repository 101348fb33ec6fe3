# What the scans' jobs share. On a cluster, all that needs the network runs on the login node.


rule download_weights:
    output:
        layout.PUBLISHED_WEIGHTS,
    log:
        "results/logs/download_weights.log",
    priority: 1
    localrule: True
    conda:
        "../envs/shell.yaml"
    resources:
        **needs(mem_mb=200, runtime=120),
    params:
        call=Step(
            "demdx.mri.weights:download_weights", code="checksummed", out=layout.PUBLISHED_WEIGHTS
        ),
    shell:
        STEP


checkpoint export_encoder:
    input:
        study.mri.checkpoint or [],
    output:
        layout.ENCODER,
    log:
        "results/logs/export_encoder.log",
    priority: 1
    conda:
        "../envs/shell.yaml"
    resources:
        **needs(mem_mb=1500, runtime=15),
    params:
        call=Step(
            "demdx.mri.weights:export_encoder",
            modules=["demdx.mri.untrained"],
            out=layout.ENCODER,
            checkpoint=study.mri.checkpoint,
        ),
    shell:
        STEP


rule pull_synthstrip:
    output:
        synthstrip and synthstrip.pulled or "results/tools/unused",
    log:
        "results/logs/pull_synthstrip.log",
    priority: 1
    localrule: True
    conda:
        "../envs/shell.yaml"
    resources:
        **needs(mem_mb=1000, runtime=120),
    params:
        call=Step("demdx.mri.engines:pull", code="pinned", tool=synthstrip),
    shell:
        STEP


checkpoint find_synthstrip:
    input:
        synthstrip and (synthstrip.pulled or synthstrip.file) or [],
    output:
        layout.SYNTHSTRIP,
    log:
        "results/logs/find_synthstrip.log",
    priority: 1
    localrule: True
    conda:
        "../envs/shell.yaml"
    resources:
        **needs(mem_mb=500, runtime=10),
    params:
        call=Step(
            "demdx.mri.engines:describe",
            tool=synthstrip,
            out=layout.SYNTHSTRIP,
            state=lambda _: engines.identity(synthstrip),
        ),
    shell:
        STEP


checkpoint find_fsl:
    output:
        layout.FSL,
    log:
        "results/logs/find_fsl.log",
    priority: 1
    localrule: True
    conda:
        "../envs/fsl.yaml"
    resources:
        **needs(mem_mb=200, runtime=10),
    params:
        call=Step("demdx.mri.fsl:describe", out=layout.FSL, state=fsl_state),
    shell:
        STEP
