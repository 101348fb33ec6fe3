# NACC's researcher's file, UDS 1 to 3: one row a visit. A download may hold only some columns.
id: NACCID
date: [VISITYR, VISITMO, VISITDAY]
uds_names: true
labels:
  # NACCUDSD 2 is "impaired but not MCI", which is none of the three.
  NC: {column: NACCUDSD, positive: 1, negative: [2, 3, 4], unknown: -4}
  MCI: {column: NACCUDSD, positive: 3, negative: [1, 2, 4]}
  DE: {column: NACCUDSD, positive: 4, negative: [1, 2, 3]}
  # Roles: 1 primary, 2 contributing, 3 not contributing, 7 absent, 8 normal cognition.
  AD: {column: NACCALZP, primary: 1, positive: &cause [1, 2], negative: &no [3, 7, 8], unknown: -4}
  LBD: {column: NACCLBDP, primary: 1, positive: *cause, negative: *no, unknown: -4}
  VD:
    {column: [CVDIF, VASCIF, VASCPSIF, STROKIF],
     primary: 1, positive: *cause, negative: *no, unknown: -4}
  PRD: {column: PRIONIF, primary: 1, positive: *cause, negative: *no, unknown: -4}
  FTD:
    {column: [FTLDNOIF, FTDIF, FTLDMOIF, PPAPHIF, PSPIF, CORTIF],
     primary: 1, positive: *cause, negative: *no, unknown: -4}
  NPH: {column: HYCEPHIF, primary: 1, positive: *cause, negative: *no, unknown: -4}
  SEF:
    {column: [OTHCOGIF, HIVIF, ALCDEMIF, IMPSUBIF, DYSILLIF, MEDSIF, DELIRIF],
     primary: 1, positive: *cause, negative: *no, unknown: -4}
  PSY:
    {column: [DEPIF, BIPOLDIF, SCHIZOIF, ANXIETIF, PTSDDXIF, OTHPSYIF],
     primary: 1, positive: *cause, negative: *no, unknown: -4}
  TBI: {column: BRNINJIF, primary: 1, positive: *cause, negative: *no, unknown: -4}
  ODE:
    {column: [MSAIF, ESSTREIF, DOWNSIF, HUNTIF, EPILEPIF, NEOPIF, DEMUNIF, COGOTHIF, COGOTH2F,
              COGOTH3F],
     primary: 1, positive: *cause, negative: *no, unknown: -4, otherwise: true}
