"""Paths and headers that could be taken for another person, visit or kind of image."""

import tarfile
from pathlib import Path

import nibabel as nib
import pytest
from mri.exports import find, pack, reasons, summary, write_image, write_series, write_text

from demdx.mri.finding.clues import of_layout
from demdx.mri.finding.visits import with_t1s

pytestmark = pytest.mark.usefixtures("study_folder")


def people(found):
    return [scan.participant_id for scan in found.scans]


@pytest.mark.parametrize(
    ("path", "known", "person"),
    [
        ("1/017/t1", "001 017", "017"),
        ("1/017/t1", "1 17", None),
        ("1/099/t1", "001 017", None),
        ("1/017/t1", "", None),
        ("3T/017/t1", "001 017", "017"),
        ("year1/017/t1", "17", "17"),
        ("ADNI1/017/t1", "17", "17"),
        ("2019/019/t1", "19", "19"),
        ("wave2/018_T1", "18", "18"),
        ("1.5T/P017/t1", "", "P017"),
        ("baseline/smith/t1", "", "smith"),
        ("controls/smith/t1", "", "smith"),
        ("P17/1/t1", "P17 1", "P17"),
        ("P99/001/t1", "1", "P99"),
        ("17/3_mprage", "17 3", "17"),
        ("1/t1", "1", "1"),
        ("1-12/t1", "11-2", "1-12"),
        ("ADC-017_T1", "ADC-017", "ADC-017"),
        ("GD_001_T1", "GD_001", "GD_001"),
        ("GD_001/t1", "", "GD_001"),
        ("P17/post/t1", "P17", "P17"),
        ("DTI_study/P17/t1", "P17", "P17"),
        ("P17/T1_post_gad/t1", "P17", None),
        ("P17/post_contrast/T1/img", "P17", None),
        ("post_contrast/P17/t1", "P17", None),
        ("P17/localizer/t1", "P17", None),
        ("sub-01/anat/sub-01_rec-gad_T1w", "01", None),
        ("sub-01/anat/sub-02_T1w", "01 02", None),
    ],
)
def test_whose_scan_a_path_is_if_anyones(path, known, person):
    write_image(f"raw/{path}.nii")
    assert people(find(known=known.split())) == ([person] if person else [])


@pytest.mark.parametrize(
    ("folder", "number", "kept"),
    [("a", "mrn5", ["17"]), ("17", "17", []), ("a", "0017", []), ("1/3", "MRN6", [])],
)
def test_with_hospital_numbers_a_patient_id_must_be_one(folder, number, kept):
    write_series(f"raw/{folder}", "T1", PatientID=number)
    write_text("ids.csv", "hospital_number,participant_id\nMRN5,17\n")
    assert people(find(known={"1", "17"}, scan_ids="ids.csv")) == kept


def test_without_tables_a_patient_id_never_names_the_participant():
    for number, folder in enumerate(["P1/s", "dicom", "mixed", "mixed"]):
        write_series(f"raw/{folder}", "T1", number=number, PatientID=f"MRN{number}")
    found = people(find())
    assert (found[0], len(set(found))) == ("P1", 4)
    assert "MRN" not in str(found)


def test_the_folders_of_one_patients_series_are_not_people():
    write_series("raw/3", "T1")
    write_series("raw/4", "T2")
    first, second = people(find())
    assert first == second


@pytest.mark.parametrize(("protocol", "kept"), [("t1_mprage_post_gad", 0), ("Brain and DTI", 1)])
def test_a_protocols_name_counts_if_it_is_the_series_own(protocol, kept):
    write_series("raw/P1", "t1_mprage", ProtocolName=protocol)
    assert len(find().scans) == kept


@pytest.mark.parametrize(
    ("path", "date"),
    [
        ("export_2024-03-01/P1/t1", "None"),
        ("2019-05-06/P1/t1", "2019-05-06"),
        ("P1/20190506/t1", "2019-05-06"),
        ("P1_20190506_T1", "2019-05-06"),
        ("20190506/t1", "None"),
    ],
)
def test_dates_in_paths(path, date):
    write_image(f"raw/{path}.nii")
    assert [str(scan.date) for scan in find().scans] == [date]


@pytest.mark.parametrize("person", ["P1", "1"])
def test_undated_visits_are_not_aligned_to_each_other(person):
    for name in ("visit_1/t1", "visit_1/t2", "visit_2/flair"):
        write_image(f"raw/{person}/{name}.nii")
    t1, t2, flair = with_t1s(find().scans)
    assert (t2.t1, flair.t1) == (t1.id, None)


def test_derivatives_in_an_archive_are_skipped():
    write_image("all/set/sub-01/anat/sub-01_T1w.nii")
    write_image("all/set/derivatives/other/sub-01/anat/sub-01_desc-preproc_T1w.nii")
    pack("all", "raw/all")
    assert summary(find()) == [("01", "T1w")]


def test_what_cannot_be_read_has_a_row():
    others = ["1.nrrd", "2.PAR", "3.nii.bz2", "4.7z"]
    for name in others:
        write_text(f"raw/{name}", "content")
    write_text("notes/README", "notes")
    pack("notes", "raw/5")
    with tarfile.open("raw/6.tar", "w") as tarred:
        link = tarfile.TarInfo("t1.nii")
        link.type, link.linkname = tarfile.SYMTYPE, "gone.nii"
        tarred.addfile(link)
    signs = dict.fromkeys(others, "format") | {"5.zip": "no image", "6.tar/t1.nii": "link"}
    left = reasons(find())
    assert left.keys() == signs.keys()
    assert all(sign in left[name] for name, sign in signs.items())


def test_a_listed_archive_with_an_oversized_header_is_refused_when_found():
    header = nib.Nifti1Header()
    header.set_data_shape((2000, 2000, 2000))
    Path("big").mkdir()
    Path("big/t1.nii").write_bytes(header.binaryblock)
    pack("big", "raw/big")
    write_text("s.csv", "participant_id,path,sequence\n1,raw/big.zip,T1w\n")
    assert "limit" in find("s.csv").left_out[0].reason


@pytest.mark.parametrize("ending", [".nii", "_flipped.img"])
def test_only_oasis_own_files_get_its_orientation(ending):
    assert of_layout(f"OAS1_0001_MR1_mpr-1_anon{ending}").axes is None
