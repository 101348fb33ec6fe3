title: 4RTNI's table, one row a person
partial: true
needs: DX
missing: -4
date_order: mdy
wide: 0|6MO|12MO
id: SUBID
visit: <t>
date: [CDR_<t>_DATE, MMSE_<t>_DATE, FAQ_<t>_DATE, MOCA_<t>_DATE]
site: SITE
working:
  age_at_entry: AGE_AT_TP0
  months: {column: <t>, values: {0: 0, 6MO: 6, 12MO: 12}}
  faq_sum: FAQ_<t>_FAQTOT
  tauopathy: {column: DX, values: {PSP: 1, CBD: 1, CBS: 1, Oth: null}}
variables:
  NACCAGE: {formula: floor(age_at_entry + months / 12)}
  SEX: {column: SEX, values: {M: 1, F: 2}}
  EDUC: EDUCATION
  NACCNIHR: {column: RACE, values: {1: 1, 2: 2, 3: 5, 4: 4, 5: 6, 6: null}}
  HISPANIC: {column: LATINO, values: {0: 0, 1: 1, 2: null}}
  NACCMMSE: MMSE_<t>_MMSETOT
  NACCMOCA: MOCA_<t>_MOCATOTWITHEDUC
  CDRGLOB: CDR_<t>_CDRTOT
  CDRSUM: CDR_<t>_BOXSCORE
  NACCGDS: GDS_<t>_GDS15TO
  TRAILA: UDSTRAILS_<t>_TRAILA
  TRAILB: UDSTRAILS_<t>_TRAILB
  TRAILALI: {column: UDSTRAILS_<t>_TRAILALI, missing: &no_count [-4, 71, 88, 93, 300, 995]}
  TRAILBLI: {column: UDSTRAILS_<t>_TRAILBLI, missing: *no_count}
  DEL: {column: NPI_Q_<t>_DELUSN, values: &present {1: 1, 2: 0, 0: 0}}
  HALL: {column: NPI_Q_<t>_HLCNTNS, values: *present}
  AGIT: {column: NPI_Q_<t>_AGITATE, values: *present}
  DEPD: {column: NPI_Q_<t>_DPRSSN, values: *present}
  ANX: {column: NPI_Q_<t>_ANXIETY, values: *present}
  ELAT: {column: NPI_Q_<t>_EUPHORIA, values: *present}
  APA: {column: NPI_Q_<t>_APATHY, values: *present}
  DISN: {column: NPI_Q_<t>_DISINHIBITION, values: *present}
  IRR: {column: NPI_Q_<t>_IRRITBLE, values: *present}
  MOT: {column: NPI_Q_<t>_MOTOR, values: *present}
  NITE: {column: NPI_Q_<t>_SLEEP, values: *present}
  APP: {column: NPI_Q_<t>_EAT, values: *present}
  DELSEV: NPI_Q_<t>_DELSEV
  HALLSEV: NPI_Q_<t>_HALSEV
  AGITSEV: NPI_Q_<t>_AGSEV
  DEPDSEV: NPI_Q_<t>_DEPSEV
  ANXSEV: NPI_Q_<t>_ANXSEV
  ELATSEV: NPI_Q_<t>_EUPSEV
  APASEV: NPI_Q_<t>_APTHSEV
  DISNSEV: NPI_Q_<t>_DISSEV
  IRRSEV: NPI_Q_<t>_IRRSEV
  MOTSEV: NPI_Q_<t>_MOTSEV
  NITESEV: NPI_Q_<t>_SLESEV
  APPSEV: NPI_Q_<t>_EATSEV
  # There is no recorded status, so it is derived as by Xue et al. A CDR of 0.5 with an FAQ of 9
  # or more has none.
  NACCUDSD:
    formula: 1 if CDRGLOB == 0 else 3 if faq_sum < 9 else 4 if CDRGLOB >= 1 else null
withhold: [cdr, faq]
labels:
  NC: {formula: NACCUDSD == 1}
  MCI: {formula: NACCUDSD == 3}
  DE: {formula: NACCUDSD == 4}
  FTD: {formula: tauopathy}
