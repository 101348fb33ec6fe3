# The set-up of Qiu et al. (Nature Communications, 2022): a CNN on T1 scans, CatBoost on the tables,
# their fusion, the comparison baselines, and the paper's seven combinations of inputs.
# Each cohort needs its own data-use agreement. Put the exports under data/, then:
#   demdx check --configfile config/examples/qiu2022.yaml
#   demdx run --configfile config/examples/qiu2022.yaml
# The paper does not list its people or its split, so expect similar numbers, not the same.
cohorts:
  nacc: {format: nacc, tables: data/nacc, scans: data/nacc_scans.tsv}
  oasis: {format: oasis3, tables: data/oasis3, scans: data/oasis3_scans.tsv, role: external}
  # The paper tests its CNN on ADNI, AIBL, FHS, LBDSU, NIFD and PPMI too. xue2024.yaml lists them.

models: [fusion, cnn, catboost, xgboost, forest, tree, mlp, svc, knn, cutoff]

# Combination 7, and the scan. These groups hold more than the paper's 64 inputs, and counting the
# NPI-Q and the GDS as tests is our choice. People without a scan stay in, unlike in the paper.
inputs:
  only: [mri, NACCAGE, SEX, EDUC, neuropsychology, npiq, gds, faq, history]

evaluation:
  folds: 5  # Three parts train, one validates and one tests.

# Combinations 1 to 6. CatBoost has the tables alone, and fusion the scan as well.
# They share the CNNs of the main analysis.
analyses:
  demographics:
    models: &pair [fusion, catboost]
    inputs: {only: [mri, NACCAGE, SEX, EDUC]}
  tests:
    models: *pair
    inputs: {only: [mri, NACCAGE, SEX, EDUC, neuropsychology, npiq, gds]}
  function:
    models: *pair
    inputs: {only: [mri, NACCAGE, SEX, EDUC, faq]}
  history:
    models: *pair
    inputs: {only: [mri, NACCAGE, SEX, EDUC, history]}
  tests_function:
    models: *pair
    inputs: {only: [mri, NACCAGE, SEX, EDUC, neuropsychology, npiq, gds, faq]}
  tests_history:
    models: *pair
    inputs: {only: [mri, NACCAGE, SEX, EDUC, neuropsychology, npiq, gds, history]}
