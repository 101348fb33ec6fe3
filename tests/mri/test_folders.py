"""Finding scans in each kind of folder."""

import os
import shutil
from pathlib import Path

import nibabel as nib
import numpy as np
import pandas as pd
import pytest
from mri.exports import DATA, find, pack, reasons, summary, write_image, write_series, write_text

from demdx import layout
from demdx.errors import InputError
from demdx.mri.find import find_scans
from demdx.mri.finding import images
from demdx.mri.finding.listing import listing_token
from demdx.mri.finding.settings import ScanSettings
from demdx.mri.finding.visits import with_t1s
from demdx.mri.load import load_scan
from demdx.mri.manifest import read_scans

pytestmark = pytest.mark.usefixtures("study_folder")


def test_bids_with_sessions_runs_sidecars_and_dates():
    first, second = (f"raw/sub-01/ses-{one}/anat/sub-01_ses-{one}" for one in ("a", "post"))
    write_text("raw/T1w.json", '{"Manufacturer": "SIEMENS", "MagneticFieldStrength": 2.89}')
    write_text("raw/sub-01/sub-01_sessions.tsv", "session_id\tacq_time\nses-a\t2019-05-06T10:00:00")
    write_text(
        "raw/sub-01/ses-post/sub-01_ses-post_scans.tsv",
        "filename\tacq_time\nanat/sub-01_ses-post_T2w.nii\t2021-01-02\n",
    )
    write_image(f"{first}_run-1_T1w.nii.gz")
    write_image(f"{first}_run-2_T1w.nii.gz", MagneticFieldStrength=1.5)
    write_image(f"{first}_FLAIR.nii.gz", Manufacturer="Philips Medical Systems")
    write_image(f"{second}_T2w.nii")
    for ending in ("ce-gad_T1w", "dwi", "part-phase_swi", "acq-scout_T1w", "PDw"):
        write_image(f"{first}_{ending}.nii.gz")
    write_image("raw/derivatives/other/sub-01/anat/sub-01_T1w.nii.gz")
    found = find(known={"sub-01"})
    assert summary(found, "date", "manufacturer", "field_strength") == [
        ("sub-01", "FLAIR", "2019-05-06", "Philips", "None"),
        ("sub-01", "T1w", "2019-05-06", "Siemens", "1.5"),
        ("sub-01", "T1w", "2019-05-06", "Siemens", "3.0"),
        ("sub-01", "T2w", "2021-01-02", "None", "None"),
    ]
    kinds = ["localizer", "post-contrast", "diffusion", "phase", "another sequence"]
    left = sorted(reasons(found).items(), key=lambda item: item[0].lower())
    assert all(kind in reason for kind, (_, reason) in zip(kinds, left, strict=True))
    scans = {scan.sequence: scan for scan in reversed(with_t1s(found.scans))}
    assert (scans["FLAIR"].t1, scans["T2w"].t1) == (scans["T1w"].id, None)
    assert {scan.participant_id for scan in find().scans} == {"01"}


@pytest.mark.parametrize("zipped", [False, True])
def test_a_loni_download(zipped):
    when = "2005-08-26_08_45_00.0"
    write_image(f"raw/ADNI/011_S_0002/MPR__GradWarp__B1_Correction__N3/{when}/S9107/a_I35475.nii")
    write_image(f"raw/ADNI/011_S_0002/B1-Calibration_Body/{when}/I35476/a.nii")
    write_series(f"raw/ADNI/941_S_10898/Axial_T2-FLAIR/{when}/I7", "Axial T2-FLAIR")
    if zipped:
        pack("raw", "raw/download")
    write_image("raw/ADNI_002_S_0295_MR_MPRAGE_br_raw_20060418193713091_1_S13408_I13722.nii")
    write_text(
        "raw/mine_1_02_2024.csv",
        "Image Data ID,Subject,Description,Acq Date\nI13722,002_S_0295,MPRAGE,4/08/2006\n",
    )
    found = find()
    assert summary(found, "date") == [
        ("10898", "FLAIR", "2005-08-26"),
        ("2", "T1w", "2005-08-26"),
        ("295", "T1w", "2006-04-08"),
    ]
    assert list(reasons(found).values()) == ["Left out: it is a calibration scan."]
    assert all(np.array_equal(load_scan(s.origin or s.path).head.data, DATA) for s in found.scans)


