import re
from pathlib import Path

import pandas as pd
from studies import MAIN, choose

from demdx.reports.harmonization import write_harmonization
from demdx.selection.plan import Plan
from demdx.simulate.cohort import MEMORY_CLINICS, simulate_cohort
from demdx.tables.suspects import find_suspects


def study(spoil):
    first, second = (simulate_cohort(MEMORY_CLINICS, n, seed=n)[0] for n in (400, 200))
    first.loc[first["NACCID"] <= "SIM000015", "NACCUDSD"] = 2
    first.to_csv("a.csv", index=False)
    spoil(second).to_csv("b.csv", index=False)
    choose({"cohorts": {name: {"format": "nacc", "tables": f"{name}.csv"} for name in "ab"}})
    suspects = find_suspects(pd.read_parquet(MAIN.participants), Plan.read(MAIN.plan).variables)
    return {(one.cohort, one.variable.name) for one in suspects}


def test_wrong_units_and_reversed_codes_are_found(study_folder):
    def spoil(table):
        return table.assign(
            WEIGHT=table["WEIGHT"].mask(
                table["WEIGHT"].between(0, 400), (table["WEIGHT"] / 2.2).clip(50)
            ),
            HRATE=table["HRATE"].mask(
                table["HRATE"].between(0, 160), (table["HRATE"] * 2).clip(0, 160)
            ),
            HAPPY=table["HAPPY"].replace({0: 1, 1: 0}),
            VEG=table["VEG"].mask(table["VEG"].between(0, 24), 24 - table["VEG"]),
        )

    assert study(spoil) == {("b", name) for name in ("WEIGHT", "HRATE", "HAPPY", "VEG")}


def test_the_page_of_a_sound_study(study_folder):
    assert not study(lambda table: table)
    write_harmonization(MAIN.folder, Path("page.html"), minimum_group=11)
    text = " ".join(re.sub(r"<[^>]+>", " ", Path("page.html").read_text()).split())
    assert "In the files 400 200 Left out: no visit with a diagnosis" in text
    assert "dementia 15 0 Included: train 231 120" in text
    assert "NACCAGE Age 100% 100%" in text
    assert "SIM" not in text
