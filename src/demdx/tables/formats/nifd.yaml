title: NIFD's clinical workbook
partial: true
needs: DX
missing: [-1, -2, -3, -4, -5, -6, -7, -8, -9]
date_order: mdy
id: LONI_ID
visit: VISIT_NUMBER
date: [CLINICAL_LINKDATE, CDR_DCDATE, MMSE_DCDATE]
site: SITE
variables:
  BIRTHYR: {column: DOB, part: year}
  BIRTHMO: {column: DOB, part: month}
  SEX: GENDER
  EDUC: EDUCATION
  # The sources disagree on races 3 and 5, on digit span, and on the length of the naming test.
  NACCNIHR: {column: RACE, values: {1: 1, 2: 2, 4: 4, 3: null, 5: null, 50: null, 99: null}}
  NACCMMSE: MMSE_TOT
  NACCMOCA: MOCA_TotWithEduc
  CDRGLOB: CDR_TOT
  CDRSUM: CDR_BOX_SCORE
  ANIMALS: ANCORR
  NACCGDS: GDS15TO
  UDSBENTC: MODREY
  UDSBENTD: REY10M
  DELSEV: {column: NPI_DELSEV, values: &severity {0: 8, 1: 1, 2: 2, 3: 3, 8: 8, 9: null}}
  HALLSEV: {column: NPI_HALLSEV, values: *severity}
  AGITSEV: {column: NPI_AGITSEV, values: *severity}
  DEPDSEV: {column: NPI_DEPDSEV, values: *severity}
  ANXSEV: {column: NPI_ANXSEV, values: *severity}
  ELATSEV: {column: NPI_ELATSEV, values: *severity}
  APASEV: {column: NPI_APASEV, values: *severity}
  DISNSEV: {column: NPI_DISNSEV, values: *severity}
  IRRSEV: {column: NPI_IRRSEV, values: *severity}
  MOTSEV: {column: NPI_MOTSEV, values: *severity}
  NITESEV: {column: NPI_NITESEV, values: *severity}
  APPSEV: {column: NPI_APPSEV, values: *severity}
extra:
  totals: {faq_total: FAQ_TOTAL}
labels:
  NC: {column: DX, positive: CON, negative: &ftd [BV, SV, PNFA], unknown: [L_SD, PATIENT (OTHER)]}
  DE: {column: DX, positive: *ftd, negative: CON}
  FTD: {column: DX, positive: *ftd, negative: CON}
