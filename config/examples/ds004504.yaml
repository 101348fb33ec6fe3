# A mapping file for participants.tsv of OpenNeuro's ds004504 (Miltiadous et al. 2023).
id: participant_id
variables:
  NACCAGE: Age
  SEX: {column: Gender, values: {M: 1, F: 2}}
  NACCMMSE: MMSE
labels:
  NC: {column: Group, positive: C, negative: [A, F]}
  DE: {column: Group, positive: [A, F], negative: C}
  AD: {column: Group, positive: A, negative: F}
  FTD: {column: Group, positive: F, negative: A}
