"""The oddities that real downloads of the cohorts are known to have."""

import pytest
from exports.by_hand import read, values

from demdx.errors import InputError
from demdx.tables.harmonize import harmonize
from demdx.tables.mapping import load_mapping

pytestmark = pytest.mark.usefixtures("study_folder")

DXSUM = "RID,VISCODE,VISCODE2,EXAMDATE,DIAGNOSIS"
TWO_VISITS = f"{DXSUM}; 1,bl,bl,2006-02-20,2; 1,m12,m12,2007-02-26,3"
MMSE = "RID,VISCODE,VISCODE2,EXAMDATE,MMSCORE"
ADNIMERGE = (
    "RID,VISCODE,EXAMDATE,DX_bl,DX,AGE,Years_bl,MMSE,ABETA; "
    "1,bl,2006-02-20,AD,Dementia,72.4,0,19,>1700; 1,m12,2007-02-26,AD,Dementia,72.4,1.02,18,"
)
PPMI = "PATNO,EVENT_ID,INFODT,COGSTATE"


def reasons(result):
    return result.exclusions[["participant_id", "reason"]].to_numpy().tolist()


def test_doubled_quotes_and_lower_case_headers():
    table = '""rid"",""viscode"",""examdate"",""mmscore""; ""1"",""sc"",""2006-01-30"",""26""'
    assert values(read("adni", DXSUM=TWO_VISITS, mmse=table), "NACCMMSE") == [26, None]


@pytest.mark.parametrize("codes", ["nv,nv", "uns1,uns1", ",", "-4,-4", "y1,"])
def test_a_test_under_an_odd_visit_code_goes_by_its_date(codes):
    table = f"{MMSE}; 1,{codes},2007-03-15,21; 1,{codes},2009-01-01,12"
    result = read("adni", DXSUM=TWO_VISITS, MMSE=table)
    assert values(result, "NACCMMSE") == [None, 21]
    assert reasons(result) == [["1", "matches no visit in the table of diagnoses"]]


def test_either_column_of_visit_codes_is_enough():
    result = read(
        "adni", DXSUM="RID,VISCODE2,DIAGNOSIS; 1,bl,2", MMSE="RID,VISCODE2,MMSCORE; 1,sc,26"
    )
    assert values(result, "NACCMMSE") == [26]


def test_undated_rows_among_dated_ones_go_by_their_codes():
    result = read(
        "adni",
        DXSUM=f"{DXSUM}; 1,bl,bl,2006-02-20,2; 1,m12,m12,,3",
        APOERES="RID,GENOTYPE; 1,3/4",
        MMSE=f"{MMSE}; 1,sc,sc,,; 1,sc,sc,,26; 1,m12,m12,2007-02-26,21",
    )
    assert values(result, "NACCMMSE") == [26, 21]
    assert values(result, "day") == [0, 371]


def test_the_screening_nearest_to_baseline_counts():
    table = f"{MMSE}; 1,f,f,2005-06-01,17; 1,sc,sc,2005-11-01,22; 1,sc,sc,2006-01-30,26"
    assert values(read("adni", DXSUM=TWO_VISITS, MMSE=table), "NACCMMSE") == [26, None]


def test_a_screening_years_before_baseline_is_a_visit_of_its_own():
    result = read(
        "adni",
        DXSUM=f"{DXSUM}; 1,bl,bl,2017-05-20,2; 1,sc,sc,2017-04-20,1; 1,v01,sc,2012-03-01,1",
        MMSE=f"{MMSE}; 1,v01,sc,2012-03-01,30; 1,sc,sc,2017-04-20,26",
    )
    assert values(result, "label_MCI") == [0, 1]
    assert values(result, "NACCMMSE") == [30, 26]


def test_a_rollover_participant_is_screened_again_in_each_phase():
    result = read(
        "adni",
        DXSUM=f"{TWO_VISITS}; 1,init,m132,2017-03-01,3",
        MMSE=f"{MMSE}; 1,sc,sc,2006-01-30,26; 1,init,sc,2017-03-01,15",
        PTDEMOG="RID,VISCODE2,VISDATE,PTGENDER,PTMARRY; 1,sc,2006-01-30,2,1; 1,sc,2017-03-01,-4,2",
    )
    assert values(result, "NACCMMSE") == [26, None, 15]
    assert values(result, "MARISTAT") == [1, 1, 2]
    assert values(result, "SEX") == [2, 2, 2]


