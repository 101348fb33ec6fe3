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
    threads: 1
    resources:
        mem_mb=table_memory_mb,
        runtime=30,
    params:
        step=step("demdx.tables.harmonize:harmonize_cohort"),
        format=lambda wildcards: study.cohorts[wildcards.cohort].format,
        tables=lambda wildcards: str(study.cohorts[wildcards.cohort].tables),
        stamps=lambda wildcards: stamps(study.table_files(wildcards.cohort)),
    shell:
        "step {log:q} {params.step} cohort={wildcards.cohort:q} format={params.format:q}"
        " tables={params.tables:q}"


checkpoint select:
    input:
        [layout.visits(cohort) for cohort in study.roles],
        [layout.cohort_exclusions(cohort) for cohort in study.roles],
        layout.FOUND_SCANS,
    output:
        participants=FILES.participants,
        exclusions=FILES.exclusions,
        plan=FILES.plan,
    log:
        "{folder}/logs/select.log",
    conda:
        "../envs/shell.yaml"
    threads: 1
    resources:
        mem_mb=lambda _, input: 500 + int(60 * input.size_mb),
        runtime=30,
    params:
        step=step("demdx.selection.select:select"),
        roles=lambda _: as_json(study.roles),
        people=lambda wildcards: as_json(analysis_in[wildcards.folder].people),
        main_people=lambda _: as_json(study.people),
        inputs=lambda wildcards: as_json(analysis_in[wildcards.folder].inputs),
        folds=study.evaluation.folds or "",
        seed=study.seed,
    shell:
        "step {log:q} {params.step} folder={wildcards.folder:q} roles={params.roles:q}"
        " people={params.people:q} main_people={params.main_people:q} inputs={params.inputs:q}"
        " folds={params.folds} seed={params.seed}"
