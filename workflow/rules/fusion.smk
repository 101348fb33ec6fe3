# The CNNs whose scores fusion learns from.

from demdx.models.fusion.parts import INNER, inner_name


include: "fusion_inputs.smk"


rule fit_inner_cnn:
    input:
        FILES.participants,
        FILES.plan,
        after=as_cnn(fit_scans),
    output:
        directory(FILES.fit(INNER, inner_name("{fit}", "{part}"))),
    log:
        "{folder}/logs/fit_inner_cnn/{fit}-{part}.log",
    wildcard_constraints:
        part=r"\d",
    conda:
        "../envs/shell.yaml"
    threads: METHODS["cnn"].threads
    resources:
        **needs(mem_mb=cnn_memory_mb, runtime=1440),
    params:
        call=Step(
            "demdx.models.fusion.inner:fit_inner_cnn",
            state=as_cnn(fit_scans_state),
            settings=as_cnn(model_settings),
            seed=study.seed,
            device=study.device,
        ),
    shell:
        STEP
