"""Where the conversion scripts of Xue et al. (2024) and Qiu et al. (2022) disagree with the
cohorts' dictionaries, we follow the dictionaries."""

import pytest
from exports.by_hand import read, values

pytestmark = pytest.mark.usefixtures("study_folder")


def read_adni(people, **tables):
    """Read tables about the baseline visits of people 1, 2 and so on."""
    rows = [f"{rid},bl,2012-05-14,1" for rid in range(1, people + 1)]
    return read("adni", DXSUM="; ".join(["RID,VISCODE,EXAMDATE,DXCHANGE", *rows]), **tables)


def test_five_of_adnis_gds_items_are_reversed():
    items = "GDSATIS,GDSPIRIT,GDHAPPY,GDALIVE,GDENERGY,GDDROP"
    result = read_adni(2, GDSCALE=f"RID,VISCODE,{items}; 1,sc,1,1,1,1,1,1; 2,sc,0,0,0,0,0,0")
    for name in ("SATIS", "SPIRITS", "HAPPY", "WONDRFUL", "ENERGY"):
        assert values(result, name) == [0, 1], name
    assert values(result, "DROPACT") == [1, 0]


def test_adnis_faq_total_is_not_recoded_like_an_item():
    rows = "; ".join(f"{total},bl,{total}" for total in range(1, 6))
    result = read_adni(5, FAQ=f"RID,VISCODE,FAQTOTAL; {rows}")
    assert values(result, "faq_total") == [1, 2, 3, 4, 5]


def test_adnis_other_unknown_and_not_applicable_are_translated():
    result = read_adni(
        2,
        PTDEMOG="RID,VISCODE,PTPLANG,PTETHCAT; 1,sc,3,3; 2,sc,2,2",
        NPIQ="RID,VISCODE,NPIK; 1,bl,2; 2,bl,1",
    )
    assert values(result, "PRIMLANG") == [8, 2]
    assert values(result, "HISPANIC") == [None, 0]
    assert values(result, "NITE") == [None, 1]
    assert result.exclusions.empty


def test_4rtni_spells_corticobasal_both_ways():
    table = "SUBID,DX,CDR_0_CDRTOT,FAQ_0_FAQTOT; a,CBD,1,9; b,CBS,2,20; c,PSP,1,9; d,Oth,1,9"
    result = read("4rtni", **{"4RTNI_DATA": table})
    assert values(result, "label_DE") == [1, 1, 1, 1]
    assert values(result, "label_FTD") == [1, 1, 1, None]


def test_fhs_gets_no_race_or_ethnicity_that_it_did_not_record():
    table = "idtype,id,sex,demrv046,demrv103,normal_date; 0,1,2,0,0,03/04/2001"
    result = read("fhs", curated_bap_0_0919=table)
    assert values(result, "SEX") == [2]
    assert result.visits.reindex(columns=["RACE", "NACCNIHR", "HISPANIC"]).isna().all(axis=None)


@pytest.mark.parametrize(("format", "diagnoses"), [("adni", "DXSUM"), ("aibl", "aibl_pdxconv")])
def test_e2_e4_is_a_carrier(format, diagnoses):
    files = {
        diagnoses: "RID,VISCODE,DXCURREN; 1,bl,1; 2,bl,1; 3,bl,1; 4,bl,1; 5,bl,1",
        "apoeres": "RID,APGEN1,APGEN2; 1,2,4; 2,4,2; 3,3,4; 4,4,4; 5,2,3",
    }
    assert values(read(format, **files), "NACCNE4S") == [1, 1, 1, 2, 0]


def test_adnis_faq_codes_become_points():
    rows = "; ".join(f"{code + 1},bl,{code}" for code in range(6))
    result = read_adni(6, FAQ=f"RID,VISCODE,FAQFINAN; {rows}")
    assert values(result, "BILLS") == [0, 0, 1, 1, 2, 3]


def test_oasis3_has_non_amnestic_mci_and_the_causes_of_uds_3():
    result = read(
        "oasis3",
        OASIS3_UDSd1_diagnoses="OASISID,days_to_visit,NORMCOG,DEMENTED,MCIAMEM,MCINON1,MCINON2,"
        "PROBAD,DLB,alzdis,alzdisif,lbdis,lbdif; "
        "OAS30001,0,0,0,0,1,0,,,,,,; OAS30002,0,0,0,0,0,1,,,,,,; "
        "OAS30003,0,0,1,,,,,,1,1,0,; OAS30004,0,0,1,,,,,,1,3,1,1",
    )
    assert values(result, "label_MCI") == [1, 1, 0, 0]
    assert values(result, "label_AD") == [0, 0, 1, 0]
    assert values(result, "label_LBD") == [0, 0, 0, 1]
