"""The cohorts that come as one table: NIFD, 4RTNI, FHS and the LBDSU example."""

import numpy as np
import pandas as pd

from exports.adni import censored
from exports.common import coded, copied, held, only, paired, pairs, save
from exports.people import NPI, SEVERITIES, STAGES, words


def write_nifd(people, folder):
    """NIFD enrols controls and people with frontotemporal dementia."""
    people = people[(people["stage"] == "NC") | (people["label_FTD"] == 1)].copy()
    people["NACCNIHR"] = people["NACCNIHR"].where(people["NACCNIHR"].isin([1, 2, 4]))
    ids = people["person"].map("1_S_{:04d}".format)
    plain = pairs(
        "MMSE_TOT=NACCMMSE MOCA_TotWithEduc=NACCMOCA CDR_TOT=CDRGLOB CDR_BOX_SCORE=CDRSUM "
        "ANCORR=ANIMALS GDS15TO=NACCGDS MODREY=UDSBENTC REY10M=UDSBENTD GENDER=SEX"
    )
    born = {"year": people["BIRTHYR"], "month": people["BIRTHMO"], "day": 1}
    table = {
        "LONI_ID": ids,
        "VISIT_NUMBER": people["visit"] + 1,
        "SITE": coded(people["person"] % 3, {0: "UCSF", 1: "MAYO", 2: "MGH"}),
        "CLINICAL_LINKDATE": people["visit_date"],
        "DOB": pd.to_datetime(pd.DataFrame(born)),
        "DX": coded(people["stage"], {"NC": "CON", "DE": ["BV", "SV", "PNFA"]}),
        "EDUCATION": people["EDUC"].fillna(99),
        "RACE": coded(people["NACCNIHR"].fillna(0), {1: 1, 2: 2, 4: 4, 0: [50, 99]}),
        "GDSTOT": 2 * people["NACCGDS"],
        "DIGITFW": people["DIGIFLEN"],
        "BNTCORR": people["BOSTON"] // 2,
        **{name: column.fillna(-5) for name, column in copied(people, plain).items()},
        **{f"NPI_{name}": people[name].replace(8, np.nan) for name in ("DELSEV", "HALLSEV")},
    }
    pd.DataFrame(table).to_excel(folder / "NIFD_Clinical_Data_20200724_updated.xlsx", index=False)
    people[["DELSEV", "HALLSEV"]] = people[["DELSEV", "HALLSEV"]].replace(8, np.nan)
    names = "visit_date NACCAGE BIRTHYR EDUC NACCNIHR DELSEV HALLSEV"
    return held(people, ids, names, plain.values(), "label_NC label_DE label_FTD")


