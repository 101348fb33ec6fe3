title: NACC's researcher's file, UDS 1 to 4
partial: true
needs: NACCUDSD
id: NACCID
date: [VISITDATE, [VISITYR, VISITMO, VISITDAY]]
site: NACCADC
uds_names: true
working:
  systolic_left: {column: NACCBPSYSL, missing: &unmeasured [-4, 777, 888]}
  systolic_right: {column: NACCBPSYSR, missing: *unmeasured}
  diastolic_left: {column: NACCBPDIAL, missing: *unmeasured}
  diastolic_right: {column: NACCBPDIAR, missing: *unmeasured}
variables:
  # The headers since freeze 73. A column with the UDS 3 name fills what they leave.
  SEX: {column: NACCSEX, missing: [8, 9]}
  HISPANIC: NACCHISP
  # Code 3 merges two languages, and NACC's own documents disagree on 4 to 6.
  PRIMLANG: {column: NACCLANG, values: [1, 2, 8], missing: [-4, 3, 4, 5, 6, 9]}
  mci_due_to_ad:
    formula: NACCALZP in (1, 2) if NACCUDSD == 3 and NACCALZP > 0 else null
derive:
  BPSYS: first((systolic_left + systolic_right) / 2, systolic_left, systolic_right)
  BPDIAS: first((diastolic_left + diastolic_right) / 2, diastolic_left, diastolic_right)
labels:
  # NACCUDSD 2 is impaired but not MCI, and 8 behavioural impairment only: none of the three.
  NC: {column: NACCUDSD, positive: 1, negative: [2, 3, 4, 8], unknown: -4}
  MCI: {column: NACCUDSD, positive: 3, negative: [1, 2, 4, 8]}
  DE: {column: NACCUDSD, positive: 4, negative: [1, 2, 3, 8]}
  # Roles: 1 primary, 2 contributing, 3 not contributing, 7 absent, 8 normal cognition.
  AD: {column: NACCALZP, primary: 1, positive: &cause [1, 2], negative: &no [3, 7, 8], unknown: -4}
  LBD: {column: NACCLBDP, primary: 1, positive: *cause, negative: *no, unknown: -4}
  VD:
    {column: [CVDIF, VASCIF, VASCPSIF, STROKIF, CAAIF],
     primary: 1, positive: *cause, negative: *no, unknown: -4}
  PRD: {column: PRIONIF, primary: 1, positive: *cause, negative: *no, unknown: -4}
  FTD:
    {column: [FTLDNOIF, FTDIF, FTLDMOIF, PPAPHIF, PSPIF, CORTIF],
     primary: 1, positive: *cause, negative: *no, unknown: -4}
  NPH: {column: HYCEPHIF, primary: 1, positive: *cause, negative: *no, unknown: -4}
  SEF:
    {column: [OTHCOGIF, HIVIF, ALCDEMIF, IMPSUBIF, DYSILLIF, MEDSIF, DELIRIF, OTHCILLIF, POSTC19IF,
              APNEADXIF],
     primary: 1, positive: *cause, negative: *no, unknown: -4}
  PSY:
    {column: [DEPIF, BIPOLDIF, SCHIZOIF, ANXIETIF, PTSDDXIF, OTHPSYIF, NACCDEPDIF, NDEVDISIF],
     primary: 1, positive: *cause, negative: *no, unknown: -4}
  TBI:
    {column: [BRNINJIF, NACCTBIDXIF, CTEIF],
     primary: 1, positive: *cause, negative: *no, unknown: -4}
  ODE:
    {column: [MSAIF, ESSTREIF, DOWNSIF, HUNTIF, EPILEPIF, NEOPIF, DEMUNIF, COGOTHIF, COGOTH2F,
              COGOTH3F, LATEIF],
     primary: 1, positive: *cause, negative: *no, unknown: -4, otherwise: true}
