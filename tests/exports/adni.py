"""ADNI's tables as they were in 2019 and as they are now, ADNIMERGE, and AIBL's copy of them."""

import numpy as np
import pandas as pd

from exports.common import coded, copied, gds_answers, held, only, paired, pairs, save
from exports.people import (
    ALLELES,
    BOXES,
    FAQ,
    GDS,
    HACHINSKI,
    LABELS,
    MOCA_SCORED,
    MOCA_TICKS,
    NPI,
    SEVERITIES,
    STAGES,
    words,
)

STAGE = {"NC": 1, "MCI": 2, "DE": 3}
CHANGE = paired("NC-NC MCI-MCI DE-DE NC-MCI MCI-DE", [1, 2, 3, 4, 5])
OTHER_CAUSE = {"FTD": [1, 4, 8, 12], "LBD": 2, "ODE": [3, 14], "SEF": [5, 11], "NPH": 6}
OTHER_CAUSE |= {"PSY": 7, "VD": 9, "PRD": 10}
AT_SCREENING = words("PTDEMOG MMSE CDR GDSCALE MODHACH FAMHXPAR APOERES VITALS")
PLAIN = {
    "PTDEMOG": pairs("PTGENDER=SEX PTDOBYY=BIRTHYR PTEDUCAT=EDUC"),
    "MMSE": pairs("MMSCORE=NACCMMSE"),
    "CDR": pairs("CDGLOBAL=CDRGLOB")
    | paired("CDMEMORY CDORIENT CDJUDGE CDCOMMUN CDHOME CDCARE", BOXES),
    "MOCA": paired(
        "TRAILS CUBE CLOCKCON CLOCKNO CLOCKHAN DATE MONTH YEAR DAY PLACE CITY", MOCA_TICKS
    ),
    "NEUROBAT": pairs(
        "LIMMTOTAL=LOGIMEM LDELTOTAL=MEMUNITS DSPANFOR=DIGIF DSPANFLTH=DIGIFLEN DSPANBAC=DIGIB "
        "DSPANBLTH=DIGIBLEN CATANIMSC=ANIMALS CATVEGESC=VEG TRAASCOR=TRAILA TRABSCOR=TRAILB "
        "BNTTOTAL=BOSTON MINTTOTAL=MINTTOTS"
    ),
    "GDSCALE": pairs("GDTOTAL=NACCGDS"),
    "VITALS": pairs("VSBPSYS=BPSYS VSBPDIA=BPDIAS VSPULSE=HRATE"),
    "MODHACH": pairs("HMSCORE=HACHIN")
    | paired("HMONSET HMSTEPWS HMSOMATC HMEMOTIO HMHYPERT HMSTROKE HMNEURSM HMNEURSG", HACHINSKI),
    "FAMHXPAR": pairs("MOTHDEM=NACCMOM FATHDEM=NACCDAD"),
}
RECODED = words(
    "visit_date NACCAGE BIRTHMO HANDED HISPANIC NACCNIHR MARISTAT PRIMLANG RESIDENC MMSEORDA "
    "MMSEORLO CDRSUM MOCARECC MOCARECR WEIGHT HEIGHT NACCAPOE NACCNE4S NACCUDSD"
)


def write_tables(people, folder, *, new):
    people = only(people, "AD " + " ".join(OTHER_CAUSE))
    people["HANDED"] = people["HANDED"].replace(3, np.nan)
    people["MARISTAT"] = people["MARISTAT"].replace([4] if new else [4, 6], np.nan)
    ids = people["person"] + (9980 if new else 1)
    phase = people["person"] % (2 if new else 3)
    phase = phase.map(dict(enumerate(["ADNI3", "ADNI4"] if new else ["ADNI1", "ADNIGO", "ADNI2"])))
    tables = {name: copied(people, columns) for name, columns in PLAIN.items()}
    for name, columns in _recoded(people, new).items():
        tables[name] = tables.get(name, {}) | columns
    tables["DXSUM" if new else "DXSUM_PDXCONV_ADNIALL"] = _diagnoses(people, phase, new)
    entry = people["visit"] == 0
    for name, columns in tables.items():
        keys = _keys(people, ids, phase, screening=name in AT_SCREENING)
        if new:
            keys = {key.replace("Phase", "PHASE"): column for key, column in keys.items()}
            keys["EXAMDATE" if name == "DXSUM" else "VISDATE"] = keys.pop("EXAMDATE")
        gap = phase.map({"ADNI1": -1}).fillna(-4)
        cells = {n: column.astype(object).fillna(gap) for n, column in columns.items()}
        rows = entry if name in ("PTDEMOG", "APOERES", "FAMHXPAR") else None
        file = f"All_Subjects_{name}_12Nov2025.csv" if new else f"{name}.csv"
        save(folder / file, keys | cells, rows=rows, quoted=True)
    plain = [ours for columns in PLAIN.values() for ours in columns.values()]
    labels = [label for label in LABELS if label != "label_TBI"]
    more = _write_biomarkers(people, ids, folder) if new else []
    items = [*MOCA_SCORED, *GDS, *FAQ, *NPI, *SEVERITIES]
    return held(people, ids, plain, RECODED, items, labels, more)


