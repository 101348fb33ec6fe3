title: ADNI's separate tables
file: DXSUM
partial: true
needs: DIAGNOSIS or DXCURREN or DXCHANGE
missing: [-4, -1]
id: &id {column: RID, pattern: '^0*(\d+)(?:\.0)?$'}
# Entry tests are spread over screening and baseline, which are one visit.
visit: &visit
  column: [VISCODE2, VISCODE]
  same: {sc: bl, scmri: bl, m0: bl, v01: bl, v02: bl, v03: bl, 4_sc: bl, 4_bl: bl}
date: &date [EXAMDATE, VISDATE, SCANDATE]
site: [{column: PTID, pattern: '^0*(\d+)_'}]
working:
  # The current table has DIAGNOSIS. Old ones have DXCURREN for ADNI1, and DXCHANGE for GO and 2.
  dementia_by_ad:
    - {column: DXDDUE, values: {1: 1, 2: 0}}
    - {column: DXAD, values: [0, 1]}
    - {column: DXOTHDEM, values: {1: 0, 0: null}}
    - {column: DXCURREN, values: {1: null, 2: null, 3: 1}}
  named_cause: {column: DXODES, values: [1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14]}
  cause: {formula: 'first(named_cause, 0 if dementia_by_ad else null)'}
  mci_by_ad: {column: DXMDUE, values: {1: 1, 2: 0}}
variables:
  NACCUDSD:
    - {column: DIAGNOSIS, values: &status {1: 1, 2: 3, 3: 4}}
    - {column: DXCURREN, values: *status}
    - {column: DXCHANGE, values: {1: 1, 7: 1, 9: 1, 2: 3, 4: 3, 8: 3, 3: 4, 5: 4, 6: 4}}
derive:
  mci_due_to_ad: mci_by_ad if NACCUDSD == 3 else null
  NACCBMI: 703.07 * WEIGHT / HEIGHT / HEIGHT
  fdg_suvr: fdg_target / fdg_reference
labels:
  NC: {formula: NACCUDSD == 1}
  MCI: {formula: NACCUDSD == 3}
  DE: {formula: NACCUDSD == 4}
  AD: {formula: dementia_by_ad}
  LBD: {formula: cause == 2}
  VD: {formula: cause == 9}
  PRD: {formula: cause == 10}
  FTD: {formula: 'cause in (1, 4, 8, 12)'}
  NPH: {formula: cause == 6}
  SEF: {formula: 'cause in (5, 11)'}
  PSY: {formula: cause == 7}
  ODE: {formula: 'cause in (3, 13, 14)'}

