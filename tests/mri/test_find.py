import datetime as dt
from pathlib import Path

import pytest

from demdx.errors import InputError
from demdx.mri.find import CohortScans, ScanSettings


@pytest.fixture
def listed(study_folder):
    Path("data").mkdir()
    for name in ("a.nii", "b.nii"):
        Path("data", name).touch()

    def read(*rows, header="participant_id\tpath\tsequence\tdate"):
        Path("data/scans.tsv").write_text("\n".join([header, *rows]) + "\n")
        return CohortScans("x", ScanSettings(scans="data/scans.tsv")).scans

    return read


def test_paths_start_at_the_list_or_the_study(listed):
    first, second = listed("007\ta.nii\tt1\t2020-03-01", "../b c\tdata/b.nii\tflair\tn/a")
    assert (first.participant_id, first.sequence, first.date) == ("007", "T1w", dt.date(2020, 3, 1))
    assert (first.path, second.path, second.date) == (Path("data/a.nii"), Path("data/b.nii"), None)
    assert second.id.startswith("x/sub-bc/anat/sub-bc_acq-")


def test_an_id_does_not_depend_on_the_row(listed):
    rows = ["1\ta.nii\tT1w\t", "1\tb.nii\tT1w\t"]
    ids = [scan.id for scan in listed(*rows)]
    assert len(set(ids)) == 2
    assert [scan.id for scan in listed(*rows[::-1], rows[0])] == ids[::-1]


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        (["1\ta.nii\tFLAR\t"], "line 2, column sequence.*Did you mean 'FLAIR'"),
        (["1\ta.nii\tT1w\t", "\tb.nii\tT1w\t"], "line 3, column participant_id"),
        (["1\ta.nii\tT1w\tlast May"], "is not a date"),
        (["1\ta.nii\tT1w\t", "2\ta.nii\tT1w\t"], "line 3: a.nii is listed twice"),
        (["1\tc.nii\tT1w\t"], "1 of the 1 files do not exist"),
    ],
)
def test_a_faulty_list_is_refused(listed, rows, message):
    with pytest.raises(InputError, match=message):
        listed(*rows)
