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


rule fit:
    input:
        FILES.participants,
        FILES.plan,
        fit_files,
        fit_parts,
        after=fit_scans,
    output:
        directory(FILES.fit("{model}", "{fit}")),
    log:
        "{folder}/logs/fit/{model}/{fit}.log",
    conda:
        "../envs/shell.yaml"
    threads: lambda wildcards: method(wildcards).threads
    resources:
        **needs(mem_mb=model_memory_mb, runtime=1440),
    params:
        call=Step(
            "demdx.models.fit:fit_model",
            modules=lambda wildcards: [method(wildcards).module],
            state=fit_scans_state,
            settings=model_settings,
            parts=fit_parts,
            parent=parent_of,
            seed=study.seed,
            device=study.device,
        ),
    shell:
        STEP


rule gather_predictions:
    input:
        model_fits,
    output:
        FILES.predictions("{model}"),
    log:
        "{folder}/logs/gather_predictions/{model}.log",
    localrule: True
    conda:
        "../envs/shell.yaml"
    resources:
        **needs(mem_mb=500, runtime=10),
    params:
        call=Step("demdx.models.fit:gather_predictions"),
    shell:
        STEP