def _keys(people, ids, phase, screening):
    entry = people["visit"] == 0
    common = (12 * people["visit"]).map("m{}".format).mask(entry, "sc" if screening else "bl")
    own = common.mask(phase == "ADNI4", "4_" + common)
    own = own.mask(phase == "ADNI2", common.map(pairs("sc=v01 bl=v03 m12=v11 m24=v21")))
    date = people["visit_date"] - pd.to_timedelta(entry * screening * 25, unit="D")
    keys = {"Phase": phase, "RID": ids, "PTID": ids.map("099_S_{:04d}".format), "VISCODE": own}
    return keys | {"VISCODE2": common, "USERDATE": "2014-12-31", "EXAMDATE": date}


def _diagnoses(people, phase, new):
    stage, cause = people["stage"], people["cause"]
    due = (cause != "AD") + 1
    other = coded(cause.where(stage == "DE"), OTHER_CAUSE)
    columns = {"DXDDUE": due.where(stage == "DE"), "DXMDUE": due.where(stage == "MCI")}
    if new:
        return columns | {"DXODES": other, "DIAGNOSIS": stage.map(STAGE)}
    first, before = phase == "ADNI1", stage.groupby(people["person"]).shift().fillna(stage)
    return {
        "DXCURREN": stage.map(STAGE).where(first, ""),
        "DXCHANGE": (before + "-" + stage).map(CHANGE).where(~first, ""),
        "DIAGNOSIS": stage.str[:0],
        "DXAD": people["label_AD"].where(first & (people["label_AD"] == 1)),
        "DXOTHDEM": people["label_DE"].where(first & other.notna()),
        "DXDDUE": columns["DXDDUE"].mask(first),
        "DXMDUE": columns["DXMDUE"],
        "DXODES": other,
    }


def _ticks(count, names, wrong=0):
    """Spread a count of right answers over its items."""
    ticks = {name: (count > n).map({True: 1, False: wrong}) for n, name in enumerate(words(names))}
    return {name: column.where(count.notna()) for name, column in ticks.items()}


