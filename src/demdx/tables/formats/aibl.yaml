title: AIBL's data extract
file: pdxconv
partial: true
needs: [VISCODE, DXCURREN]
missing: -4
date_order: mdy
id: {column: RID, pattern: '^0*(\d+)(?:\.0)?$'}
visit: VISCODE  # The diagnoses have no date, so a visit takes that of its tests.
site: SITEID
variables:
  NACCUDSD: {column: DXCURREN, values: {1: 1, 2: 3, 3: 4}}
labels:
  NC: {formula: NACCUDSD == 1}
  MCI: {formula: NACCUDSD == 3}
  DE: {formula: NACCUDSD == 4}
  AD: {formula: NACCUDSD == 4}
join:
  - {file: mmse, visit: VISCODE, date: EXAMDATE, variables: {NACCMMSE: MMSCORE}}
  - {file: cdr, visit: VISCODE, date: EXAMDATE, variables: {CDRGLOB: CDGLOBAL}}
  - file: neurobat
    visit: VISCODE
    date: EXAMDATE
    variables: {LOGIMEM: LIMMTOTAL, MEMUNITS: LDELTOTAL}
  - file: ptdemog
    variables: {SEX: PTGENDER, BIRTHYR: {column: PTDOB, pattern: '\d{4}'}}
  - file: apoeres
    working:
      pair: {formula: '10 * min(APGEN1, APGEN2) + max(APGEN1, APGEN2)'}
    variables:
      NACCAPOE:
        {formula: '1 * (pair == 33) + 2 * (pair == 34) + 3 * (pair == 23) + 4 * (pair == 44)
            + 5 * (pair == 24) + 6 * (pair == 22)'}
