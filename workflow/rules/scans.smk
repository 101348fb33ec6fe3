SCAN = ScanFiles("{scan}")


checkpoint find_scans:
    input:
        list(study.scan_lists.values()),
    output:
        layout.FOUND_SCANS,
    log:
        "results/logs/find_scans.log",
    conda:
        "../envs/shell.yaml"
    resources:
        **needs(mem_mb=500, runtime=30),
    params:
        call=Step("demdx.mri.find:find_scans", lists=study.scan_lists),
    shell:
        STEP


# The scan is no `input`: one that is missing is marked as failed, and the run goes on.
rule prepare_scan:
    output:
        SCAN.status,
    log:
        "results/logs/prepare/{scan}.log",
    conda:
        "../envs/shell.yaml"
    resources:
        **needs(mem_mb=2500, runtime=15),
    params:
        call=Step(
            "demdx.mri.prepare:prepare_scan",
            source=source_of,
            reads=lambda wildcards: [source_of(wildcards)],
        ),
    shell:
        STEP


checkpoint gather_qc:
    input:
        layout.FOUND_SCANS,
        after=lambda _: unprepared(),
    output:
        layout.QC,
        layout.GOOD_SCANS,
    log:
        "results/logs/gather_qc.log",
    conda:
        "../envs/shell.yaml"
    resources:
        **needs(mem_mb=500, runtime=30),
    params:
        call=Step(
            "demdx.mri.qc:gather_qc",
            state=lambda _: content_hash(per_scan(SCAN.status, found_scans())),
        ),
    shell:
        STEP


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
            "demdx.mri.weights:export_encoder", out=layout.ENCODER, checkpoint=study.mri.checkpoint
        ),
    shell:
        STEP


rule embed_scan:
    input:
        layout.ENCODER,
    output:
        SCAN.embedding,
    log:
        "results/logs/embed/{scan}.log",
    conda:
        "../envs/shell.yaml"
    resources:
        **needs(mem_mb=1000, runtime=15),
    params:
        call=Step(
            "demdx.mri.embed:embed_scan",
            reads=lambda wildcards: [ScanFiles(wildcards.scan).image],
            image=lambda wildcards: ScanFiles(wildcards.scan).image,
            encoder=layout.ENCODER,
            out=lambda wildcards: ScanFiles(wildcards.scan).embedding,
            device=study.device,
        ),
    shell:
        STEP