def test_nacc_zips_take_person_and_date_from_the_table_beside_the_visits():
    write_series("one/a", "SAG 3D FSPGR")
    write_series("one/a", "3 Plane Loc", DATA[..., :3], number=2)
    pack("one", "raw/mri129")
    write_image("two/1.2.840/s003.nii", SeriesDescription="t2_tirm_tra_dark-fluid")
    pack("two", "raw/mri77ni")
    write_text("tables/investigator_nacc74.csv", "NACCID\nNACC000001\n")
    write_text(
        "tables/investigator_mri_nacc74.csv",
        "NACCID,MRIMO,MRIDY,MRIYR,NACCMRFI\n"
        "NACC000001,2,3,2011,mri129.zip\nNACC000002,12,30,2012,mri77.zip\n",
    )
    assert summary(find(tables="tables/investigator_nacc74.csv"), "date") == [
        ("NACC000001", "T1w", "2011-02-03"),
        ("NACC000002", "FLAIR", "2012-12-30"),
    ]


def test_oasis_layouts_give_days_and_only_the_first_fixes_an_orientation():
    sagittal = DATA[::-1].transpose(1, 2, 0)  # To the front, upwards, to the left.
    for name in (
        "RAW/OAS1_0001_MR1_mpr-1_anon",
        "RAW/OAS1_0001_MR1_mpr-2_anon",
        "PROCESSED/MPRAGE/SUBJ_111/OAS1_0001_MR1_mpr_n4_anon_sbj_111",
        "FSL_SEG/OAS1_0001_MR1_mpr_n4_anon_111_t88_masked_gfc_fseg",
    ):
        write_image(f"raw/disc1/OAS1_0001_MR1/{name}.img", sagittal, nib.AnalyzeImage)
    write_image("raw/PART1/OAS2_0007_MR3/RAW/mpr-1.nifti.img", kind=nib.Nifti1Pair)
    write_text("raw/oasis_longitudinal.csv", "MRI ID,MR Delay\nOAS2_0007_MR3,518\n")
    write_image("raw/OAS30001_MR_d0129/anat2/NIFTI/sub-OAS30001_sess-d0129_run-01_T1w.nii.gz")
    found = find()
    assert summary(found, "day", "date") == [
        *[("OAS1_0001", "T1w", "0.0", "None")] * 2,
        ("OAS2_0007", "T1w", "518.0", "None"),
        ("OAS30001", "T1w", "129.0", "None"),
    ]
    assert len(found.left_out) == 2
    for scan in found.scans:
        assert bool(scan.origin) == scan.participant_id.startswith("OAS1")
        assert np.array_equal(load_scan(scan.origin or scan.path).head.data, DATA)
    assert [path.suffix for path in found.scans[-1].reads] == [".hdr", ".img"]


@pytest.mark.parametrize(
    ("path", "person"),
    [
        ("patient01_study2_T1W.nii.gz", "patient01"),
        ("IXI132-HH-1415_T1.nii.gz", "IXI132-HH-1415"),
        ("IXI002-Guys-0828-T1.nii.gz", "IXI002-Guys-0828"),
        ("P_017_T1_brain.nii", "P_017"),
        ("T1/017.nii", "017"),
        ("t1_ADC017.nii", "ADC017"),
        ("site2/P17/visit1/3_mprage.nii", "P17"),
        ("PD_001_T2_mprage.nii", "PD_001"),
        ("smith/T1.nii", "smith"),
    ],
)
def test_plain_files_are_given_to_the_person_in_their_path(path, person):
    write_image(f"raw/{path}")
    assert summary(find()) == [(person, "T1w")]


