title: Framingham's curated files, one row a person
file: &files curated_bap
stack: true
partial: true
needs: [demrv046, demrv103]
date_order: mdy
id: {column: [idtype, id]}
# A person has one visit: the date of the most severe stage that the dementia review gives.
date: [severe_date, moderate_date, mild_date, impairment_date, normal_date]
working:
  demented: {column: demrv046, values: [0, 1]}
  subtype: demrv103
  cause: {formula: 'subtype if subtype in (1, 2, 3, 4, 5, 6) else null'}
  severe: {column: severe_date, part: year}
  moderate: {column: moderate_date, part: year}
  mild: {column: mild_date, part: year}
  impaired: {column: impairment_date, part: year}
  normal: {column: normal_date, part: year}
variables:
  SEX: sex
  NACCUDSD: {formula: 4 if demented else 1 if subtype == 0 else 3 if subtype == 9 else null}
  CDRGLOB:
    formula: 3 if known(severe) else 2 if known(moderate) else 1 if known(mild)
      else 0.5 if known(impaired) else 0 if known(normal) else null
derive:
  NACCAGE: floor(visit_year + visit_month / 12 - born)
withhold: cdr
labels:
  NC: {formula: NACCUDSD == 1}
  MCI: {formula: NACCUDSD == 3}
  DE: {formula: NACCUDSD == 4}
  AD: {formula: 'cause in (1, 2, 4)'}
  VD: {formula: 'cause in (3, 4)'}
  FTD: {formula: cause == 5}
  LBD: {formula: cause == 6}
join:
  - file: *files
    stack: true
    wide: \d+
    visit: <t>
    date: date_core<t>
    within: 183
    variables:
      NACCAGE: age_core<t>
      NACCMMSE: cogscr_core<t>
      WEIGHT: weight_core<t>
      HEIGHT: height_core<t>
      NACCBMI: bmi_core<t>
      BPSYS: sbp_core<t>
      BPDIAS: dbp_core<t>
      TOBAC30: smoking_core<t>
      NACCDBMD: dmrx_core<t>
      NACCLIPL: liprx_core<t>
      AFIBRILL: prevalent_af_core<t>
      HXSTROKE: {column: prevalent_stroke_core<t>, values: {0: 0, 1: 2}}
  - file: *files
    stack: true
    wide: \d+
    visit: <t>
    date: examdate_np<t>
    within: 183
    variables:
      BOSTON: bnt30_np<t>
      MARISTAT: {column: marital_np<t>, values: {1: 5, 2: 1, 3: 2, 4: 3, 5: 4, 6: null}}
      HANDED: {column: handedness_np<t>, values: {1: 2, 2: 1, 3: 3}}
  # Without an exam near the diagnosis, the age comes from the nearest at any distance.
  - file: *files
    stack: true
    wide: \d+
    visit: <t>
    date: date_core<t>
    within: 40000
    working:
      age: age_core<t>
      year: {column: date_core<t>, part: year}
      month: {column: date_core<t>, part: month}
      born: {formula: year + month / 12 - age - 0.5}
