rule simulate_tables:
    output:
        layout.SIMULATED_NACC,
        layout.SIMULATED_EXTERNAL,
        layout.SIMULATED_TRUTH,
    log:
        "results/logs/simulate_tables.log",
    conda:
        "../envs/shell.yaml"
    threads: 1
    resources:
        mem_mb=500 + (study.simulation.people + study.simulation.external) // 25,
        runtime=30,
    params:
        step=step("demdx.simulate.study:simulate_tables"),
        people=study.simulation.people,
        external=study.simulation.external,
        seed=study.simulation.seed,
    shell:
        "step {log:q} {params.step} people={params.people} external={params.external}"
        " seed={params.seed}"


rule simulate_heads:
    input:
        layout.SIMULATED_NACC,
        layout.SIMULATED_TRUTH,
    output:
        layout.SIMULATED_SCANS,
        directory(layout.SIMULATED_HEADS),
    log:
        "results/logs/simulate_heads.log",
    conda:
        "../envs/shell.yaml"
    threads: 1
    resources:
        mem_mb=1000,
        runtime=10 + study.simulation.heads // 10,
    params:
        step=step("demdx.simulate.study:simulate_heads"),
        heads=study.simulation.heads,
        seed=study.simulation.seed,
    shell:
        "step {log:q} {params.step} heads={params.heads} seed={params.seed}"