def test_hospital_numbers_are_mapped_and_never_written():
    write_series("raw/a", "T1 MPRAGE")
    write_series("raw/b", "T1 MPRAGE", PatientID="H999999")
    write_text("ids.csv", "Hospital number,participant_id\nH123456,=017\n")
    find_scans({"x": ScanSettings(scans="raw", scan_ids="ids.csv")})
    written = "".join(path.read_text() for path in Path("results").rglob("*.*"))
    assert not any(secret in written for secret in ("H123456", "H999999", "Doe", "1941", "Elmo"))
    kept, out = (pd.read_csv(f"results/mri/x/{one}.tsv", sep="\t") for one in ("scans", "left_out"))
    columns = ["participant_id", "date", "manufacturer", "field_strength", "person_from"]
    assert kept[columns].to_numpy().tolist() == [["'=017", "2021-03-04", "GE", 1.5, "DICOM header"]]
    assert out["reason"].tolist() == ["Left out: its person is not in ids.csv."]


def test_a_header_and_a_folder_that_name_different_people_are_not_guessed_between():
    write_series("raw/P1", "T1", PatientID="P2")
    write_series("raw/P3", "T1", PatientID="Anonymous")
    write_series("raw/unknown", "T1")
    found = find(known={"P1", "P2", "P3"})
    assert summary(found) == [("P3", "T1w")]
    assert "different people" in found.left_out[0].reason
    assert found.left_out[1].participant_id is None  # It may be a hospital number.


def test_what_was_found_can_be_passed_back_and_gives_the_same_scans():
    write_series("raw/-1x", "T1", PatientID="-1x")
    write_series("raw/-1x", "FLAIR", number=2, PatientID="-1x")
    write_series("packed/deep", "T2", PatientID="7")
    write_image("packed/P8_T1.img", kind=nib.AnalyzeImage)
    pack("packed", "raw/more", "gztar")
    write_image("raw/sub-9_ses-a_T1w.nii")
    find_scans({"x": ScanSettings(scans="raw", scan_axes="las")})
    searched = read_scans(layout.FOUND_SCANS)
    shutil.copy("results/mri/x/scans.tsv", "mine.tsv")
    find_scans({"x": ScanSettings(scans="mine.tsv")})
    assert read_scans(layout.FOUND_SCANS) == searched
    assert len(searched) == 5


def test_a_listed_folder_must_hold_one_series_that_fits():
    for number, name in enumerate(["T1", "T2", "T2"]):
        write_series("raw", name, number=number)
    write_text("s.csv", "participant_id,path,sequence\n1,raw,T1w\n1,raw,T2w\n")
    found = find("s.csv")
    assert summary(found, "date") == [("1", "T1w", "2021-03-04")]
    assert "2 images" in found.left_out[0].reason


def test_each_bad_file_is_one_row_with_its_reason():
    write_image("raw/1_T1.nii.gz")
    write_text("raw/2_T1.nii.gz", "")
    write_text("raw/3_T1.nii.gz", "participant,age\n" * 99)
    Path("raw/4_T1.nii").symlink_to("nowhere")
    write_image("raw/5_T1.nii", DATA[..., :1])
    write_image("raw/6_T1.nii", np.stack([DATA, DATA], -1))
    write_image("raw/7.nii")
    write_text("raw/8/1.dcm", "not DICOM")
    write_text("raw/9.zip", "not a zip")
    write_text("raw/README", "notes")
    Path("raw/loop").symlink_to(".")
    signs = ["empty", "not a NIfTI", "link", "single slice", "series", "cannot be told", "DICOM"]
    left = sorted(reasons(find()).items())
    assert all(sign in reason for sign, (_, reason) in zip([*signs, "archive"], left, strict=True))
    assert summary(find(scan_sequence="T2w")) == [("1", "T1w"), ("7", "T2w")]


def test_a_folder_without_images_stops_the_run():
    write_text("raw/README", "notes")
    with pytest.raises(InputError, match="holds no"):
        find()


def test_adding_a_scan_reads_no_other_and_changes_the_token(monkeypatch):
    write_image("raw/1_T1.nii")
    cohorts = {"x": ScanSettings(scans="raw")}
    find_scans(cohorts, "first")
    assert listing_token() == "first"
    write_image("raw/2_T1.nii")
    token, read, start = listing_token(), [], images._start
    monkeypatch.setattr(images, "_start", lambda *given: read.append(given[0]) or start(*given))
    find_scans(cohorts, token)
    assert (read, listing_token()) == (["raw/2_T1.nii"], token)
    os.truncate("raw/1_T1.nii", 0)
    assert listing_token() not in ("first", token)
