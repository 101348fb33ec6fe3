"""PPMI's study tables."""

import numpy as np
import pandas as pd

from exports.common import coded, copied, gds_answers, held, only, pairs, save
from exports.people import GDS, STAGES

PLAIN = {
    "Montreal_Cognitive_Assessment__MoCA_": pairs("MCATOT=NACCMOCA"),
    "Trail_Making_A_and_B": pairs("TMTASEC=TRAILA TMTBSEC=TRAILB"),
    "Modified_Semantic_Fluency": pairs("VLTANIM=ANIMALS VLTVEG=VEG"),
    "Socio-Economics": pairs("EDUCYRS=EDUC"),
}
RACES = {"RAWHITE": (1, 6), "RABLACK": (2, 6), "RAINDALS": (3,), "RAHAWOPI": (4,), "RAASIAN": (5,)}
AT_SCREENING = ("Montreal_Cognitive_Assessment__MoCA_", "Socio-Economics", "Demographics")
ONCE = ("Socio-Economics", "Demographics")


def write(people, folder):
    people = only(people, "AD LBD FTD")
    people["visit_date"] = people["visit_date"].dt.to_period("M").dt.to_timestamp()
    ids, entry = people["person"] + 3000, people["visit"] == 0
    tables = {name: copied(people, columns) for name, columns in PLAIN.items()}
    tables["Cognitive_Categorization"] = {
        "COGSTATE": people["stage"].map({"NC": 1, "MCI": 2, "DE": 3}),
        "COGCAT": people["NACCUDSD"],
    }
    cause = people["cause"].mask((people["stage"] == "NC") & (people["cause"] != "LBD"), "none")
    tables["Primary_Clinical_Diagnosis"] = {
        "PRIMDIAG": coded(cause, {"LBD": [1, 5], "AD": 2, "FTD": 3, "none": [17, 23, 24, 25, 97]})
    }
    tables["Geriatric_Depression_Scale__Short_Version_"] = gds_answers(
        people,
        "GDSSATIS GDSDROPD GDSEMPTY GDSBORED GDSGSPIR GDSAFRAD GDSHAPPY GDSHLPLS GDSHOME GDSMEMRY "
        "GDSALIVE GDSWRTLS GDSENRGY GDSHOPLS GDSBETER",
    )
    tables["Demographics"] = {
        "BIRTHDT": people["BIRTHMO"].map("{:02d}/".format) + people["BIRTHYR"].astype(str),
        "SEX": people["SEX"].map({2: 0, 1: 1}),
        "HANDED": people["HANDED"].map({2: 1, 1: 2, 3: 3}),
        "HISPLAT": people["HISPANIC"],
        **{flag: people["NACCNIHR"].isin(races) * 1 for flag, races in RACES.items()},
    }
    for name, columns in tables.items():
        early = entry & (name in AT_SCREENING)
        event = people["visit"].map({0: "BL", 1: "V04", 2: "V06"}).mask(early, "SC")
        date = people["visit_date"].mask(early, people["visit_date"] - pd.DateOffset(months=1))
        keys = {"PATNO": ids, "EVENT_ID": event, "INFODT": date.dt.strftime("%m/%Y")}
        rows = entry if name in ONCE else None
        save(folder / f"{name}_24May2024.csv", keys | columns, rows=rows, quoted=True)
    group = np.where(people["cause"] == "LBD", "Parkinson's Disease", "Prodromal")
    status = {"PATNO": ids, "COHORT_DEFINITION": group, "ENROLL_STATUS": "Enrolled"}
    save(folder / "Participant_Status_24May2024.csv", status, rows=entry)
    names = "visit_date NACCAGE BIRTHYR BIRTHMO SEX HANDED HISPANIC NACCNIHR NACCGDS"
    plain = [ours for columns in PLAIN.values() for ours in columns.values()]
    return held(people, ids, names, plain, GDS, STAGES, "label_AD label_LBD label_FTD")
