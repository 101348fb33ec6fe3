# The simulated study that `make demo` runs. README.md in this folder explains every setting.
seed: 0
cohorts:
  simulated:
    format: nacc
    tables: results/simulated/nacc.csv
    scans: results/simulated/scans.tsv
  simulated_external:
    format: nacc
    tables: results/simulated/external.csv
    role: external
mri:
  strip: deepbet
  register: builtin
  weights: untrained  # The demo downloads nothing. A real study uses `published`.
models: [transformer, catboost, logistic]
evaluation:
  readers: results/simulated/readers.csv
  shapley_people: 500
analyses:
  no_mri: {inputs: {drop: [mri]}, models: [transformer]}