def write_4rtni(people, folder, *, npi="NPI_Q", age="AGE_AT_TP0", corticobasal="CBD"):
    """Everyone has PSP or a corticobasal syndrome, and CDR and FAQ tell the stage."""
    people = only(people, "FTD LBD ODE")
    entry = people.groupby("person")[["visit_date", "NACCAGE"]].transform("first")
    people["visit_date"] = entry["visit_date"] + pd.to_timedelta(183 * people["visit"], unit="D")
    people = people.assign(NACCAGE=entry["NACCAGE"] + people["visit"] // 2)
    people = people.assign(label_FTD=people["label_DE"])
    people["NACCNIHR"] = people["NACCNIHR"].replace(3, np.nan)
    ids, first = people["person"].map("1_S_5{:03d}".format), people["visit"] == 0
    plain = pairs(
        "MMSE_{}_MMSETOT=NACCMMSE MOCA_{}_MOCATOTWITHEDUC=NACCMOCA CDR_{}_CDRTOT=CDRGLOB "
        "CDR_{}_BOXSCORE=CDRSUM GDS_{}_GDS15TO=NACCGDS UDSTRAILS_{}_TRAILA=TRAILA "
        "UDSTRAILS_{}_TRAILB=TRAILB UDSTRAILS_{}_TRAILALI=TRAILALI UDSTRAILS_{}_TRAILBLI=TRAILBLI"
    )
    symptoms = "DELUSN HLCNTNS AGITATE DPRSSN ANXIETY EUPHORIA APATHY DISINHIBITION IRRITBLE MOTOR"
    grades = "DELSEV HALSEV AGSEV DEPSEV ANXSEV EUPSEV APTHSEV DISSEV IRRSEV MOTSEV SLESEV EATSEV"
    tests = copied(people, plain)
    tests["UDSTRAILS_{}_TRAILB"] = people["TRAILB"].fillna(995)
    tests["FAQ_{}_FAQTOT"] = coded(people["stage"], {"NC": 0, "MCI": [0, 8], "DE": [9, 30]})
    for name, ours in paired(f"{symptoms} SLEEP EAT", NPI).items():
        tests[f"{npi}_{{}}_{name}"] = people[ours].map({1: 1, 0: 2})
    for name, ours in paired(grades, SEVERITIES).items():
        tests[f"{npi}_{{}}_{name}"] = people[ours].replace(8, np.nan)
    for test in ["MMSE", "MOCA", "CDR", "GDS", "UDSTRAILS", "FAQ", npi]:
        tests[f"{test}_{{}}_DATE"] = people["visit_date"].dt.strftime("%m/%d/%Y")
    enrolment = {
        "SUBID": ids,
        "DX": coded(people["person"] % 2, {0: "PSP", 1: corticobasal}),
        age: people["NACCAGE"],
        "SEX": people["SEX"].map({1: "M", 2: "F"}),
        "EDUCATION": people["EDUC"].fillna(99),
        "RACE": people["NACCNIHR"].map({1: 1, 2: 2, 5: 3, 4: 4, 6: 5}).fillna(6),
        "LATINO": people["HISPANIC"].fillna(2),
    }
    parts = [pd.DataFrame(enrolment)[first].set_index(ids[first])]
    for visit, point in enumerate(["0", "6MO", "12MO"]):
        named = pd.DataFrame({name.format(point): column for name, column in tests.items()})
        parts.append(named.set_index(ids)[(people["visit"] == visit).to_numpy()])
    save(folder / "4RTNI_DATA_30Aug2023.csv", pd.concat(parts, axis=1), gap="-4")
    names = "visit_date NACCAGE SEX EDUC NACCNIHR HISPANIC label_FTD"
    return held(people, ids, names, plain.values(), NPI, SEVERITIES, STAGES)


def write_fhs(people, folder):
    """The review dates a person's last stage. The exams are numbered from their first visit."""
    people = only(people, "AD VD AD+VD FTD LBD")
    people["MARISTAT"] = people["MARISTAT"].replace(6, np.nan)
    last = people.drop_duplicates("person", keep="last").set_index("person", drop=False)
    plain = pairs(
        "age_core=NACCAGE cogscr_core=NACCMMSE bnt30_np=BOSTON weight_core=WEIGHT "
        "height_core=HEIGHT bmi_core=NACCBMI sbp_core=BPSYS dbp_core=BPDIAS smoking_core=TOBAC30 "
        "dmrx_core=NACCDBMD liprx_core=NACCLIPL prevalent_af_core=AFIBRILL"
    )
    exams = copied(people, plain) | {
        "date_core": (people["visit_date"] - pd.Timedelta(days=100)).dt.strftime("%m/%d/%Y"),
        "examdate_np": (people["visit_date"] + pd.Timedelta(days=40)).dt.strftime("%m/%d/%Y"),
        "prevalent_stroke_core": people["HXSTROKE"] / 2,
        "marital_np": people["MARISTAT"].map({5: 1, 1: 2, 2: 3, 3: 4, 4: 5}).fillna(6),
        "handedness_np": people["HANDED"].map({2: 1, 1: 2, 3: 3}),
    }
    wide = pd.DataFrame(exams).set_index([people["person"], people["visit"] + 9]).unstack()
    table = {f"{name}{exam}": column for (name, exam), column in wide.items()}
    causes = coded(last["cause"], {"AD": [1, 2], "VD": 3, "AD+VD": 4, "FTD": 5, "LBD": 6})
    table |= {"idtype": last["person"] % 2, "id": last["person"] // 2 + 1, "sex": last["SEX"]}
    table["demrv046"] = last["label_DE"]
    table["demrv103"] = last["stage"].map({"NC": 0, "MCI": 9}).fillna(causes.astype(float))
    reviews = paired("normal impairment mild moderate severe", [0, 0.5, 1, 2, 3])
    for review, rating in reviews.items():
        date = last["visit_date"] - pd.to_timedelta((last["CDRGLOB"] - rating) * 800, unit="D")
        table[f"{review}_date"] = date.dt.strftime("%m/%d/%Y").where(last["CDRGLOB"] >= rating)
    for idtype, name in enumerate(["curated_bap_0_0919.csv", "curated_bap_17_0919.csv"]):
        save(folder / name, table, rows=table["idtype"] == idtype)
    ids = table["idtype"].astype(str) + "-" + table["id"].astype(str)
    names = "visit_date SEX HXSTROKE MARISTAT HANDED label_AD label_VD label_FTD label_LBD"
    return held(last, ids, names, plain.values(), STAGES)


def write_lbdsu(people, folder):
    people = only(people, "AD LBD")
    mixed = (people["stage"] == "DE") & (people["person"] % 5 == 3)
    people.loc[mixed, ["label_AD", "label_LBD"]] = 1
    people = people.assign(ptau_ratio=people["ptau"] / people["abeta42"])
    people = people.assign(fluctuations=people["visit"])
    ids = people["person"].map("{:04d}".format)
    plain = pairs("Age=NACCAGE Education=EDUC MoCA=NACCMOCA pTau=ptau")
    state = people["stage"].mask(people["stage"] == "DE", people["cause"]).mask(mixed, "both")
    diagnoses = {"NC": "Control", "MCI": words("MCI PD-MCI"), "LBD": words("DLB PDD"), "AD": "AD"}
    visits = {
        "Subject": ids,
        "Visit date": people["visit_date"],
        "Clinic": "North",
        "Sex": people["SEX"].map({1: "M", 2: "F"}),
        "Weight kg": people["WEIGHT"] * 0.45359237,
        "Hallucinations": people["HALL"].map({1: "Yes", 0: "No"}),
        "DaTscan": people["DATSCAN"].map({1: "abnormal", 0: "normal"}),
        "Abeta42": censored(people["abeta42"], 200, 1700),
        "Fluctuations": people["fluctuations"].map({0: "none", 1: "mild", 2: "marked"}),
        "First symptom": "memory",
        "Diagnosis": coded(state, diagnoses | {"both": "DLB + AD"}),
        **{name: column.fillna(-9) for name, column in copied(people, plain).items()},
    }
    genes = pd.DataFrame({"Subject": ids, "e4 alleles": people["NACCNE4S"].fillna(999)})
    with pd.ExcelWriter(folder / "lbdsu.xlsx") as book:
        genes.drop_duplicates().to_excel(book, sheet_name="Genetics", index=False)
        pd.DataFrame(visits).to_excel(book, sheet_name="Visits", index=False)
    names = "visit_date SEX WEIGHT HALL DATSCAN NACCNE4S abeta42 ptau_ratio fluctuations"
    return held(people, ids, names, plain.values(), STAGES, "label_AD label_LBD")
