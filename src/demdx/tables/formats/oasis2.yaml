title: OASIS-2, the longitudinal table
# Group describes the whole follow-up, so it is not read.
id: Subject ID
visit: Visit
day: MR Delay
variables:
  SEX: {column: M/F, values: {M: 1, F: 2}}
  HANDED: {column: Hand, values: {L: 1, R: 2}}
  NACCAGE: Age
  EDUC: EDUC
  NACCMMSE: MMSE
  CDRGLOB: CDR
extra:
  history: {SES: {values: [1, 2, 3, 4, 5]}}
  volumes: [eTIV, nWBV, ASF]
withhold: cdr
labels:
  # Everyone with a CDR above 0 was diagnosed with probable AD. MCI was not a diagnosis.
  NC: {column: CDR, positive: 0, negative: &impaired [0.5, 1, 2, 3]}
  DE: {column: CDR, positive: *impaired, negative: 0}
  AD: {column: CDR, positive: *impaired, negative: 0}