def test_undated_enrolment_forms_keep_what_they_agree_on():
    table = "Phase,RID,VISCODE,PTGENDER,PTEDUCAT,PTMARRY; ADNIGO,1,sc,2,-4,2; ADNI1,1,sc,2,16,1"
    result = read("adni", DXSUM=TWO_VISITS, PTDEMOG=table)
    assert (values(result, "SEX"), values(result, "EDUC")) == ([2, 2], [16, 16])
    assert values(result, "MARISTAT") == [None, None]
    assert result.exclusions["item"].dropna().tolist() == ["MARISTAT"]


@pytest.mark.parametrize(("format", "diagnoses"), [("adni", "DXSUM"), ("aibl", "aibl_pdxconv")])
def test_repeated_genotypes_must_agree(format, diagnoses):
    files = {diagnoses: "RID,VISCODE,DXCURREN; 1,bl,1"}
    table = "RID,VISCODE,APGEN1,APGEN2; 1,sc,-4,-4; 1,bl,3,4; 1,m18,4,3"
    assert values(read(format, **files, apoeres=table), "NACCAPOE") == [2]
    with pytest.raises(InputError, match=r"lines 3 and 5: two rows .* differ"):
        read(format, apoeres=f"{table}; 1,m36,3,3")


def test_two_versions_of_a_table_are_refused():
    table = f"{MMSE}; 1,sc,sc,2006-01-30,26"
    with pytest.raises(InputError, match=r"MMSE_12Nov2025.csv and .*MMSE.csv could each be"):
        read("adni", DXSUM=TWO_VISITS, MMSE=table, All_Subjects_MMSE_12Nov2025=table)


def test_adnimerge_fills_the_gaps_of_the_separate_tables():
    result = read("adni", DXSUM=TWO_VISITS, MMSE=f"{MMSE}; 1,sc,sc,,26", ADNIMERGE=ADNIMERGE)
    assert values(result, "NACCMMSE") == [26, 18]
    assert values(result, "label_DE") == [0, 1]
    assert values(result, "abeta42") == [1700, None]


@pytest.mark.parametrize("name", ["ADNIMERGE_05Sep2023", "my_copy"])
def test_adnimerge_can_be_named_as_a_file(name):
    result = read("adni", f"download/{name}.csv", **{name: ADNIMERGE})
    assert (result.title, values(result, "label_AD")) == ("ADNIMERGE", [1, 1])


def test_adni_after_excel_made_dates_of_births_and_genotypes():
    result = read(
        "adni",
        DXSUM=f"{DXSUM}; 1,bl,bl,2/20/06,2; 2,bl,bl,3/4/06,1; 3,bl,bl,3/4/06,1",
        PTDEMOG="RID,VISCODE,VISDATE,PTDOB; 1,sc,1/30/06,Apr-31; 2,sc,3/1/06,Jan-45",
        APOERES="RID,GENOTYPE; 1,4-Mar; 2,04-Feb; 3,4/3",
    )
    assert values(result, "NACCAGE") == [74, 61, None]
    assert values(result, "NACCAPOE") == [2, 5, 2]


def test_ppmi_after_excel_shortened_the_years():
    result = read(
        "ppmi",
        Cognitive_Categorization=f"{PPMI}; 1,BL,Jun-15,1; 2,BL,Jun-15,1",
        Demographics="PATNO,BIRTHDT; 1,Jan-50; 2,Jul-80",
    )
    assert values(result, "NACCAGE") == [65, 34]


def test_nifd_as_a_csv_with_two_digit_years():
    table = "LONI_ID,CLINICAL_LINKDATE,DOB,DX; a,3/4/12,1/5/48,BV; b,3/4/12,1/5/70,L_SD"
    result = read("nifd", NIFD_Clinical_Data=table)
    assert (values(result, "NACCAGE"), values(result, "label_FTD")) == ([64, 42], [1, None])


def test_ppmi_in_its_old_layout():
    files = {
        "Cognitive_Categorization": f"{PPMI}; 1,BL,06/2015,1; 2,BL,06/2015,2",
        "Randomization_table": "PATNO,GENDER,BIRTHDT; 1,1,01/1950; 2,2,1944",
        "Screening___Demographics": "PATNO,RAWHITE,RAASIAN; 1,1,0; 2,,1",
        "Socio-Economics": "PATNO,EVENT_ID,INFODT,EDUCYRS,HANDED; 1,SC,05/2015,16,1; 2,SC,,12,2",
    }
    result = read("ppmi", **files)
    found = [values(result, name) for name in ("SEX", "BIRTHYR", "NACCNIHR", "HANDED")]
    assert found == [[2, 1], [1950, 1944], [1, 5], [2, 1]]


