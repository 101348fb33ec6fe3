"""The invented people: one row a visit, in UDS names and codes, with gaps."""

import numpy as np
import pandas as pd


def words(text):
    return text.split()


CAUSES = words("AD LBD VD PRD FTD NPH SEF PSY TBI ODE")
STAGES = ["label_NC", "label_MCI", "label_DE"]
LABELS = STAGES + [f"label_{cause}" for cause in CAUSES]
COURSES = [["NC", "NC", "MCI"], ["MCI", "DE", "DE"], ["NC", "MCI", "DE"], ["DE", "DE"], ["NC"]]

GDS = words(
    "SATIS DROPACT EMPTY BORED SPIRITS AFRAID HAPPY HELPLESS STAYHOME MEMPROB WONDRFUL WRTHLESS "
    "ENERGY HOPELESS BETTER"
)
GDS_POINT_FOR_NO = words("SATIS SPIRITS HAPPY WONDRFUL ENERGY")
FAQ = words("BILLS TAXES SHOPPING GAMES STOVE MEALPREP EVENTS PAYATTN REMDATES TRAVEL")
NPI = words("DEL HALL AGIT DEPD ANX ELAT APA DISN IRR MOT NITE APP")
SEVERITIES = [f"{symptom}SEV" for symptom in NPI]
BOXES = words("MEMORY ORIENT JUDGMENT COMMUN HOMEHOBB PERSCARE")
HACHINSKI = words("ABRUPT STEPWISE SOMATIC EMOT HXHYPER HXSTROKE FOCLSYM FOCLSIGN")
MOCA_TICKS = words(
    "MOCATRAI MOCACUBE MOCACLOC MOCACLON MOCACLOH MOCAORDT MOCAORMO MOCAORYR MOCAORDY MOCAORPL "
    "MOCAORCT"
)
MOCA_SCORED = MOCA_TICKS + words(
    "MOCALETT MOCAFLUE MOCANAMI MOCASER7 MOCADIGI MOCAREPE MOCAABST MOCARECN"
)
FINDINGS = words("AMYLPET AMYLCSF TAUPETAD CSFTAU FDGAD HIPPATR FDGFTLD MRFTLD DATSCAN")
ALLELES = {1: "33", 2: "34", 3: "23", 4: "44", 5: "24", 6: "22"}

# The values that each variable is drawn from: once a person, and once a visit.
TRAITS = {
    "EDUC": range(6, 21),
    "HANDED": [1, 2, 3],
    "NACCNIHR": range(1, 7),
    "MARISTAT": range(1, 7),
    "PRIMLANG": [1, 2, 8],
    "RESIDENC": range(1, 5),
    "NACCAPOE": range(1, 7),
    "SMOKYRS": [0, 8, 9, 40],
    "HYPERTEN": [0, 1, 2],
    "NACCBRAA": range(7),
    "NACCNEUR": range(4),
    **dict.fromkeys(words("HISPANIC NACCMOM NACCDAD TOBAC30"), (0, 1)),
}
SCORES = {
    "HEIGHT": range(56, 76),
    "WEIGHT": range(95, 240),
    "BPSYS": range(88, 190),
    "BPDIAS": range(50, 100),
    "HRATE": range(50, 100),
    "NACCMMSE": range(31),
    "TRAILA": range(85, 100),
    "TRAILB": range(88, 301),
    "DIGIFLEN": range(3, 9),
    "DIGIBLEN": range(2, 8),
    "BOSTON": range(31),
    "MINTTOTS": range(33),
    "WAIS": range(80),
    "DIGFORCT": range(15),
    "centiloids": [-4, -1, -12.5, 8, 33.1, 99],
    "tau_suvr": [1.05, 1.2, 1.9],
    "fdg_suvr": [0.9, 1.1, 1.35],
    "abeta42": [200, 640.5, 1100, 1700],
    "abeta40": [9000, 18250],
    "tau": [80, 240.5, 1300],
    "ptau": [8, 22.4, 120],
    **dict.fromkeys(words("LOGIMEM MEMUNITS CRAFTURS CRAFTDRE ANIMALS VEG"), range(26)),
    **dict.fromkeys(words("CRAFTVRS CRAFTDVR"), range(45)),
    **dict.fromkeys(words("TRAILALI TRAILBLI"), range(25)),
    **dict.fromkeys(words("UDSBENTC UDSBENTD"), range(18)),
    **dict.fromkeys(words("DIGIF DIGIB"), range(13)),
    **dict.fromkeys(words("MMSEORDA MMSEORLO"), range(6)),
    **dict.fromkeys([*FAQ, "MOCANAMI", "MOCASER7"], range(4)),
    **dict.fromkeys(words("MOCADIGI MOCAREPE MOCAABST MOCARECN"), range(3)),
    **dict.fromkeys(BOXES, (0, 0.5, 1, 2, 3)),
    "PERSCARE": range(4),
    **dict.fromkeys(SEVERITIES, (1, 2, 3)),
    **dict.fromkeys([*GDS, *NPI, *MOCA_TICKS, *FINDINGS, *HACHINSKI], (0, 1)),
    **dict.fromkeys(words("MOCALETT MOCAFLUE NACCDBMD NACCLIPL AFIBRILL"), (0, 1)),
    **dict.fromkeys(words("ABRUPT HXSTROKE FOCLSYM FOCLSIGN"), (0, 2)),
}


