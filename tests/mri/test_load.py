import errno
import gzip
import itertools
from contextlib import suppress

import nibabel as nib
import numpy as np
import pytest
from fsl.data.image import Image
from hypothesis import given
from hypothesis import strategies as st
from mri.scan_helpers import turn

from demdx.mri.load import load_scan
from demdx.mri.manifest import Origin
from demdx.mri.status import UnusableScanError

DATA = np.random.default_rng(0).integers(1, 1000, (14, 16, 18)).astype(np.float32)
AFFINE = turn([12, -20, 9], [-40, -70, 15]) @ np.diag([7, 8, 9, 1])
MIRRORED = np.diag([-1, 1, 1, 1]) @ AFFINE


def nifti(data=DATA, sform=AFFINE, qform=AFFINE, **fields):
    image = nib.Nifti1Image(data, None)
    image.set_qform(qform, 0 if qform is None else 1)
    image.set_sform(sform, 0 if sform is None else 1)
    for name, value in fields.items():
        image.header[name] = value
    return image


def read(image, folder, name="scan.nii.gz"):
    nib.save(image, folder / name)
    return load_scan(folder / name)


def test_all_48_storage_orders_give_one_head_and_fsl_coordinates(tmp_path):
    flips = itertools.product([1, -1], repeat=3)
    for order in itertools.product(itertools.permutations(range(3)), flips):
        scan = read(nib.Nifti1Image(DATA, AFFINE).as_reoriented(np.transpose(order)), tmp_path)
        assert np.array_equal(scan.head.data, DATA)
        assert scan.head.affine == pytest.approx(AFFINE, abs=1e-4)
        fsl = Image(str(tmp_path / "scan.nii.gz")).getAffine("world", "fsl")
        assert scan.world_to_fsl == pytest.approx(fsl, abs=1e-4)


@pytest.mark.parametrize(
    ("image", "form"),
    [
        (nifti(qform=turn([0, 0, 30]) @ AFFINE), "sform"),
        (nifti(qform=None), "sform"),
        (nifti(sform=None), "qform"),
        (nifti(sform=np.zeros((4, 4))), "qform"),
        (nifti(DATA[..., None]), "sform"),
        (nifti(sform=np.diag([1e-3] * 3 + [1]) @ AFFINE, qform=None, xyzt_units=1 + 8), "sform"),
        (nifti(sform=np.diag([1e3] * 3 + [1]) @ AFFINE, qform=None, xyzt_units=3), "sform"),
        (nifti((DATA * 2 - 20).astype(np.int16), scl_slope=0.5, scl_inter=10), "sform"),
        (nib.Nifti2Image(DATA, AFFINE), "sform"),
    ],
)
def test_header_traits_give_the_same_head(tmp_path, image, form):
    scan = read(image, tmp_path)
    assert np.array_equal(scan.head.data, DATA)
    assert scan.head.affine == pytest.approx(AFFINE, abs=1e-4)
    assert scan.form == form


def test_values_that_are_not_finite_are_read_as_zero(tmp_path):
    data = DATA.copy()
    data[0, 0, :3] = np.nan, np.inf, -np.inf
    assert read(nifti(data), tmp_path).head.data[0, 0, :4].tolist() == [0, 0, 0, DATA[0, 0, 3]]


@pytest.mark.parametrize(
    ("image", "reason"),
    [
        (nifti(sform=None, qform=None), "no orientation"),
        (nifti(qform=MIRRORED), "disagree about left and right"),
        (nifti(np.stack([DATA, DATA], -1)), "series"),
        (nifti(DATA[:, :, :3]), "too few slices"),
        (nifti(DATA[:, :, 0]), "too few slices"),
        (nifti(DATA.astype(np.complex64)), "complex"),
        (nifti(DATA * 0 + 7), "blank"),
        (nifti(DATA * np.nan), "blank"),
        (nifti(xyzt_units=1), "field of view"),
    ],
)
def test_unusable_images_are_refused(tmp_path, image, reason):
    with pytest.raises(UnusableScanError, match=reason):
        read(image, tmp_path)


