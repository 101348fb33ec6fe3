rule simulate_tables:
    output:
        layout.SIMULATED_NACC,
        layout.SIMULATED_EXTERNAL,
        layout.SIMULATED_TRUTH,
    log:
        "results/logs/simulate_tables.log",
    conda:
        "../envs/shell.yaml"
    resources:
        **needs(
            mem_mb=500 + (study.simulation.people + study.simulation.external) // 25, runtime=30
        ),
    params:
        call=Step(
            "demdx.simulate.study:simulate_tables",
            people=study.simulation.people,
            external=study.simulation.external,
            seed=study.simulation.seed,
        ),
    shell:
        STEP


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
    resources:
        **needs(mem_mb=1000, runtime=10 + study.simulation.heads // 10),
    params:
        call=Step(
            "demdx.simulate.study:simulate_heads",
            heads=study.simulation.heads,
            seed=study.simulation.seed,
        ),
    shell:
        STEP
