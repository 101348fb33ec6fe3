# demdx run --profile slurm --profile slurm-gpu: one GPU for each embedding, fit and probe of a model.
set-resources:
  embed_scan:
    gres: "gpu:1"
  fit:
    gres: "gpu:1"
  probe_model:
    gres: "gpu:1"
  fit_inner_cnn:
    gres: "gpu:1"
