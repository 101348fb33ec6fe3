checkpoint find_scans:
    input:
        list(study.scan_lists.values()),
    output:
        layout.FOUND_SCANS,
    log:
        "results/logs/find_scans.log",
    conda:
        "../envs/shell.yaml"
    threads: 1
    resources:
        mem_mb=500,
        runtime=30,
    params:
        step=step("demdx.mri.find:find_scans"),
        lists=lambda _: as_json(study.scan_lists),
        stamps=stamps(study.scan_lists.values()),
    shell:
        "step {log:q} {params.step} lists={params.lists:q}"


# The scan is no `input`: one that is missing is marked as failed, and the run goes on.
rule prepare_scan:
    output:
        ScanFiles("{scan}").status,
    log:
        "results/logs/prepare/{scan}.log",
    conda:
        "../envs/shell.yaml"
    threads: 1
    resources:
        mem_mb=2500,
        runtime=15,
    params:
        step=step("demdx.mri.prepare:prepare_scan"),
        source=lambda wildcards: str(found_scans()[wildcards.scan].path),
        stamp=lambda wildcards: file_stamp(found_scans()[wildcards.scan].path),
    shell:
        "step {log:q} {params.step} scan={wildcards.scan:q} source={params.source:q}"


checkpoint gather_qc:
    input:
        layout.FOUND_SCANS,
        lambda _: [ScanFiles(scan).status for scan in found_scans()],
    output:
        layout.QC,
        layout.GOOD_SCANS,
    log:
        "results/logs/gather_qc.log",
    conda:
        "../envs/shell.yaml"
    threads: 1
    resources:
        mem_mb=500,
        runtime=30,
    params:
        step=step("demdx.mri.qc:gather_qc"),
    shell:
        "step {log:q} {params.step}"


rule download_weights:
    output:
        layout.PUBLISHED_WEIGHTS,
    log:
        "results/logs/download_weights.log",
    priority: 1
    localrule: True
    conda:
        "../envs/shell.yaml"
    threads: 1
    resources:
        mem_mb=200,
        runtime=120,
    params:
        step=["demdx.mri.weights:download_weights", "checksummed"],
    shell:
        "step {log:q} {params.step} out={output:q}"


rule export_encoder:
    input:
        study.mri.checkpoint or [],
    output:
        layout.ENCODER,
    log:
        "results/logs/export_encoder.log",
    priority: 1
    conda:
        "../envs/shell.yaml"
    threads: 1
    resources:
        mem_mb=1500,
        runtime=15,
    params:
        step=step("demdx.mri.weights:export_encoder"),
        stamps=stamps(filter(None, [study.mri.checkpoint])),
    shell:
        "step {log:q} {params.step} out={output:q} checkpoint={input:q}"


rule embed_scan:
    input:
        status=ScanFiles("{scan}").status,
        encoder=layout.ENCODER,
    output:
        ScanFiles("{scan}").embedding,
    log:
        "results/logs/embed/{scan}.log",
    conda:
        "../envs/shell.yaml"
    threads: 1
    resources:
        mem_mb=1000,
        runtime=15,
    params:
        step=step("demdx.mri.embed:embed_scan"),
        image=lambda wildcards: str(ScanFiles(wildcards.scan).image),
        device=study.device,
    shell:
        "step {log:q} {params.step} image={params.image:q} encoder={input.encoder:q}"
        " out={output:q} device={params.device}"
