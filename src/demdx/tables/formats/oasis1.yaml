title: OASIS-1, the cross-sectional table
# An ID such as OAS1_0061_MR2 is a rescan of OAS1_0061.
id: {column: ID, pattern: '^OAS1_\d+'}
visit: {column: ID, pattern: '_MR(\d+)'}
day: {column: Delay, default: 0}
variables:
  SEX: {column: M/F, values: {M: 1, F: 2}}
  HANDED: {column: Hand, values: {L: 1, R: 2}}
  NACCAGE: Age
  NACCMMSE: MMSE
  CDRGLOB: CDR
extra:
  history:
    education_level: {column: Educ, values: &levels [1, 2, 3, 4, 5]}  # A level, not years.
    SES: {values: *levels}
  volumes: [eTIV, nWBV, ASF]
withhold: cdr
labels:
  # Everyone with a CDR above 0 was diagnosed with probable AD. MCI was not a diagnosis.
  NC: {column: CDR, positive: 0, negative: &impaired [0.5, 1, 2, 3]}
  DE: {column: CDR, positive: *impaired, negative: 0}
  AD: {column: CDR, positive: *impaired, negative: 0}
