title: PPMI's tables
file: Cognitive_Categorization
partial: true
needs: COGSTATE
date_order: my
id: PATNO
visit: &visit {column: [EVENT_ID, CLINICAL_EVENT], same: {SC: BL}}
date: INFODT
variables:
  NACCUDSD: {column: COGSTATE, values: {1: 1, 2: 3, 3: 4}}
derive:
  NACCGDS: SATIS + SPIRITS + HAPPY + WONDRFUL + ENERGY + DROPACT + EMPTY + BORED + AFRAID
    + HELPLESS + STAYHOME + MEMPROB + WRTHLESS + HOPELESS + BETTER
labels:
  NC: {formula: NACCUDSD == 1}
  MCI: {formula: NACCUDSD == 3}
  DE: {formula: NACCUDSD == 4}
  # PRIMDIAG: 1 Parkinson's disease, 2 AD, 3 FTD, 5 dementia with Lewy bodies.
  # Without one, the group at enrolment stands in.
  LBD: {formula: 'cause in (1, 5) if known(diagnosis) else 1 if PARK else null'}
  AD: {formula: cause == 2}
  FTD: {formula: cause == 3}
join:
  - file: [Participant_Status, Patient_Status]
    variables:
      PARK:
        column: COHORT_DEFINITION
        pattern: '^[A-Za-z]+'
        values: {Parkinson: 1, Parkinsons: 1, Prodromal: 0, Healthy: 0, SWEDD: 0, Early: null}
  - file: Demographics
    working:
      born: {column: BIRTHDT, part: year}
      races:
        formula: any(RAWHITE, 0) + any(RABLACK, 0) + any(RAASIAN, 0) + any(RAINDALS, 0)
          + any(RAHAWOPI, 0)
    variables:
      SEX: {column: SEX, values: {0: 2, 1: 1}}
      BIRTHYR: {formula: born - 100 if born > 2010 else born}  # Excel writes 01/1950 as Jan-50.
      BIRTHMO: {column: BIRTHDT, part: month}
      HANDED: &hand {column: HANDED, values: {1: 2, 2: 1, 3: 3}}
      HISPANIC: {column: HISPLAT, missing: 2}
      NACCNIHR:
        formula: 6 if races > 1 else null if races == 0
          else any(RAWHITE, 0) + 2 * any(RABLACK, 0) + 3 * any(RAINDALS, 0) + 4 * any(RAHAWOPI, 0)
          + 5 * any(RAASIAN, 0)
  - file: Randomization_table
    variables:
      SEX: {column: GENDER, values: {0: 2, 1: 2, 2: 1}}
      BIRTHYR: {column: BIRTHDT, pattern: '\d{4}'}
  - file: Socio-Economics
    visit: *visit
    date: INFODT
    within: 92
    lasting: true
    variables: {EDUC: EDUCYRS, HANDED: *hand}
  - file: [Primary_Research_Diagnosis, Primary_Clinical_Diagnosis]
    visit: *visit
    date: INFODT
    within: 92
    working:
      diagnosis: PRIMDIAG
      cause: {formula: 'diagnosis if diagnosis in (1, 2, 3, 5) else null'}
  - file: Montreal_Cognitive_Assessment
    visit: *visit
    date: INFODT
    within: 92
    variables: {NACCMOCA: MCATOT}
  - file: Trail_Making_A_and_B
    visit: *visit
    date: INFODT
    within: 92
    variables:
      TRAILA: {formula: 'min(TMTASEC, 150)'}
      TRAILB: {formula: 'min(TMTBSEC, 300)'}
  - file: Semantic_Fluency
    visit: *visit
    date: INFODT
    within: 92
    variables: {ANIMALS: VLTANIM, VEG: VLTVEG}
  - file: Geriatric_Depression_Scale
    visit: *visit
    date: INFODT
    within: 92
    variables:
      # The UDS stores points, so yes is 0 for these five.
      SATIS: {column: GDSSATIS, values: &reversed {1: 0, 0: 1}}
      SPIRITS: {column: GDSGSPIR, values: *reversed}
      HAPPY: {column: GDSHAPPY, values: *reversed}
      WONDRFUL: {column: GDSALIVE, values: *reversed}
      ENERGY: {column: GDSENRGY, values: *reversed}
      DROPACT: GDSDROPD
      EMPTY: GDSEMPTY
      BORED: GDSBORED
      AFRAID: GDSAFRAD
      HELPLESS: GDSHLPLS
      STAYHOME: GDSHOME
      MEMPROB: GDSMEMRY
      WRTHLESS: GDSWRTLS
      HOPELESS: GDSHOPLS
      BETTER: GDSBETER
