"""NACC's investigator file, with the headers up to freeze 72 and with the later ones."""

import pandas as pd

from exports.common import coded, held, save
from exports.people import FAQ, FINDINGS, LABELS, NPI, SCORES, SEVERITIES, TRAITS, words

VARIABLES = [name for name in [*TRAITS, *SCORES] if name.isupper()] + words(
    "SEX BIRTHYR BIRTHMO NACCAGE NACCGDS CDRSUM CDRGLOB HACHIN MOCATOTS NACCMOCA MOCARECC MOCARECR "
    "NACCBMI NACCNE4S NACCUDSD"
)
UNKNOWN = {
    "EDUC": 99,
    "NACCNIHR": 99,
    "SMOKYRS": [88, 99],
    "HEIGHT": 88.8,
    "NACCBMI": 888.8,
    "WEIGHT": 888,
    "BPSYS": [777, 888],
    "NACCMMSE": [88, 95, 97, 98],
    "NACCMOCA": [88, 99],
    **dict.fromkeys(["NACCGDS", "MOCATOTS"], 88),
    **dict.fromkeys(FINDINGS, 8),
    **{name: [995, 997, 998] for name in ["TRAILA", "TRAILB"]},
    **{name: [95, 97, 98] for name in words("LOGIMEM DIGIF BOSTON MINTTOTS ANIMALS CRAFTURS")},
    **{name: [8, 9] for name in [*FAQ, "NACCBRAA", "NACCNEUR"]},
    **dict.fromkeys([*NPI, *SEVERITIES, *words("HANDED HISPANIC MARISTAT NACCAPOE NACCNE4S")], 9),
}
ROLES = {
    "AD": "NACCALZP",
    "LBD": "NACCLBDP",
    "VD": "CVDIF VASCIF VASCPSIF STROKIF",
    "PRD": "PRIONIF",
    "FTD": "FTLDNOIF FTDIF FTLDMOIF PPAPHIF PSPIF CORTIF",
    "NPH": "HYCEPHIF",
    "SEF": "OTHCOGIF HIVIF ALCDEMIF IMPSUBIF DYSILLIF MEDSIF DELIRIF",
    "PSY": "DEPIF BIPOLDIF SCHIZOIF ANXIETIF PTSDDXIF OTHPSYIF",
    "TBI": "BRNINJIF",
    "ODE": "MSAIF ESSTREIF DOWNSIF HUNTIF EPILEPIF NEOPIF DEMUNIF COGOTHIF COGOTH2F COGOTH3F",
}
ROLES_V4 = {
    "VD": "CAAIF",
    "SEF": "OTHCILLIF POSTC19IF APNEADXIF",
    "PSY": "NACCDEPDIF NDEVDISIF",
    "TBI": "NACCTBIDXIF CTEIF",
    "ODE": "LATEIF",
}


def write(people, folder, *, new):
    ids = people["person"].map("NACC{:06d}".format)
    later, dates = people["visit"] > 0, people["visit_date"].dt
    table = {"NACCID": ids, "NACCADC": 1234, "NACCVNUM": people["visit"] + 1}
    table |= {"PACKET": later.map({False: "I", True: "F"}), "FORMVER": 3 + later * new}
    for name in VARIABLES:
        gaps = coded(people[name].isna(), {True: UNKNOWN.get(name, -4)})
        table[name] = people[name].fillna(gaps.astype(float))
    table["HYPERTEN"] = table["HYPERTEN"].mask(later, -4)
    table |= _roles(people, new)
    if new:
        table["VISITDATE"] = dates.strftime("%Y-%m-%d")
        for old, name in {"SEX": "NACCSEX", "HISPANIC": "NACCHISP", "PRIMLANG": "NACCLANG"}.items():
            table[name] = table.pop(old)
        for old, arm in {"BPSYS": "NACCBPSYS", "BPDIAS": "NACCBPDIA"}.items():
            table[f"{arm}L"] = table[f"{arm}R"] = people[old].where(later).fillna(-4)
            table[old] = table[old].mask(later, -4)
    else:
        table |= {"VISITMO": dates.month, "VISITDAY": dates.day, "VISITYR": dates.year}
    name = "investigator_ftldlbd_nacc74.csv" if new else "investigator_nacc66.csv"
    save(folder / name, table, quoted=not new)
    save(folder / "investigator_mri_nacc66.csv", {"NACCID": ids, "MRIYR": dates.year})
    return held(people, ids, "visit_date day", VARIABLES, LABELS)


def _roles(people, new):
    """Name each cause in one of its variables in turn, as primary or as contributing."""
    absent = people["stage"].map({"NC": 8, "MCI": 7, "DE": 7})
    absent = absent.mask((absent == 7) & (people["person"] % 3 == 0), 3)
    columns = {}
    for cause, old in ROLES.items():
        names = words(f"{ROLES_V4.get(cause, '') if new else ''} {old}")
        present = people["cause"].str.split("+").map(lambda all_, one=cause: one in all_)
        turn = coded(present & (absent != 8), {True: names})
        role = pd.Series(1, people.index).mask(people["cause"].str.endswith(f"+{cause}"), 2)
        columns |= {name: role.where(turn == name, absent) for name in names}
    return columns
