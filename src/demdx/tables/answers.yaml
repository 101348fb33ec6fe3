# What the codes of the UDS's categories mean, for pages. An entry names variables or groups, and
# applies to those whose codes it covers. The first that applies is used.
- {for: [SEX], means: {1: male, 2: female}}
- {for: [HANDED], means: {1: left, 2: right, 3: both}}
- {for: [NACCREAS], means: {1: research, 2: clinical assessment, 7: both}}
- {for: [NACCREFR], means: {1: self or family or friend, 2: a professional, 8: other}}
- for: [HISPOR]
  means: {1: Mexican, 2: Puerto Rican, 3: Cuban, 4: Dominican, 5: Central American,
          6: South American, 50: other}
- for: [RACE, RACESEC, RACETER, NACCNIHR]
  means: {1: White, 2: Black or African American, 3: American Indian or Alaska Native,
          4: Native Hawaiian or Pacific Islander, 5: Asian, 6: multiracial, 7: other, 50: other,
          88: none given}
- for: [PRIMLANG]
  means: {1: English, 2: Spanish, 3: Mandarin, 4: Cantonese, 5: Russian, 6: Japanese, 8: other}
- for: [MARISTAT]
  means: {1: married, 2: widowed, 3: divorced, 4: separated, 5: never married, 6: with a partner}
- {for: [NACCLIVS], means: {1: alone, 2: a partner, 3: a relative or friend, 4: a group, 5: other}}
- for: [INDEPEND]
  means: {1: none, 2: with complex tasks, 3: with basic tasks, 4: with everything}
- for: [RESIDENC]
  means: {1: private, 2: retirement community, 3: assisted living, 4: nursing home or hospital}
- {for: [NACCAM], means: {0: none, 1: APP, 2: PSEN1, 3: PSEN2, 8: other}}
- {for: [NACCFM], means: {0: none, 1: MAPT, 2: GRN, 3: C9orf72, 4: FUS, 8: other}}
- for: [NACCAMS, NACCFMS, NACCOMS]
  means: {1: family's word, 2: commercial test, 3: research test, 8: other}
- for: [ALCFREQ]
  means: {0: less than monthly, 1: monthly, 2: weekly, 3: a few times a week, 4: most days}
- for: [PACKSPER]
  means: {0: none, 1: under ½, 2: ½ to 1, 3: 1 to 1½, 4: 1½ to 2, 5: 2 or more}
- {for: [DIABTYPE], means: {1: type 1, 2: type 2, 3: other}}
- {for: [ARTHTYPE], means: {1: rheumatoid, 2: osteoarthritis, 3: other}}
- {for: [TBIBRIEF, TBIEXTEN, TBIWOLOS], means: {0: "no", 1: once, 2: repeatedly}}
- {for: [NPIQINF], means: {1: spouse, 2: child, 3: other}}
- {for: [MMSELOC, NPSYCLOC, MOCALOC], means: {1: clinic, 2: home, 3: elsewhere}}
- {for: [MMSELAN, NPSYLAN, MOCALAN], means: {1: English, 2: Spanish, 3: other}}
- {for: [NORMEXAM], means: {0: "no", 1: "yes", 2: as is usual with age}}
- for: [COGSTAT]
  means: {0: no opinion, 1: better than normal, 2: normal, 3: one or two abnormal scores,
          4: three or more}
- for: [MOCAREAS]
  means: {95: physical problem, 96: cognitive problem, 97: other problem, 98: refused}
- {for: [MODCOMM], means: {1: telephone, 2: video, 3: both}}
- {for: [RESPVAL], means: {1: valid, 2: doubtful, 3: invalid}}
- {for: [NACCNE4S], means: {0: none, 1: one, 2: two}}
- {for: [NACCAPOE], means: {1: e3/e3, 2: e3/e4, 3: e3/e2, 4: e4/e4, 5: e4/e2, 6: e2/e2}}
- {for: [COGMODE], means: {0: no impairment, 1: gradual, 2: subacute, 3: abrupt, 4: other}}
- for: [history, medication, physical, cerebrovascular, updrs, gds, neurological_exam,
        neuropsychology, npiq_presence, conditions, findings, judged_symptoms, NACCADMU]
  means: {0: "no", 1: "yes"}
- {for: [cerebrovascular], means: {0: "no", 2: "yes"}}
- {for: [history], means: {0: "no", 1: recent or active, 2: remote or inactive}}
- {for: [updrs], means: {0: normal, 1: slight, 2: mild, 3: moderate, 4: severe}}
- {for: [npiq], means: {1: mild, 2: moderate, 3: severe, 8: absent}}
- {for: [faq], means: {0: normal, 1: with difficulty, 2: needs help, 3: dependent}}
