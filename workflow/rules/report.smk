rule score_predictions:
    input:
        FILES.participants,
        lambda wildcards: expand(
            FILES.predictions("{model}"),
            folder=wildcards.folder,
            model=analysis_in[wildcards.folder].models,
        ),
    output:
        FILES.metrics,
    log:
        "{folder}/logs/score_predictions.log",
    conda:
        "../envs/shell.yaml"
    threads: 1
    resources:
        mem_mb=1000,
        runtime=60,
    params:
        step=step("demdx.evaluation.metrics:evaluate"),
        models=lambda wildcards: as_json(analysis_in[wildcards.folder].models),
        seed=study.seed,
    shell:
        "step {log:q} {params.step} folder={wildcards.folder:q} models={params.models:q}"
        " seed={params.seed}"


rule write_report:
    input:
        trained_models,
        [AnalysisFiles.named(name).metrics for name in analyses],
        [AnalysisFiles.named(name).exclusions for name in analyses],
        lambda _: [layout.QC] if study_uses_scans() else [],
    output:
        layout.REPORT / "index.html",
    log:
        "results/logs/write_report.log",
    conda:
        "../envs/shell.yaml"
    threads: 1
    resources:
        mem_mb=1500,
        runtime=30,
    params:
        step=step("demdx.reports.report:write_report"),
        study=lambda _: as_json(study),
        scans_used=lambda _: study_uses_scans(),
    shell:
        "step {log:q} {params.step} study={params.study:q} scans_used={params.scans_used}"
