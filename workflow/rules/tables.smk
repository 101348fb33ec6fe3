rule harmonize_cohort:
    input:
        lambda wildcards: study.table_files(wildcards.cohort),
    output:
        layout.visits("{cohort}"),
        layout.cohort_exclusions("{cohort}"),
    log:
        "results/logs/harmonize/{cohort}.log",
    conda:
        "../envs/shell.yaml"
    resources:
        **needs(mem_mb=table_memory_mb, runtime=30),
    params:
        call=Step(
            "demdx.tables.harmonize:harmonize_cohort",
            format=lambda wildcards: study.cohorts[wildcards.cohort].format,
            tables=lambda wildcards: study.cohorts[wildcards.cohort].tables,
            crosswalk=study.crosswalk,
        ),
    shell:
        STEP


checkpoint select:
    input:
        [layout.visits(cohort) for cohort in study.roles],
        [layout.cohort_exclusions(cohort) for cohort in study.roles],
        layout.FOUND_SCANS,
        study.sharing.files,
    output:
        participants=FILES.participants,
        exclusions=FILES.exclusions,
        plan=FILES.plan,
    log:
        "{folder}/logs/select.log",
    conda:
        "../envs/shell.yaml"
    resources:
        **needs(mem_mb=lambda _, input: 500 + int(60 * input.size_mb), runtime=30),
    params:
        call=Step(
            "demdx.selection.select:select",
            roles=study.roles,
            choice=lambda wildcards: analysis_in[wildcards.folder].choice,
            main_people=study.people,
            folds=study.evaluation.folds,
            seed=study.seed,
            sharing=study.sharing,
        ),
    shell:
        STEP
