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
    resources:
        **needs(mem_mb=1000, runtime=60),
    params:
        call=Step(
            "demdx.evaluation.metrics:evaluate",
            models=lambda wildcards: analysis_in[wildcards.folder].models,
            seed=study.seed,
        ),
    shell:
        STEP


rule write_report:
    input:
        trained_models,
        [AnalysisFiles.named(name).metrics for name in analyses],
        [AnalysisFiles.named(name).participants for name in analyses],
        [AnalysisFiles.named(name).exclusions for name in analyses],
        [AnalysisFiles.named(name).plan for name in analyses],
        lambda _: [layout.QC] if study_uses_scans() else [],
    output:
        layout.REPORT / "index.html",
    log:
        "results/logs/write_report.log",
    conda:
        "../envs/shell.yaml"
    resources:
        **needs(mem_mb=1500, runtime=30),
    params:
        call=Step(
            "demdx.reports.report:write_report",
            study=study,
            scans_used=lambda _: study_uses_scans(),
        ),
    shell:
        STEP
