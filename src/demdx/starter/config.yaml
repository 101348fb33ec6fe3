# A demdx study. Run it from the folder above with `demdx run`, or `snakemake --cores 16`.
# Relative paths start at that folder. Commented settings show their defaults or an example.

cohorts:
  # A simulated cohort, so that the study runs as it is. Replace it with your own.
  simulated:
    format: nacc
    tables: results/simulated/nacc.csv

  # nacc:
  #   format: nacc                          # or oasis1, oasis2, or the path of a mapping file
  #   tables: data/investigator_nacc66.csv  # a file or a folder
  #   scans: data/scans.tsv                 # optional: participant_id, path, sequence, date
  #   role: train                           # or external: scored, and never trained on

# seed: 0
# device: auto            # or cpu, cuda

# mri:
#   strip: deepbet        # deepbet, or the papers' synthstrip
#   engine: apptainer     # what runs SynthStrip: apptainer, docker, or native if it is installed
#   register: builtin     # builtin, or the papers' flirt, from FSL
#   weights: published    # downloaded once; or the path of model_swinvit.pt; or untrained

# people:
#   visit: first          # or last; or xue, the paper's rule, which looks at the diagnosis
#   include: {NACCAGE: {min: 60}}

# inputs:                 # variables or groups
#   drop: [faq]           # also add, and only

# models: [transformer]   # also catboost, cnn, fusion, svm, dsi, bayesnet, and baselines such as logistic
#                         # or another lab's: {from: FOLDER, adapt: none, recalibrate or finetune}

# transformer:
#   preset: default       # or paper
#   epochs: 256

# evaluation:
#   folds: 5              # 1 is a single split. The default is 5 under 2,000 people, else 1

# analyses:               # variations that share the tables, scans and folds
#   no_mri: {inputs: {drop: [mri]}}
#   measured: {inputs: {add: [measurements]}}
#   conversion: {task: conversion}