join:
  - file: PTDEMOG
    visit: *visit
    date: *date
    within: 90
    lasting: true
    working:
      born: {column: PTDOB, part: year}
    variables:
      SEX: PTGENDER
      BIRTHYR:
        - {column: PTDOBYY, pattern: '\d{4}'}
        - formula: born - 100 if born > 2010 else born  # Excel writes 04/1931 as Apr-31.
      BIRTHMO: [PTDOBMM, {column: PTDOB, part: month}]
      EDUC: PTEDUCAT
      HANDED: {column: PTHAND, values: {1: 2, 2: 1}}
      HISPANIC: {column: PTETHCAT, values: {1: 1, 2: 0, 3: null}}
      NACCNIHR:
        column: PTRACCAT
        values: {1: 3, 2: 5, 3: 4, 4: 2, 5: 1, 6: 6, 7: null, 8: 4, 9: 4}
        several: 6
      MARISTAT: {column: PTMARRY, values: {1: 1, 2: 2, 3: 3, 4: 5, 5: null, 6: 6}}
      PRIMLANG: {column: PTPLANG, values: {1: 1, 2: 2, 3: 8}}
      RESIDENC:
        {column: PTHOME, values: {1: 1, 2: 1, 3: 1, 4: 1, 9: 1, 10: 1, 5: 2, 6: 3, 7: 4, 8: null}}
    date_order: my
  - file: FAMHXPAR
    visit: *visit
    date: *date
    within: 90
    lasting: true
    variables:
      NACCMOM: {column: MOTHDEM, missing: [-4, -1, 2]}
      NACCDAD: {column: FATHDEM, missing: [-4, -1, 2]}
  - file: APOERES
    working:
      pair: {formula: '10 * min(APGEN1, APGEN2) + max(APGEN1, APGEN2)'}
    variables:
      NACCAPOE:
        # Excel takes 3/4 for a date, and writes 4-Mar or 03-Apr.
        - column: GENOTYPE
          pattern: '^0?(.*)'
          values:
            {3/3: 1, 3/4: 2, 4/3: 2, 2/3: 3, 3/2: 3, 4/4: 4, 2/4: 5, 4/2: 5, 2/2: 6,
             3-Mar: 1, 4-Mar: 2, 3-Apr: 2, 3-Feb: 3, 2-Mar: 3, 4-Apr: 4, 4-Feb: 5, 2-Apr: 5, 2-Feb: 6}
        - {formula: '1 * (pair == 33) + 2 * (pair == 34) + 3 * (pair == 23) + 4 * (pair == 44)
            + 5 * (pair == 24) + 6 * (pair == 22)'}
  - file: MMSE
    visit: *visit
    date: *date
    within: 90
    variables:
      NACCMMSE: MMSCORE
      # A wrong answer is 2 in old exports, and 0 in new ones.
      MMSEORDA:
        formula: (MMDATE == 1) + (MMYEAR == 1) + (MMMONTH == 1) + (MMDAY == 1) + (MMSEASON == 1)
      MMSEORLO:
        formula: (MMHOSPIT == 1) + (MMFLOOR == 1) + (MMCITY == 1) + (MMAREA == 1) + (MMSTATE == 1)
  - file: CDR
    visit: *visit
    date: *date
    within: 90
    variables:
      MEMORY: CDMEMORY
      ORIENT: CDORIENT
      JUDGMENT: CDJUDGE
      COMMUN: CDCOMMUN
      HOMEHOBB: CDHOME
      PERSCARE: CDCARE
      CDRGLOB: CDGLOBAL
      CDRSUM: [CDRSB, CDSOB, {formula: MEMORY + ORIENT + JUDGMENT + COMMUN + HOMEHOBB + PERSCARE}]
  - file: MOCA
    visit: *visit
    date: *date
    within: 90
    working:
      sevens: {formula: SERIAL1 + SERIAL2 + SERIAL3 + SERIAL4 + SERIAL5}
    variables:
      MOCATRAI: TRAILS
      MOCACUBE: CUBE
      MOCACLOC: CLOCKCON
      MOCACLON: CLOCKNO
      MOCACLOH: CLOCKHAN
      MOCAORDT: DATE
      MOCAORMO: MONTH
      MOCAORYR: YEAR
      MOCAORDY: DAY
      MOCAORPL: PLACE
      MOCAORCT: CITY
      MOCANAMI: {formula: LION + RHINO + CAMEL}
      MOCADIGI: {formula: DIGFOR + DIGBACK}
      MOCAREPE: {formula: REPEAT1 + REPEAT2}
      MOCAABST: {formula: ABSTRAN + ABSMEAS}
      MOCALETT: {formula: LETTERS <= 1}  # A count of errors.
      MOCAFLUE: {formula: FFLUENCY >= 11}  # A count of words.
      MOCASER7: {formula: (sevens >= 1) + (sevens >= 2) + (sevens >= 4)}
      MOCARECN:
        formula: (DELW1 == 1) + (DELW2 == 1) + (DELW3 == 1) + (DELW4 == 1) + (DELW5 == 1)
      MOCARECC:
        formula: (DELW1 == 2) + (DELW2 == 2) + (DELW3 == 2) + (DELW4 == 2) + (DELW5 == 2)
      MOCARECR:
        formula: (DELW1 == 3) + (DELW2 == 3) + (DELW3 == 3) + (DELW4 == 3) + (DELW5 == 3)
      # Whether ADNI's total has the education point is not documented, so the items come first.
      MOCATOTS:
        - formula: MOCATRAI + MOCACUBE + MOCACLOC + MOCACLON + MOCACLOH + MOCANAMI + MOCADIGI
            + MOCALETT + MOCASER7 + MOCAREPE + MOCAFLUE + MOCAABST + MOCARECN + MOCAORDT + MOCAORMO
            + MOCAORYR + MOCAORDY + MOCAORPL + MOCAORCT
        - MOCA
  - file: NEUROBAT
    visit: *visit
    date: *date
    within: 90
    variables:
      LOGIMEM: LIMMTOTAL
      MEMUNITS: LDELTOTAL
      DIGIF: DSPANFOR
      DIGIFLEN: DSPANFLTH
      DIGIB: DSPANBAC
      DIGIBLEN: DSPANBLTH
      ANIMALS: CATANIMSC
      VEG: CATVEGESC
      TRAILA: TRAASCOR
      TRAILB: TRABSCOR
      BOSTON: BNTTOTAL
      MINTTOTS: MINTTOTAL
  - file: FAQ
    visit: *visit
    date: *date
    within: 90
    variables:
      # Codes 1 and 2 are "never did" answers, scored as the FAQ's authors score them.
      BILLS: {column: FAQFINAN, values: &points {0: 0, 1: 0, 2: 1, 3: 1, 4: 2, 5: 3}}
      TAXES: {column: FAQFORM, values: *points}
      SHOPPING: {column: FAQSHOP, values: *points}
      GAMES: {column: FAQGAME, values: *points}
      STOVE: {column: FAQBEVG, values: *points}
      MEALPREP: {column: FAQMEAL, values: *points}
      EVENTS: {column: FAQEVENT, values: *points}
      PAYATTN: {column: FAQTV, values: *points}
      REMDATES: {column: FAQREM, values: *points}
      TRAVEL: {column: FAQTRAVL, values: *points}
    extra:
      totals: {faq_total: FAQTOTAL}
  - file: NPIQ
    visit: *visit
    date: *date
    within: 90
    variables:
      DEL: {column: NPIA, values: &present {0: 0, 1: 1, 2: null}}
      HALL: {column: NPIB, values: *present}
      AGIT: {column: NPIC, values: *present}
      DEPD: {column: NPID, values: *present}
      ANX: {column: NPIE, values: *present}
      ELAT: {column: NPIF, values: *present}
      APA: {column: NPIG, values: *present}
      DISN: {column: NPIH, values: *present}
      IRR: {column: NPII, values: *present}
      MOT: {column: NPIJ, values: *present}
      NITE: {column: NPIK, values: *present}
      APP: {column: NPIL, values: *present}
      DELSEV: NPIASEV
      HALLSEV: NPIBSEV
      AGITSEV: NPICSEV
      DEPDSEV: NPIDSEV
      ANXSEV: NPIESEV
      ELATSEV: NPIFSEV
      APASEV: NPIGSEV
      DISNSEV: NPIHSEV
      IRRSEV: NPIISEV
      MOTSEV: NPIJSEV
      NITESEV: NPIKSEV
      APPSEV: NPILSEV
  - file: GDSCALE
    visit: *visit
    date: *date
    within: 90
    variables:
      # The UDS stores points, so yes is 0 for these five.
      SATIS: {column: GDSATIS, values: &reversed {1: 0, 0: 1}}
      SPIRITS: {column: GDSPIRIT, values: *reversed}
      HAPPY: {column: GDHAPPY, values: *reversed}
      WONDRFUL: {column: GDALIVE, values: *reversed}
      ENERGY: {column: GDENERGY, values: *reversed}
      DROPACT: GDDROP
      EMPTY: GDEMPTY
      BORED: GDBORED
      AFRAID: GDAFRAID
      HELPLESS: GDHELP
      STAYHOME: GDHOME
      MEMPROB: GDMEMORY
      WRTHLESS: GDWORTH
      HOPELESS: GDHOPE
      BETTER: GDBETTER
      NACCGDS: GDTOTAL
  - file: VITALS
    visit: *visit
    date: *date
    within: 90
    working:
      pounds: {column: VSWTUNIT, values: {1: 1, 2: 2.20462}}
      per_inch: {column: VSHTUNIT, values: {1: 1, 2: 2.54}}
    variables:
      WEIGHT: {formula: VSWEIGHT * pounds}
      HEIGHT: {formula: VSHEIGHT / per_inch}
      BPSYS: VSBPSYS
      BPDIAS: VSBPDIA
      HRATE: VSPULSE
  - file: MODHACH
    visit: *visit
    date: *date
    within: 90
    variables:
      ABRUPT: HMONSET
      STEPWISE: HMSTEPWS
      SOMATIC: HMSOMATC
      EMOT: HMEMOTIO
      HXHYPER: HMHYPERT
      HXSTROKE: HMSTROKE
      FOCLSYM: HMNEURSM
      FOCLSIGN: HMNEURSG
      HACHIN: HMSCORE
  - file: UPENNBIOMK_ROCHE_ELECSYS
    visit: *visit
    date: *date
    within: 183
    extra:
      csf: {abeta42: ABETA42, abeta40: ABETA40, tau: TAU, ptau: PTAU}
  - file: UCBERKELEY_AMY_6MM
    visit: *visit
    date: *date
    within: 365
    variables:
      centiloids: {column: CENTILOIDS, missing: []}  # They can be negative.
      AMYLPET: AMYLOID_STATUS
  - file: UCBERKELEY_TAU_6MM
    visit: *visit
    date: *date
    within: 365
    where: {TRACER: FTP}  # Other tracers have other scales.
    variables: {tau_suvr: META_TEMPORAL_SUVR}
  - file: UCBERKELEYFDG_8mm
    visit: *visit
    date: *date
    within: 365
    where: {ROINAME: MetaROI}
    working: {fdg_target: MEAN}
  - file: UCBERKELEYFDG_8mm
    visit: *visit
    date: *date
    within: 365
    where: {ROINAME: Top50PonsVermis}
    working: {fdg_reference: MEAN}
  - file: ADNIMERGE
    visit: *visit
    date: *date
    within: 90
    site: &site [{column: SITE, pattern: '^0*(\d+)'}]
    variables: &merged
      NACCAGE: {formula: floor(AGE + Years_bl)}  # AGE is that at baseline, on every row.
      SEX: {column: PTGENDER, values: {Male: 1, Female: 2}}
      EDUC: PTEDUCAT
      HISPANIC: {column: PTETHCAT, values: {Hisp/Latino: 1, Not Hisp/Latino: 0}}
      NACCNIHR:
        column: PTRACCAT
        values:
          {White: 1, Black: 2, Am Indian/Alaskan: 3, Hawaiian/Other PI: 4, Asian: 5, More than one: 6}
      MARISTAT: {column: PTMARRY, values: {Married: 1, Widowed: 2, Divorced: 3, Never married: 5}}
      NACCNE4S: APOE4
      NACCMMSE: MMSE
      MOCATOTS: MOCA
      CDRSUM: CDRSB
      fdg_suvr: FDG
      NACCUDSD:
        column: DX
        pattern: '\w+$'  # Old files write a change as "MCI to Dementia".
        values: {CN: 1, NL: 1, MCI: 3, Dementia: 4}
    extra: &measured
      csf: {abeta42: ABETA, tau: TAU, ptau: PTAU}
      totals: {faq_total: FAQ, adas13: ADAS13}
      measurements: [Hippocampus, WholeBrain, Entorhinal, ICV]

otherwise:
  title: ADNIMERGE
  file: ADNIMERGE
  partial: true
  needs: [VISCODE, DX]
  missing: [-4, -1]
  id: *id
  visit: *visit
  date: *date
  site: *site
  working:
    enrolled_with_ad: {column: DX_bl, values: {AD: 1}, missing: [CN, SMC, EMCI, LMCI]}
  variables: *merged
  extra: *measured
  labels:
    NC: {formula: NACCUDSD == 1}
    MCI: {formula: NACCUDSD == 3}
    DE: {formula: NACCUDSD == 4}
    AD: {formula: enrolled_with_ad}  # The cause of a later dementia is only in DXSUM.
