# Tissue, regions and lesions of the good scans, and how they differ between diagnoses.


include: "measure_inputs.smk"


rule measure_scan:
    input:
        after=t1_measured,
    output:
        SCAN.measured,
    log:
        "results/logs/measure/{scan}.log",
    retries: SCAN_RETRIES
    conda:
        "../envs/shell.yaml"
    resources:
        **scan_needs(mem_mb=2000, runtime=15),
    params:
        call=Step(
            "demdx.morphometry.measure:measure_scan",
            reads=lambda wildcards: per_scan(SCAN.status, [wildcards.scan])
            + t1_measured(wildcards),
            t1=good_t1,
            scanner=lambda wildcards: scans_by_id(layout.FOUND_SCANS)[wildcards.scan].scanner,
        ),
    shell:
        SCAN_STEP


rule gather_measurements:
    input:
        layout.GOOD_SCANS,
        after=lambda _: work_left(tuple(measurable()), "measure_scan"),
    output:
        layout.MEASUREMENTS,
        layout.REGIONS,
        layout.MEASURED_SCANS,
    log:
        "results/logs/gather_measurements.log",
    localrule: True
    conda:
        "../envs/shell.yaml"
    resources:
        **needs(mem_mb=1000, runtime=30),
    params:
        call=Step(
            "demdx.morphometry.gather:gather_measurements",
            state=lambda _: content_hash(per_scan(SCAN.measured, measurable())),
        ),
    shell:
        STEP


rule compare_anatomy:
    input:
        FILES.participants,
        FILES.plan,
        after=lambda wildcards: [layout.MEASUREMENTS] * analysis_measures(wildcards.folder),
    output:
        directory(FILES.anatomy),
    log:
        "{folder}/logs/compare_anatomy.log",
    conda:
        "../envs/shell.yaml"
    resources:
        **needs(mem_mb=people_memory_mb, runtime=240),
    params:
        call=Step(
            "demdx.evaluation.anatomy:compare_anatomy",
            state=anatomy_state,
            from_scans=lambda wildcards: analysis_measures(wildcards.folder),
            minimum=study.evaluation.minimum_group,
        ),
    shell:
        STEP
