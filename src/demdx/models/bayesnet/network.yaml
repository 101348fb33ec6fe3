# A Bayesian network for Alzheimer's disease (AD), after Bate St Cliere and Fenton (2024).
# To change it, copy this file and name the copy under `bayesnet: {network: ...}`.
# docs/methods/bate.md explains the keys.
#
# Each link and each row says whose it is:
#   paper   stated in the paper's text, or worked out from it by arithmetic alone
#   ours    assumed, since the paper's figures and tables were not available. A language model
#           chose these from no data, and no clinician has reviewed them
#   learnt  from the study. A saved model's copy of this file has such rows
#
# `table` describes a memory clinic, and is where learning starts. Under the general population's
# prior, the rows of `population` replace it where they fit. The first row that fits counts.

question: suspected_ad

nodes:
  # Risk factors
  age:
    title: Age
    role: risk
    states:
      under 35: NACCAGE < 35
      35-54: NACCAGE < 55
      55-64: NACCAGE < 65
      65-74: NACCAGE < 75
      75-84: NACCAGE < 85
      85 and over: NACCAGE >= 85
    table:
      - {p: [0.01, 0.07, 0.17, 0.35, 0.3, 0.1], by: ours}
    population:
      # The paper's US totals for under 35, 35-64 and 65 and over, with our split of the last two.
      - {p: [0.45035, 0.25003, 0.12845, 0.10178, 0.05058, 0.01881], by: ours}
  over_65:
    title: 65 and above
    role: risk
    states: [no, yes]
    parents: {age: paper}
    table:
      - {when: {age: under 35}, p: [1, 0], by: paper}
      - {when: {age: 35-54}, p: [1, 0], by: paper}
      - {when: {age: 55-64}, p: [1, 0], by: paper}
      - {p: [0, 1], by: paper}
  family_history:
    # The paper means a parent or sibling with AD. The UDS records any cognitive impairment.
    title: Family history
    role: risk
    states: {no: null, yes: NACCFAM}
    table: &family_history [{p: [0.932, 0.068], by: paper}]
    population: *family_history
  brain_injury:
    title: Past brain injury
    role: risk
    states: {no: null, yes: NACCTBI}
    table: &brain_injury [{p: [0.879, 0.121], by: paper}]
    population: *brain_injury
  mutation:
    title: APP or PSEN mutation
    role: risk
    states: {no: null, yes: NACCADMU}
    table: &mutation [{p: [0.999994, 0.000006], by: paper}]
    population: *mutation

  # Conditions. The diagnosis is learnt from, and is never evidence when people are scored.
  suspected_ad:
    # Having AD, at the stage of MCI or of dementia.
    title: Suspected AD
    role: condition
    value: first(label_AD if label_DE else null, 0 if label_NC else null, mci_due_to_ad,
      NACCETPR == 1)
    states: {no: null, yes: value}
    scored: no
    labels: {AD: yes}
    score: yes
    parents: {age: paper, family_history: paper, brain_injury: paper, mutation: paper}
    table:
      - {when: {mutation: yes, age: under 35}, p: [0.85, 0.15], by: paper}
      - {when: {mutation: yes, age: 35-54}, p: [0.0001, 0.9999], by: paper}
      - {when: {mutation: yes}, p: [0.0001, 0.9999], by: ours}
      - {when: {age: under 35}, p: [0.98, 0.02], by: ours}
      - {when: {age: 35-54}, p: [0.8, 0.2], by: ours}
      # One rule, so that a study with few people at each age still learns its own prevalence.
      - {p: [0.6, 0.4], by: ours}
    population:
      - {when: {mutation: yes, age: under 35}, p: [0.85, 0.15], by: paper}
      - {when: {mutation: yes, age: 35-54}, p: [0.0001, 0.9999], by: paper}
      - {when: {mutation: yes}, p: [0.0001, 0.9999], by: ours}
      # Set to give the paper's totals: 3.336% of everyone, 0.002% of those under 35, and 31.8 in
      # 100,000 at 35-64. From 65, the ages are in the ratio 5 : 13.1 : 33.3, of which the first is
      # ours. A family history multiplies the odds by 1.7, and a brain injury by 1.25.
      - {when: {age: under 35, family_history: yes, brain_injury: yes}, p: [0.9999683, 0.0000317], by: ours}
      - {when: {age: under 35, family_history: yes}, p: [0.99997464, 0.00002536], by: ours}
      - {when: {age: under 35, brain_injury: yes}, p: [0.99998135, 0.00001865], by: ours}
      - {when: {age: under 35}, p: [0.99998508, 0.00001492], by: ours}
      - {when: {age: 35-54, family_history: yes, brain_injury: yes}, p: [0.9998433, 0.0001567], by: ours}
      - {when: {age: 35-54, family_history: yes}, p: [0.9998746, 0.0001254], by: ours}
      - {when: {age: 35-54, brain_injury: yes}, p: [0.99990781, 0.00009219], by: ours}
      - {when: {age: 35-54}, p: [0.99992625, 0.00007375], by: ours}
      - {when: {age: 55-64, family_history: yes, brain_injury: yes}, p: [0.998496, 0.001504], by: ours}
      - {when: {age: 55-64, family_history: yes}, p: [0.998797, 0.001203], by: ours}
      - {when: {age: 55-64, brain_injury: yes}, p: [0.9991148, 0.0008852], by: ours}
      - {when: {age: 55-64}, p: [0.9992917, 0.0007083], by: ours}
      - {when: {age: 65-74, family_history: yes, brain_injury: yes}, p: [0.8326, 0.1674], by: ours}
      - {when: {age: 65-74, family_history: yes}, p: [0.8614, 0.1386], by: ours}
      - {when: {age: 65-74, brain_injury: yes}, p: [0.8942, 0.1058], by: ours}
      - {when: {age: 65-74}, p: [0.91355, 0.08645], by: ours}
      - {when: {age: 75-84, family_history: yes, brain_injury: yes}, p: [0.6121, 0.3879], by: ours}
      - {when: {age: 75-84, family_history: yes}, p: [0.6636, 0.3364], by: ours}
      - {when: {age: 75-84, brain_injury: yes}, p: [0.7284, 0.2716], by: ours}
      - {when: {age: 75-84}, p: [0.7703, 0.2297], by: ours}
      - {when: {age: 85 and over, family_history: yes, brain_injury: yes}, p: [0.2379, 0.7621], by: ours}
      - {when: {age: 85 and over, family_history: yes}, p: [0.2806, 0.7194], by: ours}
      - {when: {age: 85 and over, brain_injury: yes}, p: [0.3466, 0.6534], by: ours}
      - {when: {age: 85 and over}, p: [0.3987, 0.6013], by: ours}
  other_dementia:
    # Any other lasting cause, at either stage. One that is not recorded counts as absent.
    # People come to a clinic because something is wrong, so there the conditions are not
    # independent. In the population they are, as in the paper.
    title: Other dementia
    role: condition
    value: first(any(label_LBD, label_VD, label_PRD, label_FTD, label_TBI, label_ODE,
        not any(label_AD, label_NPH, label_SEF, label_PSY)) if label_DE else null,
      0 if label_NC else null,
      NACCETPR > 1 and NACCETPR < 14 or NACCETPR in (15, 16, 30, 32, 33, 34))
    states: {no: null, yes: value}
    scored: no
    score: yes
    parents: {over_65: paper, suspected_ad: ours}
    table:
      - {when: {suspected_ad: yes}, p: [0.8, 0.2], by: ours}
      - {p: [0.75, 0.25], by: ours}
    population:
      - {when: {over_65: no}, p: [0.99964, 0.00036], by: paper}
      # This gives the paper's 2.379% of everyone.
      - {p: [0.86276, 0.13724], by: paper}
  reversible:
    # Hydrocephalus, delirium, drugs, alcohol, systemic illness or a lack of B12, but not depression.
    title: Reversible condition
    role: condition
    value: any(label_NPH if label_DE else null, label_SEF if label_DE else null, B12DEF == 1,
      NACCETPR in (14, 17, 18, 23, 26, 27, 28, 29))
    states: {no: null, yes: value}
    scored: no
    score: yes
    parents: {suspected_ad: ours, other_dementia: ours}
    table:
      - {p: [0.9, 0.1], by: ours}
    population:
      - {p: [0.92, 0.08], by: paper}
  stage:
    # Not in the paper, which has MCI and dementia only as states of the diagnosis.
    title: Cognitive stage
    role: condition
    states: {normal: label_NC, MCI: label_MCI, dementia: label_DE}
    scored: no
    labels: {NC: normal, MCI: MCI, DE: dementia}
    parents: {suspected_ad: ours, other_dementia: ours, reversible: ours, over_65: ours}
    table:
      - {when: {suspected_ad: yes}, p: [0, 0.25, 0.75], by: ours}
      - {when: {other_dementia: yes}, p: [0, 0.25, 0.75], by: ours}
      - {when: {reversible: yes}, p: [0.4, 0.35, 0.25], by: ours}
      - {p: [0.8, 0.16, 0.04], by: ours}
    population:
      # The paper's 1.883% with MCI due to AD, of 3.336%.
      - {when: {suspected_ad: yes}, p: [0, 0.56445, 0.43555], by: paper}
      - {when: {other_dementia: no, reversible: yes}, p: [0.93, 0.06, 0.01], by: ours}
      - {when: {other_dementia: no, over_65: yes}, p: [0.94, 0.055, 0.005], by: ours}
      - {when: {other_dementia: no}, p: [0.998, 0.0018, 0.0002], by: ours}
  formal_testing:
    # Everyone in a study was assessed.
    title: Formal testing
    role: condition
    states: {no: null, yes: 1}
    scored: no
    table:
      - {p: [0.05, 0.95], by: paper}
    population:
      - {p: [0.05, 0.95], by: paper}
  diagnosed_ad:
    # Not learnt: a study's diagnosis is its only record of `suspected_ad`, so it shows no errors.
    # These rows diagnose about as many as have AD, a fifth of them wrongly (the paper: 12-23%).
    title: Diagnosed AD
    role: condition
    states: [no, MCI, dementia]
    parents:
      suspected_ad: paper
      other_dementia: paper
      reversible: paper
      formal_testing: paper
      stage: ours
    table:
      - {when: {formal_testing: no}, p: [1, 0, 0], by: paper}
      - {when: {stage: normal}, p: [1, 0, 0], by: ours}
      - {when: {suspected_ad: yes, other_dementia: no, stage: MCI}, p: [0.15, 0.85, 0], by: ours}
      - {when: {suspected_ad: yes, other_dementia: no}, p: [0.05, 0, 0.95], by: ours}
      - {when: {suspected_ad: yes, stage: MCI}, p: [0.3, 0.7, 0], by: ours}
      - {when: {suspected_ad: yes}, p: [0.2, 0, 0.8], by: ours}
      - {when: {stage: MCI}, p: [0.82, 0.18, 0], by: ours}
      - {p: [0.8, 0, 0.2], by: ours}

  # Signs and symptoms
  memory:
    title: Memory impaired
    role: symptom
    states: {no: null, yes: COGMEM}
    parents: &causes
      {suspected_ad: paper, other_dementia: paper, reversible: paper, over_65: paper}
    table:
      - {when: {suspected_ad: yes, other_dementia: yes}, p: [0.04, 0.96], by: ours}
      - {when: {suspected_ad: yes}, p: [0.05, 0.95], by: ours}
      - {when: {other_dementia: yes}, p: [0.25, 0.75], by: ours}
      - {when: {reversible: yes}, p: [0.7, 0.3], by: ours}
      - {when: {over_65: yes}, p: [0.88, 0.12], by: ours}
      - {p: [0.92, 0.08], by: ours}
    population:
      - when: &well {suspected_ad: no, other_dementia: no, reversible: no, over_65: no}
        p: [0.992, 0.008]
        by: ours
  language:
    title: Language impaired
    role: symptom
    states: {no: null, yes: COGLANG}
    parents: *causes
    table:
      - {when: {suspected_ad: yes, other_dementia: yes}, p: [0.4, 0.6], by: ours}
      - {when: {suspected_ad: yes}, p: [0.5, 0.5], by: ours}
      - {when: {other_dementia: yes}, p: [0.5, 0.5], by: ours}
      - {when: {reversible: yes}, p: [0.9, 0.1], by: ours}
      - {when: {over_65: yes}, p: [0.96, 0.04], by: ours}
      - {p: [0.97, 0.03], by: ours}
    population:
      - {when: *well, p: [0.996, 0.004], by: ours}
  visuospatial:
    title: Visuospatial deficit
    role: symptom
    states: {no: null, yes: COGVIS}
    parents: *causes
    table:
      - {when: {suspected_ad: yes, other_dementia: yes}, p: [0.5, 0.5], by: ours}
      - {when: {suspected_ad: yes}, p: [0.65, 0.35], by: ours}
      - {when: {other_dementia: yes}, p: [0.65, 0.35], by: ours}
      - {when: {reversible: yes}, p: [0.94, 0.06], by: ours}
      - {when: {over_65: yes}, p: [0.98, 0.02], by: ours}
      - {p: [0.98, 0.02], by: ours}
    population:
      - {when: *well, p: [0.997, 0.003], by: ours}
  executive:
    title: Executive deficit
    role: symptom
    states: {no: null, yes: COGJUDG}
    parents: *causes
    table:
      - {when: {suspected_ad: yes, other_dementia: yes}, p: [0.15, 0.85], by: ours}
      - {when: {suspected_ad: yes}, p: [0.25, 0.75], by: ours}
      - {when: {other_dementia: yes}, p: [0.25, 0.75], by: ours}
      - {when: {reversible: yes}, p: [0.8, 0.2], by: ours}
      - {when: {over_65: yes}, p: [0.94, 0.06], by: ours}
      - {p: [0.95, 0.05], by: ours}
    population:
      - {when: *well, p: [0.994, 0.006], by: ours}
  orientation:
    title: Orientation impaired
    role: symptom
    states: {no: null, yes: COGORI}
    parents: *causes
    table:
      - {when: {suspected_ad: yes, other_dementia: yes}, p: [0.4, 0.6], by: ours}
      - {when: {suspected_ad: yes}, p: [0.5, 0.5], by: ours}
      - {when: {other_dementia: yes}, p: [0.65, 0.35], by: ours}
      - {when: {reversible: yes}, p: [0.92, 0.08], by: ours}
      - {when: {over_65: yes}, p: [0.98, 0.02], by: ours}
      - {p: [0.99, 0.01], by: ours}
    population:
      - {when: *well, p: [0.998, 0.002], by: ours}
  attention:
    title: Attention impaired
    role: symptom
    states: {no: null, yes: COGATTN}
    parents: *causes
    table:
      - {when: {suspected_ad: yes, other_dementia: yes}, p: [0.4, 0.6], by: ours}
      - {when: {suspected_ad: yes}, p: [0.55, 0.45], by: ours}
      - {when: {other_dementia: yes}, p: [0.45, 0.55], by: ours}
      - {when: {reversible: yes}, p: [0.8, 0.2], by: ours}
      - {when: {over_65: yes}, p: [0.96, 0.04], by: ours}
      - {p: [0.96, 0.04], by: ours}
    population:
      - {when: *well, p: [0.99, 0.01], by: ours}
  other_domain:
    title: Other deficit
    role: symptom
    states: {no: null, yes: COGOTHR}
    parents: *causes
    table:
      - {when: {suspected_ad: yes, other_dementia: yes}, p: [0.94, 0.06], by: ours}
      - {when: {suspected_ad: yes}, p: [0.96, 0.04], by: ours}
      - {when: {other_dementia: yes}, p: [0.94, 0.06], by: ours}
      - {when: {reversible: yes}, p: [0.97, 0.03], by: ours}
      - {when: {over_65: yes}, p: [0.99, 0.01], by: ours}
      - {p: [0.99, 0.01], by: ours}
    population:
      - {when: *well, p: [0.998, 0.002], by: ours}
  behaviour:
    title: Change in behaviour
    role: symptom
    value: first(DECCLBE, BEPERCH)
    states: {no: null, yes: value}
    parents: *causes
    table:
      - {when: {suspected_ad: yes, other_dementia: yes}, p: [0.25, 0.75], by: ours}
      - {when: {suspected_ad: yes}, p: [0.4, 0.6], by: ours}
      - {when: {other_dementia: yes}, p: [0.2, 0.8], by: ours}
      - {when: {reversible: yes}, p: [0.75, 0.25], by: ours}
      - {when: {over_65: yes}, p: [0.9, 0.1], by: ours}
      - {p: [0.9, 0.1], by: ours}
    population:
      - {when: *well, p: [0.98, 0.02], by: ours}
  onset:
    title: Onset of symptoms
    role: symptom
    states: {none: COGMODE == 0, gradual: COGMODE == 1, sudden or other: COGMODE > 1}
    parents: *causes
    table:
      - {when: {suspected_ad: yes, other_dementia: yes}, p: [0.02, 0.92, 0.06], by: ours}
      - {when: {suspected_ad: yes}, p: [0.02, 0.96, 0.02], by: ours}
      - {when: {other_dementia: yes}, p: [0.06, 0.82, 0.12], by: ours}
      - {when: {reversible: yes}, p: [0.6, 0.28, 0.12], by: ours}
      - {when: {over_65: yes}, p: [0.85, 0.13, 0.02], by: ours}
      - {p: [0.9, 0.08, 0.02], by: ours}
    population:
      - {when: *well, p: [0.98, 0.015, 0.005], by: ours}
  independence:
    title: Independence
    role: symptom
    states:
      independent: INDEPEND == 1
      some help: INDEPEND == 2
      much help: INDEPEND == 3
      dependent: INDEPEND == 4
    parents: &staged
      {suspected_ad: paper, other_dementia: paper, reversible: paper, over_65: paper, stage: ours}
    table:
      - {when: {stage: normal}, p: [0.96, 0.03, 0.008, 0.002], by: ours}
      - {when: {stage: MCI}, p: [0.75, 0.22, 0.025, 0.005], by: ours}
      - {p: [0.18, 0.5, 0.23, 0.09], by: ours}

  # Tests. The bands of the MMSE and the MoCA are ours.
  mmse:
    # Not read beside a MoCA, from which it may have been worked out.
    title: MMSE
    role: test
    value: null if known(NACCMOCA) else NACCMMSE
    states:
      29-30: value >= 29
      27-28: value >= 27
      24-26: value >= 24
      20-23: value >= 20
      0-19: value >= 0
    parents: *staged
    table:
      - {when: {stage: normal}, p: [0.68, 0.25, 0.06, 0.008, 0.002], by: ours}
      - {when: {stage: MCI}, p: [0.3, 0.36, 0.27, 0.06, 0.01], by: ours}
      - {p: [0.04, 0.09, 0.23, 0.29, 0.35], by: ours}
  moca:
    title: MoCA
    role: test
    states:
      26-30: NACCMOCA >= 26
      23-25: NACCMOCA >= 23
      19-22: NACCMOCA >= 19
      13-18: NACCMOCA >= 13
      0-12: NACCMOCA >= 0
    parents: *staged
    table:
      - {when: {stage: normal}, p: [0.66, 0.25, 0.075, 0.013, 0.002], by: ours}
      - {when: {stage: MCI}, p: [0.2, 0.35, 0.33, 0.11, 0.01], by: ours}
      - {p: [0.02, 0.07, 0.21, 0.36, 0.34], by: ours}
  severity:
    # The CDR's sum of boxes in the bands of O'Bryant et al. (2008), or else its global score.
    title: Severity (CDR)
    role: test
    states:
      none: first(CDRSUM, CDRGLOB) == 0
      questionable: first(CDRSUM < 4.5, CDRGLOB == 0.5)
      mild: first(CDRSUM < 9.5, CDRGLOB == 1)
      moderate: first(CDRSUM < 16, CDRGLOB == 2)
      severe: first(CDRSUM >= 16, CDRGLOB == 3)
    scored: no
    parents: *staged
    table:
      - {when: {stage: normal}, p: [0.9, 0.097, 0.001, 0.001, 0.001], by: ours}
      - {when: {stage: MCI}, p: [0.07, 0.89, 0.036, 0.003, 0.001], by: ours}
      - {p: [0.003, 0.3, 0.45, 0.18, 0.067], by: ours}
  csf_amyloid:
    title: CSF amyloid low
    role: test
    states: {no: null, yes: AMYLCSF}
    parents: &marked {suspected_ad: paper, over_65: paper}
    table:
      - {when: {suspected_ad: yes}, p: [0.15, 0.85], by: ours}
      - {when: {over_65: yes}, p: [0.75, 0.25], by: ours}
      - {p: [0.88, 0.12], by: ours}
    population:
      - {when: {suspected_ad: no, over_65: no}, p: [0.95, 0.05], by: ours}
  csf_tau:
    title: CSF tau high
    role: test
    states: {no: null, yes: CSFTAU}
    parents: *marked
    table:
      - {when: {suspected_ad: yes}, p: [0.25, 0.75], by: ours}
      - {when: {over_65: yes}, p: [0.8, 0.2], by: ours}
      - {p: [0.9, 0.1], by: ours}
    population:
      - {when: {suspected_ad: no, over_65: no}, p: [0.96, 0.04], by: ours}
  amyloid_pet:
    title: Amyloid PET positive
    role: test
    states: {no: null, yes: AMYLPET}
    scored: no
    parents: *marked
    table:
      - {when: {suspected_ad: yes}, p: [0.1, 0.9], by: ours}
      - {when: {over_65: yes}, p: [0.75, 0.25], by: ours}
      - {p: [0.9, 0.1], by: ours}
    population:
      - {when: {suspected_ad: no, over_65: no}, p: [0.95, 0.05], by: ours}
  tau_pet:
    title: Tau PET positive
    role: test
    states: {no: null, yes: TAUPETAD}
    scored: no
    parents: *marked
    table:
      - {when: {suspected_ad: yes}, p: [0.2, 0.8], by: ours}
      - {when: {over_65: yes}, p: [0.88, 0.12], by: ours}
      - {p: [0.95, 0.05], by: ours}
    population:
      - {when: {suspected_ad: no, over_65: no}, p: [0.98, 0.02], by: ours}
  fdg_pet:
    title: FDG PET as in AD
    role: test
    states: {no: null, yes: FDGAD}
    scored: no
    parents: *marked
    table:
      - {when: {suspected_ad: yes}, p: [0.2, 0.8], by: ours}
      - {when: {over_65: yes}, p: [0.85, 0.15], by: ours}
      - {p: [0.9, 0.1], by: ours}
    population:
      - {when: {suspected_ad: no, over_65: no}, p: [0.97, 0.03], by: ours}
  hippocampus:
    title: Hippocampal atrophy
    role: test
    states: {no: null, yes: HIPPATR}
    parents: *marked
    table:
      - {when: {suspected_ad: yes}, p: [0.4, 0.6], by: ours}
      - {when: {over_65: yes}, p: [0.8, 0.2], by: ours}
      - {p: [0.9, 0.1], by: ours}
    population:
      - {when: {suspected_ad: no, over_65: no}, p: [0.97, 0.03], by: ours}

  # Complications
  appetite:
    title: Change in eating
    role: complication
    value: first(APPSEV != 8, APP)
    states: {no: null, yes: value}
    parents: &advanced {suspected_ad: paper, severity: paper}
    table:
      - {when: {severity: none}, p: [0.95, 0.05], by: ours}
      - {when: {severity: questionable}, p: [0.85, 0.15], by: ours}
      - {when: {severity: mild}, p: [0.7, 0.3], by: ours}
      - {when: {severity: moderate}, p: [0.6, 0.4], by: ours}
      - {when: {severity: severe}, p: [0.55, 0.45], by: ours}
  urinary:
    title: Urinary incontinence
    role: complication
    states: {no: null, yes: INCONTU == 1}
    parents: *advanced
    table:
      - {when: {severity: none}, p: [0.9, 0.1], by: ours}
      - {when: {severity: questionable}, p: [0.87, 0.13], by: ours}
      - {when: {severity: mild}, p: [0.78, 0.22], by: ours}
      - {when: {severity: moderate}, p: [0.55, 0.45], by: ours}
      - {when: {severity: severe}, p: [0.2, 0.8], by: ours}
  bowel:
    title: Bowel incontinence
    role: complication
    states: {no: null, yes: INCONTF == 1}
    parents: *advanced
    table:
      - {when: {severity: none}, p: [0.98, 0.02], by: ours}
      - {when: {severity: questionable}, p: [0.97, 0.03], by: ours}
      - {when: {severity: mild}, p: [0.94, 0.06], by: ours}
      - {when: {severity: moderate}, p: [0.8, 0.2], by: ours}
      - {when: {severity: severe}, p: [0.4, 0.6], by: ours}
  delusions:
    title: Delusions
    role: complication
    value: first(DELSEV != 8, DEL)
    states: {no: null, yes: value}
    parents: *advanced
    table:
      - {when: {severity: none}, p: [0.995, 0.005], by: ours}
      - {when: {severity: questionable}, p: [0.96, 0.04], by: ours}
      - {when: {severity: mild}, p: [0.83, 0.17], by: ours}
      - {when: {severity: moderate}, p: [0.7, 0.3], by: ours}
      - {when: {severity: severe}, p: [0.7, 0.3], by: ours}
  hallucinations:
    title: Hallucinations
    role: complication
    value: first(HALLSEV != 8, HALL)
    states: {no: null, yes: value}
    parents: *advanced
    table:
      - {when: {severity: none}, p: [0.998, 0.002], by: ours}
      - {when: {severity: questionable}, p: [0.98, 0.02], by: ours}
      - {when: {severity: mild}, p: [0.92, 0.08], by: ours}
      - {when: {severity: moderate}, p: [0.82, 0.18], by: ours}
      - {when: {severity: severe}, p: [0.73, 0.27], by: ours}
  psychosis:
    title: Severity of psychosis
    role: complication
    states:
      none: DELSEV == 8 and HALLSEV == 8
      mild: null
      moderate or severe: DELSEV in (2, 3) or HALLSEV in (2, 3)
    parents: {delusions: ours, hallucinations: ours}
    table:
      - {when: {delusions: no, hallucinations: no}, p: [1, 0, 0], by: ours}
      - {p: [0, 0.5, 0.5], by: ours}

  # Comorbidity
  depression:
    title: Depression
    role: comorbidity
    states: {no: null, yes: DEP2YRS}
    parents: {suspected_ad: paper, other_dementia: paper}
    table:
      - {when: {other_dementia: yes}, p: [0.58, 0.42], by: ours}
      - {when: {suspected_ad: yes}, p: [0.65, 0.35], by: ours}
      - {p: [0.8, 0.2], by: ours}
  dropped_activities:
    title: Dropped activities
    role: comorbidity
    states: {no: null, yes: DROPACT}
    table:
      - {p: [0.8, 0.2], by: ours}
  low_mood:
    title: Severity of low mood
    role: comorbidity
    states: {none: DEPDSEV == 8, mild: DEPDSEV == 1, moderate or severe: DEPDSEV < 8}
    parents: {depression: paper, dropped_activities: paper}
    table:
      - {when: {depression: yes, dropped_activities: yes}, p: [0.35, 0.35, 0.3], by: ours}
      - {when: {depression: yes}, p: [0.5, 0.32, 0.18], by: ours}
      - {when: {dropped_activities: yes}, p: [0.75, 0.18, 0.07], by: ours}
      - {p: [0.88, 0.09, 0.03], by: ours}

  # Treatments
  ad_drug:
    title: Drug for AD symptoms
    role: treatment
    states: {no: null, yes: NACCADMD}
    scored: no
    parents: {diagnosed_ad: paper}
    table:
      - {when: {diagnosed_ad: MCI}, p: [0.73, 0.27], by: paper}
      - {when: {diagnosed_ad: dementia}, p: [0.31, 0.69], by: paper}
      - {p: [0.92, 0.08], by: ours}
    population:
      - {when: {diagnosed_ad: no}, p: [0.995, 0.005], by: ours}
  antidepressant:
    title: Antidepressant
    role: treatment
    states: {no: null, yes: NACCADEP}
    parents: {depression: paper}
    table:
      - {when: {depression: yes}, p: [0.38, 0.62], by: ours}
      - {p: [0.88, 0.12], by: ours}
  antipsychotic:
    title: Antipsychotic
    role: treatment
    states: {no: null, yes: NACCAPSY}
    parents: {psychosis: paper}
    table:
      - {when: {psychosis: none}, p: [0.975, 0.025], by: ours}
      - {when: {psychosis: mild}, p: [0.85, 0.15], by: ours}
      - {p: [0.73, 0.27], by: ours}