def _recoded(people, new):
    metric, wrong = people["person"] % 2, 0 if new else 2
    alleles = people["NACCAPOE"].map(ALLELES)
    born = people["BIRTHMO"].map("{:02d}/".format) + people["BIRTHYR"].astype(str)
    races = {3: 1, 5: 2, 4: [3, 8, 9] if new else 3, 2: 4, 1: 5, 6: [6, "4|5"] if new else 6, 0: 7}
    faq = paired(
        "FAQFINAN FAQFORM FAQSHOP FAQGAME FAQBEVG FAQMEAL FAQEVENT FAQTV FAQREM FAQTRAVL", FAQ
    )
    npi = paired(" ".join(f"NPI{letter}" for letter in "ABCDEFGHIJKL"), NPI)
    return {
        "PTDEMOG": {
            **({"PTDOB": born} if new else {"PTDOBMM": people["BIRTHMO"]}),
            "PTHAND": coded(people["HANDED"], {2: 1, 1: 2}),
            "PTETHCAT": coded(people["HISPANIC"].fillna(9), {1: 1, 0: 2, 9: 3}),
            "PTRACCAT": coded(people["NACCNIHR"].fillna(0), races),
            "PTMARRY": coded(people["MARISTAT"].fillna(9), {1: 1, 2: 2, 3: 3, 5: 4, 9: 5, 6: 6}),
            "PTPLANG": coded(people["PRIMLANG"], {1: 1, 2: 2, 8: 3}),
            "PTHOME": coded(people["RESIDENC"], {1: [1, 2, 3, 4, 9, 10], 2: 5, 3: 6, 4: 7}),
        },
        "MMSE": _ticks(people["MMSEORDA"], "MMDATE MMYEAR MMMONTH MMDAY MMSEASON", wrong)
        | _ticks(people["MMSEORLO"], "MMHOSPIT MMFLOOR MMCITY MMAREA MMSTATE", wrong),
        "CDR": {"CDRSB": people["CDRSUM"]} if new else {"CDSOB": people["CDRSUM"] * np.nan},
        "MOCA": _moca(people) | ({"MOCA": people["MOCATOTS"]} if new else {}),
        "FAQ": {n: coded(people[v], {0: [0, 1], 1: [2, 3], 2: 4, 3: 5}) for n, v in faq.items()},
        "NPIQ": {name: coded(people[v].fillna(9), {0: 0, 1: 1, 9: 2}) for name, v in npi.items()}
        | {f"{name}SEV": people[f"{v}SEV"].replace(8, np.nan) for name, v in npi.items()},
        "GDSCALE": gds_answers(
            people,
            "GDSATIS GDDROP GDEMPTY GDBORED GDSPIRIT GDAFRAID GDHAPPY GDHELP GDHOME GDMEMORY "
            "GDALIVE GDWORTH GDENERGY GDHOPE GDBETTER",
        ),
        "VITALS": {
            "VSWEIGHT": people["WEIGHT"] * 0.45359237**metric,
            "VSHEIGHT": people["HEIGHT"] * 2.54 ** (1 - metric),
            "VSWTUNIT": 1 + metric,
            "VSHTUNIT": 2 - metric,
        },
        "APOERES": {"GENOTYPE": alleles.str[0] + "/" + alleles.str[1]}
        if new
        else {"APGEN1": alleles.str[0], "APGEN2": alleles.str[1]},
    }


def _moca(people):
    serial = coded(people["MOCASER7"], {0: 0, 1: 1, 2: [2, 3], 3: [4, 5]}).astype(float)
    free, cued, chosen = people[["MOCARECN", "MOCARECC", "MOCARECR"]].cumsum(axis=1).T.to_numpy()
    recall = {
        f"DELW{n + 1}": np.select([n < free, n < cued, n < chosen], [1, 2, 3])
        + 0 * people["MOCARECN"]
        for n in range(5)
    }
    return {
        **_ticks(people["MOCANAMI"], "LION RHINO CAMEL"),
        **_ticks(people["MOCADIGI"], "DIGFOR DIGBACK"),
        **_ticks(people["MOCAREPE"], "REPEAT1 REPEAT2"),
        **_ticks(people["MOCAABST"], "ABSTRAN ABSMEAS"),
        **_ticks(serial, "SERIAL1 SERIAL2 SERIAL3 SERIAL4 SERIAL5"),
        "LETTERS": coded(people["MOCALETT"], {1: [0, 1], 0: [2, 9]}),
        "FFLUENCY": coded(people["MOCAFLUE"], {1: [11, 23], 0: [10, 1]}),
        **recall,
    }


def _write_biomarkers(people, ids, folder):
    scan = {"RID": ids, "SCANDATE": people["visit_date"] + pd.Timedelta(days=30), "qc_flag": 2}
    amyloid = {"CENTILOIDS": people["centiloids"], "AMYLOID_STATUS": people["AMYLPET"]}
    amyloid["TRACER"] = coded(ids * 0, {0: ["FBP", "FBB", "NAV"]})
    save(folder / "UCBERKELEY_AMY_6MM_12Nov2025.csv", scan | amyloid)
    tau = {"TRACER": people["tau_suvr"].notna().map({True: "FTP", False: "MK6240"})}
    tau["META_TEMPORAL_SUVR"] = people["tau_suvr"].fillna(2.5)
    save(folder / "UCBERKELEY_TAU_6MM_12Nov2025.csv", scan | tau)
    visit = (12 * people["visit"]).map("m{}".format).replace("m0", "bl")
    keys = {"RID": ids, "VISCODE2": visit, "EXAMDATE": scan["SCANDATE"]}
    regions = {"MetaROI": people["fdg_suvr"] * 1.25, "Top50PonsVermis": 1.25}
    fdg = [pd.DataFrame(keys | {"ROINAME": name, "MEAN": mean}) for name, mean in regions.items()]
    save(folder / "UCBERKELEYFDG_8mm_02_17_23_12Nov2025.csv", pd.concat(fdg, ignore_index=True))
    csf = copied(people, pairs("ABETA42=abeta42 ABETA40=abeta40 TAU=tau PTAU=ptau"))
    save(folder / "UPENNBIOMK_ROCHE_ELECSYS_12Nov2025.csv", keys | csf | {"COMMENT": ""})
    return words("centiloids AMYLPET tau_suvr fdg_suvr abeta42 abeta40 tau ptau MOCATOTS")


