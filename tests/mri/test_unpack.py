"""DICOM series and archives, from finding them to their voxels."""

import io
import os
import shutil
import tarfile
import zipfile
from pathlib import Path

import numpy as np
import pytest
from mri.exports import AFFINE, DATA, find, pack, reasons, summary, write_image, write_series

from demdx.mri import archives
from demdx.mri.load import load_scan
from demdx.mri.status import UnusableScanError

pytestmark = pytest.mark.usefixtures("study_folder")


def only_head():
    (scan,) = find().scans
    return load_scan(scan.origin).head


@pytest.mark.parametrize("kind", [None, "zip", "gztar"])
def test_an_oblique_series_keeps_its_voxels_and_their_places(kind):
    files = write_series("raw/a", "T1")
    shutil.copy(files[0], "raw/a/copy")
    Path("raw/b").mkdir()
    files[5].rename("raw/b/stray")
    if kind:
        pack("raw", "raw/export", kind)
    head = only_head()
    assert np.array_equal(head.data, DATA)
    assert head.affine == pytest.approx(AFFINE, abs=1e-3)


@pytest.mark.parametrize("damage", [os.remove, lambda path: os.truncate(path, 1100)])
def test_a_series_with_a_slice_missing_or_cut_off_is_refused(damage):
    damage(write_series("raw", "T1")[7])
    with pytest.raises(UnusableScanError, match=r"missing|dcm2niix"):
        only_head()


def test_a_series_without_an_orientation_is_refused():
    write_series("raw", "T1", ImageOrientationPatient=None)
    with pytest.raises(UnusableScanError, match="left and right"):
        only_head()


def test_each_echo_of_a_series_is_judged():
    write_series("raw", "PD/T2", DATA // 2, EchoTime=11, RepetitionTime=3000, ScanningSequence="SE")
    second = write_series("raw", "PD/T2", EchoTime=97, RepetitionTime=3000, ScanningSequence="SE")
    found = find(known={"H123456"})
    assert (summary(found), len(found.left_out)) == ([("H123456", "T2w")], 1)
    assert sorted(found.scans[0].reads) == sorted(second)
    assert np.array_equal(only_head().data, DATA)


def test_a_scan_in_an_archive_changes_only_with_its_own_content():
    def origin(data, others):
        write_image("loose/1_T1.nii", data)
        for other in others:
            write_image(f"loose/{other}_T1.nii")
        pack("loose", "raw/all", "gztar")
        return find().scans[0].origin

    assert origin(DATA, []) == origin(DATA, [2]) != origin(DATA + 1, [2])


@pytest.mark.parametrize("name", ["../1_T1.nii", "/tmp/1_T1.nii", "a\\..\\..\\1_T1.nii"])
def test_an_archive_that_names_a_path_outside_itself_is_refused(name):
    Path("raw").mkdir()
    with zipfile.ZipFile("raw/a.zip", "w") as zipped, tarfile.open("raw/b.tar", "w") as tarred:
        zipped.writestr(name, "x")
        link = tarfile.TarInfo("1_T1.nii")
        link.type, link.linkname = tarfile.SYMTYPE, name
        tarred.addfile(link)
    assert ["outside itself" in reason for reason in reasons(find()).values()] == [True, True]


def test_an_archive_that_expands_too_far_is_refused_unread(monkeypatch):
    monkeypatch.setattr(archives, "ANY_EXPANSION_BYTES", 1_000_000)
    Path("raw").mkdir()
    with zipfile.ZipFile("raw/a.zip", "w", zipfile.ZIP_DEFLATED) as zipped:
        zipped.writestr("1_T1.nii", bytes(2_000_000))
    claim = tarfile.TarInfo("1_T1.nii")
    claim.size = 7_000_000_000
    Path("raw/b.tar").write_bytes(claim.tobuf() + bytes(io.DEFAULT_BUFFER_SIZE))
    monkeypatch.setattr(zipfile.ZipFile, "open", lambda *_: pytest.fail("It was read."))
    assert ["expands past" in reason for reason in reasons(find()).values()] == [True, True]