def test_plain_analyze_is_refused_unless_its_axes_are_declared(tmp_path):
    with pytest.raises(UnusableScanError, match="left and right are unknown"):
        read(nib.AnalyzeImage(DATA, AFFINE), tmp_path, "scan.img")
    head = load_scan(Origin(path=tmp_path / "scan.hdr", axes="LAI")).head
    assert np.array_equal(head.data, DATA[::-1, :, ::-1])
    assert np.diag(head.affine) == pytest.approx([7, 8, 9, 1])


def test_mgz_is_read_unless_its_header_disowns_its_orientation(tmp_path):
    scan = read(nib.MGHImage(DATA, AFFINE), tmp_path, "scan.mgz")
    assert np.array_equal(scan.head.data, DATA)
    assert scan.head.affine == pytest.approx(AFFINE, abs=1e-4)
    content = gzip.decompress((tmp_path / "scan.mgz").read_bytes())
    (tmp_path / "scan.mgh").write_bytes(content[:28] + bytes(2) + content[30:])
    with pytest.raises(UnusableScanError, match="left and right are unknown"):
        load_scan(tmp_path / "scan.mgh")


WHOLE = gzip.compress(nifti().to_bytes(), mtime=0)
HUGE = nifti(dim=[3, 30000, 30000, 30000, 1, 1, 1, 1]).header.binaryblock + bytes(4)


@pytest.mark.parametrize(
    ("content", "reason"),
    [
        (b"", "empty"),
        (b"participant,age\n" * 99, "not a NIfTI"),
        (WHOLE[: len(WHOLE) // 2], "cut off"),
        (WHOLE[:-8] + bytes(4) + WHOLE[-4:], "damaged"),
        (gzip.compress(nifti().to_bytes()[:-100]), "cut off"),
        (gzip.compress(HUGE), "claims 30000x30000x30000 voxels"),
    ],
    ids=["empty", "text", "cut-archive", "checksum", "cut-voxels", "huge"],
)
def test_broken_files_are_refused(tmp_path, content, reason):
    (tmp_path / "scan.nii.gz").write_bytes(content)
    with pytest.raises(UnusableScanError, match=reason):
        load_scan(tmp_path / "scan.nii.gz")


def test_a_missing_file_a_broken_link_and_a_folder_are_refused(tmp_path):
    (tmp_path / "link.nii").symlink_to("missing.nii")
    for path in (tmp_path / "missing.nii", tmp_path / "link.nii", tmp_path):
        with pytest.raises(UnusableScanError, match="cannot be opened"):
            load_scan(path)


@pytest.mark.filterwarnings("ignore")
@given(st.integers(0, 2**32 - 1))
def test_a_damaged_header_is_refused_or_gives_finite_numbers(tmp_path_factory, seed):
    random = np.random.default_rng(seed)
    path = tmp_path_factory.getbasetemp() / "damaged.nii"
    for _ in range(10):
        content = np.frombuffer(nifti().to_bytes(), np.uint8).copy()
        content[random.integers(0, 352, 4)] = random.choice([0, 1, 127, 128, 255], 4)
        path.write_bytes(content.tobytes())
        with suppress(UnusableScanError):
            scan = load_scan(path)
            for numbers in (scan.head.data, scan.head.affine, np.linalg.inv(scan.world_to_fsl)):
                assert np.isfinite(numbers).all()


@pytest.mark.parametrize("fault", [OSError(errno.EIO, "Input/output error"), MemoryError()])
@pytest.mark.parametrize("method", ["read", "readinto"], ids=["header", "voxels"])
def test_a_fault_of_the_machine_is_not_blamed_on_the_scan(tmp_path, monkeypatch, fault, method):
    def fail(*args, **kwargs):
        raise fault

    nib.save(nifti(), tmp_path / "scan.nii.gz")
    with monkeypatch.context() as patch:
        patch.setattr(gzip.GzipFile, method, fail)
        with pytest.raises(type(fault)):
            load_scan(tmp_path / "scan.nii.gz")
