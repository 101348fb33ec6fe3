SCAN = ScanFiles("{scan}")
BEFORE_FSL = SCAN.stripped if synthstrip else None
BEFORE_PREPARE = SCAN.registered if uses_fsl else BEFORE_FSL
SIMULATED = any(cohort.is_simulated for cohort in study.cohorts.values())
SCANNED_WITH_TABLES = [name for name in scanned if name in study.roles]
DECISIONS = [layout.DECISIONS] if layout.DECISIONS.exists() else []
SCAN_RETRIES = SCAN_TRIES if workflow.is_main_process else 0


checkpoint find_scans:
    input:
        list(finding_inputs()),
    output:
        layout.FOUND_SCANS,
        layout.LEFT_OUT_SCANS,
    log:
        "results/logs/find_scans.log",
    localrule: True
    conda:
        "../envs/shell.yaml"
    resources:
        **needs(mem_mb=1000, runtime=240),
    params:
        call=Step(
            "demdx.mri.find:find_scans",
            cohorts=scanned,
            token=lambda _: folders_token(),
            state=lambda _: scans_vanished(),
        ),
    shell:
        STEP


# The scan is no `input` of these three: one that is missing is marked as failed, and the run goes on.
rule strip_scan:
    input:
        layout.SYNTHSTRIP,
    output:
        SCAN.stripped,
    log:
        "results/logs/strip/{scan}.log",
    retries: SCAN_RETRIES
    conda:
        "../envs/shell.yaml"
    resources:
        **scan_needs(mem_mb=6500, runtime=15),
    params:
        call=Step(
            "demdx.mri.synthstrip:strip_scan",
            source=source_of,
            reads=source_files,
            tool=synthstrip,
            described=layout.SYNTHSTRIP,
            out=of_scan(SCAN.stripped),
        ),
    shell:
        SCAN_STEP


rule register_scan:
    input:
        layout.FSL,
        BEFORE_FSL or [],
    output:
        SCAN.registered,
    log:
        "results/logs/register/{scan}.log",
    retries: SCAN_RETRIES
    conda:
        "../envs/fsl.yaml"
    resources:
        **scan_needs(mem_mb=1500 if synthstrip else 2500, runtime=15),
    params:
        call=Step(
            "demdx.mri.flirt:register_scan",
            source=source_of,
            reads=source_files,
            modules=[] if synthstrip else ["demdx.mri.strip"],
            earlier=of_scan(BEFORE_FSL),
            described=layout.FSL,
            out=of_scan(SCAN.registered),
        ),
    shell:
        SCAN_STEP


rule prepare_scan:
    input:
        BEFORE_PREPARE or [],
        after=t1_status,
    output:
        SCAN.status,
    log:
        "results/logs/prepare/{scan}.log",
    retries: SCAN_RETRIES
    conda:
        "../envs/shell.yaml"
    resources:
        **scan_needs(mem_mb=1500 if BEFORE_PREPARE else 2500, runtime=15),
    params:
        call=Step(
            "demdx.mri.prepare:prepare_scan",
            source=source_of,
            reads=lambda wildcards: source_files(wildcards) + t1_status(wildcards),
            earlier=of_scan(BEFORE_PREPARE),
            t1=t1_of,
        ),
    shell:
        SCAN_STEP


checkpoint gather_qc:
    input:
        layout.FOUND_SCANS,
        layout.LEFT_OUT_SCANS,
        after=lambda _: unprepared(),
    output:
        layout.QC,
        layout.GOOD_SCANS,
    log:
        "results/logs/gather_qc.log",
    localrule: True
    conda:
        "../envs/shell.yaml"
    resources:
        **needs(mem_mb=500, runtime=30),
    params:
        call=Step(
            "demdx.mri.qc:gather_qc",
            reads=DECISIONS,
            simulated=SIMULATED,
            state=lambda _: content_hash(per_scan(SCAN.status, found_scans())),
        ),
    shell:
        STEP


rule review_scans:
    input:
        layout.QC,
        [layout.visits(name) for name in SCANNED_WITH_TABLES],
        after=lambda _: measurements_to_review(),
    output:
        layout.REVIEW,
        layout.UNMATCHED,
    log:
        "results/logs/review_scans.log",
    localrule: True
    conda:
        "../envs/shell.yaml"
    resources:
        **needs(mem_mb=500, runtime=30),
    params:
        call=Step(
            "demdx.reports.review:write_review",
            reads=[*DECISIONS, layout.MEASUREMENTS],
            with_tables=SCANNED_WITH_TABLES,
            simulated=SIMULATED,
        ),
    shell:
        STEP


rule embed_scan:
    input:
        layout.ENCODER,
    output:
        SCAN.embedded,
    log:
        "results/logs/embed/{scan}.log",
    retries: SCAN_RETRIES
    conda:
        "../envs/shell.yaml"
    resources:
        **scan_needs(mem_mb=1000, runtime=15),
    params:
        call=Step(
            "demdx.mri.embed:embed_prepared",
            reads=lambda wildcards: [ScanFiles(wildcards.scan).image],
            encoder=layout.ENCODER,
            device=study.device,
        ),
    shell:
        SCAN_STEP


rule gather_embeddings:
    input:
        after=lambda _: unembedded(good_scans),
    output:
        layout.EMBEDDINGS,
    log:
        "results/logs/gather_embeddings.log",
    localrule: True
    conda:
        "../envs/shell.yaml"
    resources:
        **needs(mem_mb=500, runtime=30),
    params:
        call=Step(
            "demdx.mri.outcomes:gather_embeddings",
            reads=[layout.GOOD_SCANS],
            state=lambda _: content_hash(per_scan(SCAN.embedded, good_scans())),
        ),
    shell:
        STEP