def censored(column, low, high):
    text = column.map("{:g}".format, na_action="ignore")
    return text.mask(column == low, f"<{low}").mask(column == high, f">{high}")


def write_merge(people, folder):
    people = only(people, "AD LBD VD FTD")
    people["MARISTAT"] = people["MARISTAT"].replace([4, 6], np.nan)
    ids, first = people["person"] + 1, people.groupby("person").transform("first")
    races = ["White", "Black", "Am Indian/Alaskan", "Hawaiian/Other PI", "Asian", "More than one"]
    marital = {1: "Married", 2: "Widowed", 3: "Divorced", 5: "Never married"}
    plain = pairs("PTEDUCAT=EDUC APOE4=NACCNE4S CDRSB=CDRSUM MMSE=NACCMMSE")
    table = {
        "RID": ids,
        "PTID": ids.map("099_S_{:04d}".format),
        "COLPROT": "ADNI2",
        "SITE": 99,
        "VISCODE": (12 * people["visit"]).map("m{}".format).replace("m0", "bl"),
        "EXAMDATE": people["visit_date"],
        "DX_bl": first["stage"].map({"NC": "SMC", "MCI": "LMCI", "DE": "AD"}),
        "DX": coded(
            people["stage"],
            {
                "NC": ["CN", "NL"],
                "MCI": ["MCI", "NL to MCI"],
                "DE": ["Dementia", "MCI to Dementia"],
            },
        ),
        "AGE": first["age"] + 0.01,
        "Years_bl": people["age"] - first["age"],
        "PTGENDER": people["SEX"].map({1: "Male", 2: "Female"}),
        "PTETHCAT": people["HISPANIC"].map({0: "Not Hisp/Latino", 1: "Hisp/Latino"}),
        "PTRACCAT": people["NACCNIHR"].map(dict(enumerate(races, 1))).fillna("Unknown"),
        "PTMARRY": people["MARISTAT"].map(marital).fillna("Unknown"),
        "MMSE_bl": first["NACCMMSE"],
        "MOCA": people["MOCATOTS"],
        "FDG": people["fdg_suvr"],
        "ABETA": censored(people["abeta42"], 200, 1700),
        "TAU": censored(people["tau"], 80, 1300),
        "PTAU": censored(people["ptau"], 8, 120),
    }
    save(folder / "ADNIMERGE_05Sep2023.csv", table | copied(people, plain), quoted=True)
    names = "visit_date NACCAGE SEX HISPANIC NACCNIHR MARISTAT NACCMOCA fdg_suvr abeta42 tau ptau"
    return held(people, ids, names, plain.values(), STAGES)


def write_aibl(people, folder):
    people = only(people, "AD")
    ids, alleles = people["person"] + 1, people["NACCAPOE"].map(ALLELES)
    keys = {"RID": ids, "SITEID": 1, "VISCODE": people["visit"].map({0: "bl", 1: "m18", 2: "m36"})}
    dated = {"EXAMDATE": people["visit_date"].dt.strftime("%m/%d/%Y")}
    tables = {
        "pdxconv": {"DXCURREN": people["stage"].map(STAGE)},
        "ptdemog": {"PTGENDER": people["SEX"], "PTDOB": people["BIRTHYR"].map("/{}".format)},
        "apoeres": {"APGEN1": alleles.str[1], "APGEN2": alleles.str[0]},
        "mmse": dated | {"MMSCORE": people["NACCMMSE"]},
        "cdr": dated | {"CDGLOBAL": people["CDRGLOB"]},
        "neurobat": dated | {"LIMMTOTAL": people["LOGIMEM"], "LDELTOTAL": people["MEMUNITS"]},
    }
    for name, columns in tables.items():
        rows = people["visit"] == 0 if name in ("ptdemog", "apoeres") else None
        save(folder / f"Data_extract_3.3.0/aibl_{name}_01-Jun-2018.csv", keys | columns, "-4", rows)
    names = "visit_date SEX BIRTHYR NACCAPOE NACCNE4S NACCMMSE CDRGLOB LOGIMEM MEMUNITS label_AD"
    return held(people, ids, names, STAGES)
