rule fit:
    input:
        FILES.participants,
        FILES.plan,
        fit_scans,
    output:
        directory(FILES.fit("{model}", "{fit}")),
    log:
        "{folder}/logs/fit/{model}/{fit}.log",
    conda:
        "../envs/shell.yaml"
    threads: 1
    resources:
        mem_mb=people_memory_mb,
        runtime=1440,
    params:
        step=lambda wildcards: step("demdx.models.fit:fit_model", METHODS[wildcards.model].module),
        settings=lambda wildcards: as_json(
            analysis_in[wildcards.folder].model_settings(wildcards.model)
        ),
        seed=study.seed,
        device=study.device,
    shell:
        "step {log:q} {params.step} folder={wildcards.folder:q} model={wildcards.model}"
        " fit={wildcards.fit} settings={params.settings:q} seed={params.seed}"
        " device={params.device}"


rule gather_predictions:
    input:
        model_fits,
        early_encoder,
    output:
        FILES.predictions("{model}"),
    log:
        "{folder}/logs/gather_predictions/{model}.log",
    conda:
        "../envs/shell.yaml"
    threads: 1
    resources:
        mem_mb=500,
        runtime=10,
    params:
        step=step("demdx.models.fit:gather_predictions"),
    shell:
        "step {log:q} {params.step} folder={wildcards.folder:q} model={wildcards.model}"


rule save_model:
    input:
        model_fits,
    output:
        directory(FILES.model("{model}")),
    log:
        "{folder}/logs/save_model/{model}.log",
    conda:
        "../envs/shell.yaml"
    threads: 1
    resources:
        mem_mb=500,
        runtime=10,
    params:
        step=step("demdx.models.fit:save_model"),
    shell:
        "step {log:q} {params.step} folder={wildcards.folder:q} model={wildcards.model}"
