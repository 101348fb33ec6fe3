# Everything that follows training: metrics, checks, explanations and the report.


include: "report_inputs.smk"


rule score_predictions:
    input:
        FILES.participants,
        fitted_and_predicted,
        scan_checks,
        study.evaluation.readers or [],
    output:
        FILES.metrics,
        directory(FILES.evaluation),
    log:
        "{folder}/logs/score_predictions.log",
    conda:
        "../envs/shell.yaml"
    resources:
        **needs(mem_mb=people_memory_mb, runtime=60),
    params:
        call=Step(
            "demdx.evaluation.metrics:evaluate",
            models=lambda wildcards: analysis_in[wildcards.folder].models,
            seed=study.seed,
            minimum=study.evaluation.minimum_group,
            own_thresholds=own_thresholds,
            ratings_file=study.evaluation.readers,
            scans_used=lambda wildcards: analysis_uses_scans(wildcards.folder),
        ),
    shell:
        STEP


rule probe_model:
    input:
        FILES.participants,
        model_fits,
        scan_checks,
        study.evaluation.regional_ratings or [],
        after=fit_scans,
    output:
        directory(FILES.probes("{model}")),
    log:
        "{folder}/logs/probe_model/{model}.log",
    conda:
        "../envs/shell.yaml"
    resources:
        **needs(mem_mb=model_memory_mb, runtime=720),
    params:
        call=Step(
            "demdx.explain.probe:probe_model",
            modules=probe_modules,
            state=fit_scans_state,
            settings=model_settings,
            seed=study.seed,
            device=study.device,
            minimum=study.evaluation.minimum_group,
            regional_ratings=study.evaluation.regional_ratings,
            parent=parent_of,
            explained=study.evaluation.shapley_people,
            permutations=study.evaluation.shapley_permutations,
            scans_used=lambda wildcards: analysis_uses_scans(wildcards.folder),
        ),
    shell:
        STEP


rule check_shortcuts:
    input:
        FILES.participants,
        FILES.plan,
        scan_checks,
        after=of_scan_model(fit_scans),
    output:
        directory(FILES.shortcuts),
    log:
        "{folder}/logs/check_shortcuts.log",
    conda:
        "../envs/shell.yaml"
    resources:
        **needs(mem_mb=people_memory_mb, runtime=120),
    params:
        call=Step(
            "demdx.evaluation.shortcuts:check_shortcuts",
            state=of_scan_model(fit_scans_state),
            embedded=lambda wildcards: analysis_embeds(wildcards.folder),
            seed=study.seed,
            minimum=study.evaluation.minimum_group,
            scans_used=lambda wildcards: analysis_uses_scans(wildcards.folder),
        ),
    shell:
        STEP


rule compare:
    input:
        compared_files,
        study_scan_checks,
    output:
        layout.COMPARISONS,
    log:
        "results/logs/compare.log",
    conda:
        "../envs/shell.yaml"
    resources:
        **needs(mem_mb=1500, runtime=60),
    params:
        call=Step(
            "demdx.evaluation.comparisons:compare",
            analyses={name: one.models for name, one in analyses.items()},
            seed=study.seed,
            minimum=study.evaluation.minimum_group,
            scans_used=lambda _: study_uses_scans(),
            one_diagnosis=[
                model
                for one in analyses.values()
                for model, method in one.methods.items()
                if method.one_diagnosis
            ],
        ),
    shell:
        STEP


rule write_report:
    input:
        trained_models,
        reported_files,
        lambda _: [AnalysisFiles.named(name).anatomy for name in compared_analyses()],
        layout.COMPARISONS,
        study_scan_checks,
        after=lambda _: [layout.REVIEW] if study_uses_scans() else [],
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
            modules=views(),
            study=study,
            measured=lambda _: compared_analyses(),
            scans_used=lambda _: study_uses_scans(),
        ),
    shell:
        STEP


rule simulate_readers:
    input:
        layout.SIMULATED_TRUTH,
    output:
        layout.SIMULATED_READERS,
    log:
        "results/logs/simulate_readers.log",
    conda:
        "../envs/shell.yaml"
    resources:
        **needs(mem_mb=500, runtime=10),
    params:
        call=Step("demdx.simulate.readers:simulate_readers", seed=study.simulation.seed),
    shell:
        STEP
