# demdx run --profile slurm. Each rule states its own memory and time; see docs/cluster.md.
executor: slurm
jobs: 1000 # queued or running at once
local-cores: 2 # on the login node
retries: 2 # each with twice the memory and the time
latency-wait: 60
scheduler: greedy
max-jobs-per-timespan: 1000/1s
slurm-array-jobs: all
slurm-status-command: squeue # With sacct, a cancelled job can hang the run.
