# demdx run --profile slurm --profile slurm-gpu: one GPU for each embedding and each fit.
set-resources:
  embed_scan:
    gres: "gpu:1"
  fit:
    gres: "gpu:1"
