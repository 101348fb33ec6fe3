# The set-up of Xue et al. (Nature Medicine, 2024): nine cohorts, their tools and their training.
# Each cohort needs its own data-use agreement. Put the exports under data/, then:
#   demdx check --configfile config/examples/xue2024.yaml
#   demdx run --configfile config/examples/xue2024.yaml
# The paper does not list its people or its split, so expect similar numbers, not the same.
cohorts:
  nacc: {format: nacc, tables: data/nacc, scans: data/nacc_scans.tsv}
  aibl: {format: aibl, tables: data/aibl, scans: data/aibl_scans.tsv}
  nifd: {format: nifd, tables: data/nifd, scans: data/nifd_scans.tsv}
  ppmi: {format: ppmi, tables: data/ppmi, scans: data/ppmi_scans.tsv}
  oasis: {format: oasis3, tables: data/oasis3, scans: data/oasis3_scans.tsv}
  4rtni: {format: 4rtni, tables: data/4rtni, scans: data/4rtni_scans.tsv}
  lbdsu: {format: config/examples/lbdsu.yaml, tables: data/lbdsu.xlsx, scans: data/lbdsu_scans.tsv}
  adni: {format: adni, tables: data/adni, scans: data/adni_scans.tsv, role: external}
  fhs: {format: fhs, tables: data/fhs, scans: data/fhs_scans.tsv, role: external}

mri:
  strip: synthstrip
  engine: apptainer  # or docker, or native
  register: flirt
  weights: published

people:
  visit: xue  # Prefers a visit with dementia, so it looks at the diagnosis.

models: [transformer]
transformer:
  preset: paper
  epochs: 256

# One stratified split. The paper tests on part of NACC alone; for that, list those people in a
# table and name it with `split: {test: FILE}`.
evaluation:
  folds: 1

analyses:
  no_mri: {inputs: {drop: [mri]}}