def test_a_revised_diagnosis_in_ppmis_parkinson_group_is_not_lewy_body_dementia():
    result = read(
        "ppmi",
        Cognitive_Categorization=f"{PPMI}; 1,V06,09/2017,3; 2,V06,09/2017,3",
        Participant_Status="PATNO,COHORT_DEFINITION; 1,Parkinson's Disease; 2,Parkinson's Disease",
        Primary_Clinical_Diagnosis="PATNO,EVENT_ID,INFODT,PRIMDIAG; 2,V06,09/2017,97",
    )
    assert values(result, "label_LBD") == [1, None]


def test_oasis3_has_negative_days():
    result = read(
        "oasis3",
        OASIS3_UDSd1="OASISID,days_to_visit,NORMCOG,DEMENTED; OAS30001,0,1,0; OAS30002,0,1,0",
        OASIS3_UDSb4="OASISID,days_to_visit,age at visit,MMSE; "
        "OAS30001,-39520,-47.2,22; OAS30002,-2,66.9,29",
    )
    assert values(result, "NACCMMSE") == [None, 29]
    assert reasons(result) == [["OAS30001", "matches no visit in the table of diagnoses"]]


def test_a_person_without_any_test_in_a_wide_table_is_not_lost():
    table = "SUBID,DX,CDR_0_CDRTOT,CDR_6MO_CDRTOT; a,PSP,-4.0,0; b,PSP,-4,-4"
    result = read("4rtni", **{"4RTNI_DATA": table})
    assert values(result, "participant_id") == ["a", "b"]
    assert values(result, "label_NC") == [1, None]


@pytest.mark.parametrize(
    ("format", "name", "table"),
    [
        ("nacc", "investigator_nacc66", "NACCID,VISITDATE,NACCUDSD; a,2020-01-13,5"),
        ("adni", "DXSUM", "RID,VISCODE,DXCHANGE; 1,bl,10"),
        ("adni", "DXSUM", "RID,VISCODE,DIAGNOSIS,DXODES; 1,bl,3,15"),
        ("adni", "ADNIMERGE", "RID,VISCODE,DX; 1,bl,Delirium"),
        ("aibl", "aibl_pdxconv", "RID,VISCODE,DXCURREN; 1,bl,7"),
        ("oasis3", "OASIS3_UDSd1", "OASISID,days_to_visit,NORMCOG,DEMENTED; a,0,0,2"),
        ("ppmi", "Cognitive_Categorization", f"{PPMI}; 1,BL,06/2015,4"),
        ("nifd", "NIFD", "LONI_ID,VISIT_NUMBER,DX; a,1,ALS"),
        ("4rtni", "4RTNI_DATA", "SUBID,CDR_0_CDRTOT,DX; a,1,MSA"),
        ("fhs", "curated_bap_0", "idtype,id,mild_date,demrv103,demrv046; 0,1,03/04/2001,1,2"),
    ],
)
def test_an_unknown_diagnosis_code_stops_the_run(format, name, table):
    with pytest.raises(InputError, match=f"'{table.split(',')[-1]}' is not a known diagnosis"):
        read(format, **{name: table})


def test_a_table_of_diagnoses_without_any_is_refused():
    with pytest.raises(InputError, match="DIAGNOSIS"):
        read("adni", DXSUM="RID,VISCODE,EXAMDATE; 1,bl,2006-02-20")


def test_several_races_an_empty_table_and_a_row_of_totals(tmp_path):
    visits = "".join(f"{rid},bl,2020-01-01,1\n" for rid in (1, 2, 3))
    (tmp_path / "DXSUM.csv").write_text(f"RID,VISCODE,EXAMDATE,DIAGNOSIS\n{visits}")
    (tmp_path / "PTDEMOG.csv").write_text("RID,VISCODE,PTRACCAT\n1,sc,4|5\n2,sc,8|9\n3,sc,5|7\n")
    (tmp_path / "MMSE.csv").write_text("RID,VISCODE,MMSCORE\n")
    assert harmonize(load_mapping("adni"), tmp_path).visits["NACCNIHR"].tolist() == [6, 4, 1]
    (tmp_path / "own.csv").write_text("id,age\na,70\nb,80\nTotal,150\n")
    (tmp_path / "own.yaml").write_text("id: id\nvariables: {NACCAGE: age}\n")
    own = harmonize(load_mapping(str(tmp_path / "own.yaml")), tmp_path / "own.csv")
    assert own.visits["participant_id"].tolist() == ["a", "b"]
