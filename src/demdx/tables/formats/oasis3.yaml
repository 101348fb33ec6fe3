title: OASIS-3's data files
file: UDSd1
partial: true
needs: [days_to_visit, NORMCOG, DEMENTED]
id: OASISID
day: days_to_visit
working:
  age: age at visit
  normal: {column: NORMCOG, values: &flag [0, 1]}
  impaired: {column: IMPNOMCI, values: *flag}
  demented: {column: DEMENTED, values: *flag}
  mci: {formula: 'any(MCIAMEM, MCIAPLUS, MCINON1, MCINON2)'}
  # A cause is flagged under its UDS 2 or its UDS 3 name. A role of 3 is "not contributing".
  ad:
    formula: any(PROBAD == 1 and first(PROBADIF, 1) != 3,
      POSSAD == 1 and first(POSSADIF, 1) != 3,
      alzdis == 1 and first(alzdisif, 1) != 3)
  lewy:
    formula: any(DLB == 1 and first(DLBIF, 1) != 3,
      PARK == 1 and first(PARKIF, 1) != 3,
      lbdis == 1 and first(lbdif, 1) != 3)
  vascular:
    formula: any(VASC == 1 and first(VASCIF, 1) != 3,
      VASCPS == 1 and first(VASCPSIF, 1) != 3,
      CVD == 1 and first(CVDIF, 1) != 3)
  frontotemporal:
    formula: any(FTD == 1 and first(FTDIF, 1) != 3,
      PPAPH == 1 and first(PPAPHIF, 1) != 3,
      PSP == 1 and first(PSPIF, 1) != 3,
      CORT == 1 and first(CORTIF, 1) != 3,
      FTLDMO == 1 and first(FTLDMOIF, 1) != 3,
      FTLDNOS == 1 and first(FTLDNOIF, 1) != 3)
variables:
  NACCAGE: {formula: floor(age)}
  NACCUDSD:
    formula: 1 if any(normal, 0) else 2 if any(impaired, 0) else 3 if any(mci, 0)
      else 4 if any(demented, 0) else null
derive:
  NACCAGE: floor(age_at_entry + day / 365.25)
  NACCBMI: 703.07 * WEIGHT / HEIGHT / HEIGHT
  mci_due_to_ad: ad if NACCUDSD == 3 else null
labels:
  NC: {formula: NACCUDSD == 1}
  MCI: {formula: NACCUDSD == 3}
  DE: {formula: NACCUDSD == 4}
  AD: {formula: ad}
  LBD: {formula: lewy}
  VD: {formula: vascular}
  FTD: {formula: frontotemporal}
join:
  - file: demographics
    working: {age_at_entry: AgeatEntry}
    variables:
      SEX: GENDER
      EDUC: EDUC
      NACCNIHR: {column: racecode, values: {0: null, 1: 3, 2: 5, 4: 2, 5: 1, 6: 6}}
      HISPANIC: ETHNIC
      HANDED: {column: HAND, values: {L: 1, R: 2, B: 3}}
      NACCAPOE: {column: APOE, values: {33: 1, 34: 2, 23: 3, 44: 4, 24: 5, 22: 6, 0: null}}
      NACCMOM: {column: momdem, missing: 5}
      NACCDAD: {column: daddem, missing: 5}
  # These are raw forms, whose fields have the UDS's names and codes.
  - file: UDSa1
    day: days_to_visit
    within: 183
    uds_names: true
  - file: UDSa5
    day: days_to_visit
    within: 183
    uds_names: true
  - file: UDSb1
    day: days_to_visit
    within: 183
    uds_names: true
    missing: 999
  - file: UDSb2
    day: days_to_visit
    within: 183
    uds_names: true
  - file: UDSb3
    day: days_to_visit
    within: 183
    uds_names: true
  - file: UDSb4
    day: days_to_visit
    within: 183
    uds_names: true
    variables: {NACCMMSE: MMSE, CDRGLOB: CDRTOT}
  - file: UDSb5
    day: days_to_visit
    within: 183
    uds_names: true
  - file: UDSb6
    day: days_to_visit
    within: 183
    uds_names: true
    variables: {NACCGDS: GDS}
  - file: UDSb7
    day: days_to_visit
    within: 183
    uds_names: true
  - file: UDSb8
    day: days_to_visit
    within: 183
    uds_names: true
  - file: UDSb9
    day: days_to_visit
    within: 183
    uds_names: true
  - file: UDSc1
    day: days_to_visit
    within: 183
    uds_names: true
    variables:
      # Times are capped as in the UDS. `bnt` is left, since it may be the 60-item form.
      TRAILA: {formula: 'tma if tma >= 995 else min(tma, 150)'}
      TRAILB: {formula: 'tmb if tmb >= 995 else min(tmb, 300)'}
      WAIS: digsym
