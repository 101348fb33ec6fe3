# A mapping file, worked through for a private cohort: Stanford's Lewy body centre (LBDSU) in Xue et
# al. Its real columns are not public, so these names are invented. Change them to those you have.
sheet: Visits                 # for a workbook; leave it out for a CSV
id: Subject
date: Visit date
date_order: mdy               # only needed where the dates could be read both ways
site: Clinic
missing: [-9, 999]            # gaps, in any column

variables:                    # UDS name: where it comes from
  NACCAGE: Age
  SEX: {column: Sex, values: {M: 1, F: 2}}
  EDUC: Education
  NACCMOCA: MoCA
  WEIGHT: {column: Weight kg, scale: 2.20462}
  HALL: {column: Hallucinations, values: {yes: 1, no: 0}}
  DATSCAN: {column: DaTscan, values: {abnormal: 1, normal: 0}}

extra:                        # inputs outside the UDS, by group
  csf:
    abeta42: Abeta42          # a result of >1700 is read as 1700
    ptau: pTau
    ptau_ratio: {formula: ptau / abeta42}
  clinic:
    fluctuations: {column: Fluctuations, ranks: [none, mild, marked]}
    first_symptom: {column: First symptom, kind: category}

labels:                       # a cell may list several diagnoses, as in "DLB + AD"
  NC: {column: Diagnosis, positive: Control, negative: [MCI, PD-MCI, DLB, PDD, AD]}
  MCI: {column: Diagnosis, positive: [MCI, PD-MCI], negative: [Control, DLB, PDD, AD]}
  DE: {column: Diagnosis, positive: [DLB, PDD, AD], negative: [Control, MCI, PD-MCI]}
  LBD: {column: Diagnosis, positive: [DLB, PDD], negative: AD}
  AD: {column: Diagnosis, positive: AD, negative: [DLB, PDD]}

join:
  - sheet: Genetics           # or `file`, for another file beside this one
    variables: {NACCNE4S: e4 alleles}