def invent(seed=0):
    """Return every course of illness with every cause, and with AD and VD together."""
    random = np.random.default_rng(seed)

    def draw(choices, gaps):
        return {n: np.nan if random.random() < gaps else random.choice(choices[n]) for n in choices}

    rows = []
    lives = [(cause, course) for cause in [*CAUSES, "AD+VD"] for course in COURSES]
    for person, (cause, course) in enumerate(lives):
        entry = pd.Timestamp(2008, 1, 1) + pd.Timedelta(days=int(random.integers(2000)))
        traits = draw(TRAITS, 0.1) | {"SEX": random.integers(1, 3)}
        traits |= {"BIRTHYR": random.integers(1915, 1955), "BIRTHMO": random.integers(1, 13)}
        for visit, stage in enumerate(course):
            date = entry + pd.Timedelta(days=371 * visit)
            row = {"person": person, "visit": visit, "stage": stage, "cause": cause}
            row |= {"visit_date": date, "day": 371 * visit, **traits, **draw(SCORES, 0.03)}
            row["CDRGLOB"] = {"NC": 0, "MCI": 0.5, "DE": random.integers(1, 4)}[stage]
            row |= {label: float(label == f"label_{stage}") for label in LABELS}
            rows.append(row | {f"label_{c}": float(stage == "DE") for c in cause.split("+")})
    return _with_consequences(pd.DataFrame(rows), random)


def _with_consequences(people, random):
    def total(items):
        return people[items].sum(axis=1, skipna=False)

    dates = people["visit_date"].dt
    cued = random.integers(0, 3, len(people)) + 0 * people["MOCARECN"]
    more = {
        "age": dates.year - people["BIRTHYR"] + (dates.month - people["BIRTHMO"]) / 12,
        "NACCGDS": total(GDS),
        "CDRSUM": total(BOXES),
        "HACHIN": total(HACHINSKI),
        "MOCATOTS": total(MOCA_SCORED),
        "MOCARECC": cued,
        "MOCARECR": cued % 2,
        "NACCUDSD": people["stage"].map({"NC": 1, "MCI": 3, "DE": 4}),
        "NACCBMI": (703 * people["WEIGHT"] / people["HEIGHT"] ** 2).round(1),
        "NACCNE4S": people["NACCAPOE"].map({code: a.count("4") for code, a in ALLELES.items()}),
    }
    more["NACCAGE"] = np.floor(more["age"])
    more["NACCMOCA"] = more["MOCATOTS"] + (people["EDUC"] <= 12) + 0 * people["EDUC"]
    for symptom in NPI:
        severity = people[f"{symptom}SEV"].where(people[symptom] == 1)
        more[f"{symptom}SEV"] = severity.mask(people[symptom] == 0, 8)
    return pd.concat([people.drop(columns=SEVERITIES), pd.DataFrame(more)], axis=1)
