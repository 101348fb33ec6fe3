"""The tables of OASIS-1 and OASIS-2, and the raw UDS forms of OASIS-3."""

import numpy as np
import pandas as pd

from exports.common import coded, copied, held, only, pairs, save
from exports.people import ALLELES, BOXES, FAQ, GDS, HACHINSKI, NPI, SEVERITIES, STAGES, words

HANDS = {2: "R", 1: "L", 3: "B"}
FORMS = {
    "a1_participant_demo": pairs("MARISTAT RESIDENC"),
    "a5_health_history": pairs("HYPERTEN TOBAC30 SMOKYRS"),
    "b1_physical_eval": pairs("WEIGHT HEIGHT BPSYS BPDIAS HRATE"),
    "b2_his_cvd": pairs(" ".join([*HACHINSKI, "HACHIN"])),
    "b4_cdr": pairs("MMSE=NACCMMSE CDRTOT=CDRGLOB CDRSUM") | {box.lower(): box for box in BOXES},
    "b5_npiq": pairs(" ".join(NPI + SEVERITIES)),
    "b6_gds": pairs(" ".join([*GDS, "GDS=NACCGDS"])),
    "b7_faq_fas": pairs(" ".join(FAQ)),
    "c1_cognitive_assessments": pairs(
        "LOGIMEM MEMUNITS DIGIF DIGIB ANIMALS VEG tma=TRAILA tmb=TRAILB digsym=WAIS"
    )
    | {
        n.lower(): n
        for n in words("CRAFTVRS CRAFTURS CRAFTDVR CRAFTDRE DIGFORCT MINTTOTS MOCATOTS")
    },
}
FLAGS_V2 = {"AD": ["PROBAD", "POSSAD"], "LBD": ["DLB"], "VD": ["VASC", "VASCPS"]}
FLAGS_V2 |= {"FTD": ["FTD", "PPAPH"]}
FLAGS_V3 = {"AD": ("alzdis", "alzdisif"), "LBD": ("lbdis", "lbdif")}


def write_early(people, folder, *, second):
    """In both, any CDR above 0 is AD."""
    people = only(people, "AD AD+VD")
    people = people if second else people[people["visit"] == 0]
    people = people.assign(HANDED=2, eTIV=1300 + people["person"], nWBV=0.75, ASF=1.2, SES=3)
    ill = (people["CDRGLOB"] > 0) * 1.0
    people = people.assign(label_NC=1 - ill, label_DE=ill, label_AD=ill)
    ids = people["person"].map(("OAS2_{:04d}" if second else "OAS1_{:04d}").format)
    scan = ids + "_MR" + (people["visit"] + 1).astype(str)
    plain = pairs("Age=NACCAGE MMSE=NACCMMSE CDR=CDRGLOB eTIV nWBV ASF SES")
    table = {"M/F": people["SEX"].map({1: "M", 2: "F"}), "Hand": "R"}
    if second:
        plain |= {"EDUC": "EDUC", "MR Delay": "day"}
        table |= {"Subject ID": ids, "MRI ID": scan, "Visit": people["visit"] + 1}
        table["Group"] = "Converted"
    else:
        table |= {"ID": scan, "Educ": 3, "Delay": "N/A"}
    name = "oasis_longitudinal.csv" if second else "oasis_cross-sectional.csv"
    save(folder / name, table | copied(people, plain))
    return held(people, ids, plain.values(), "SEX HANDED label_NC label_DE label_AD")


def write_third(people, folder):
    people = only(people, "AD LBD VD FTD AD+VD")
    people["NACCNIHR"] = people["NACCNIHR"].replace(4, np.nan)
    ids = people["person"].map("OAS3{:04d}".format)

    def write(name, columns, **options):
        path = f"OASIS3_data_files/scans/{name}/resources/csv/files/OASIS3_{name}.csv"
        save(folder / path, {"OASISID": ids} | columns, **options)

    forms = {form: copied(people, columns) for form, columns in FORMS.items()}
    forms["b1_physical_eval"] |= {n: people[n].fillna(999) for n in ["WEIGHT", "HEIGHT"]}
    forms["b5_npiq"] |= {n: people[n].replace(8, np.nan) for n in SEVERITIES}
    forms["b4_cdr"]["dx1"] = coded(people["stage"], {"NC": "Cognitively normal", "MCI": "."})
    for form, columns in (forms | {"d1_diagnoses": _diagnoses(people)}).items():
        day = people["day"] + 14 * form.startswith("c1")
        token = "psychometrics" if form.startswith("c1") else f"UDS{form[:2]}"
        keys = {"OASIS_session_label": ids + day.map(f"_{token}_d{{:04d}}".format)}
        keys |= {"days_to_visit": day, "age at visit": (people["age"] + 0.01).round(2)}
        write(f"UDS{form}", keys | columns)
    demographics = {
        "AgeatEntry": people["age"] + 0.01,
        "GENDER": people["SEX"],
        "EDUC": people["EDUC"],
        "racecode": people["NACCNIHR"].map({3: 1, 5: 2, 2: 4, 1: 5, 6: 6}).fillna(0),
        "ETHNIC": people["HISPANIC"],
        "HAND": people["HANDED"].map(HANDS),
        "APOE": coded(people["NACCAPOE"].fillna(0), ALLELES | {0: ["0", "#N/A"]}),
        "momdem": people["NACCMOM"].fillna(5),
        "daddem": people["NACCDAD"].fillna(9),
    }
    write("demographics", demographics, rows=people["visit"] == 0)
    names = "day NACCAGE SEX EDUC NACCNIHR HISPANIC HANDED NACCAPOE NACCNE4S NACCMOM NACCDAD"
    plain = [ours for columns in FORMS.values() for ours in columns.values()]
    return held(people, ids, names, plain, STAGES, [f"label_{cause}" for cause in FLAGS_V2])


def _diagnoses(people):
    """Put causes on the version 3 form at third visits, and on the version 2 form before."""
    columns = {"NORMCOG": people["label_NC"], "DEMENTED": people["label_DE"], "IMPNOMCI": 0}
    kinds = words("MCIAMEM MCIAPLUS MCINON1 MCINON2")
    kind = coded(people["stage"], {"MCI": kinds})
    columns |= {name: (kind == name) * 1 for name in kinds}
    columns = {n: pd.Series(c, people.index) for n, c in columns.items()}
    asked, third = people["stage"] != "NC", people["visit"] == 2
    flags_v3 = FLAGS_V3 | {"VD": ("cvd", "cvdif"), "FTD": ("ftldnos", "ftldnoif")}
    for cause, names in FLAGS_V2.items():
        present = people["cause"].str.contains(cause) & asked
        turn = coded(present & ~third, {True: names})
        for name in names:
            columns[name] = ((turn == name) * 1).where(asked & ~third)
        flag, role = flags_v3[cause]
        columns[flag] = (present * 1).where(asked & third)
        columns[role] = columns[flag].where(present)
    return columns
