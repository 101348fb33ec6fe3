# The model folders that can be given to another lab.


rule pack_model:
    input:
        FILES.participants,
        FILES.predictions("{model}"),
        model_fits,
        fit_files,
        after=fit_scans,
    output:
        directory(FILES.model("{model}")),
    log:
        "{folder}/logs/pack_model/{model}.log",
    conda:
        "../envs/shell.yaml"
    resources:
        **needs(mem_mb=people_memory_mb, runtime=30),
    params:
        call=Step(
            "demdx.prediction.packing:pack_model",
            modules=lambda wildcards: [method(wildcards).module],
            state=fit_scans_state,
            parent=parent_of,
            seed=study.seed,
            minimum=study.evaluation.minimum_group,
            simulated=SIMULATED,
            crosswalk=study.crosswalk,
            strip=study.mri.strip,
            registration=study.mri.registration,
        ),
    shell:
        STEP
