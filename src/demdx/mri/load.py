"""Reading a scan whose header can be trusted, with its axes in one order."""

import errno
import gzip
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from pathlib import Path

import nibabel as nib
import numpy as np
from nibabel.filebasedimages import ImageFileError
from nibabel.freesurfer.mghformat import MGHError
from nibabel.openers import ImageOpener
from nibabel.orientations import apply_orientation, axcodes2ornt, inv_ornt_aff, io_orientation
from nibabel.spatialimages import HeaderDataError, SpatialImage
from nibabel.wrapstruct import WrapStructError

from demdx.mri.formats import NOT_AN_IMAGE, claimed_shape, image_files, shape_fault
from demdx.mri.manifest import Origin, Source
from demdx.mri.status import UnusableScanError
from demdx.mri.volume import Matrix, Volume, Voxels, matrix

FIELD_OF_VIEW_MM = (60, 1000)
MM_PER_UNIT = {1: 1000.0, 3: 0.001}  # NIfTI's codes for metres and microns

PATH_FAULTS = {errno.ENOENT, errno.ENOTDIR, errno.EISDIR, errno.ELOOP, errno.EACCES}
CONTENT_FAULTS = (
    HeaderDataError,
    WrapStructError,
    MGHError,
    EOFError,
    zlib.error,
    ValueError,
    OverflowError,
)
MAX_TRAILER = 1 << 20  # bytes
MGH_ORIENTED = slice(28, 30)  # The bytes of goodRASFlag, which nibabel overwrites.
DAMAGED = "The file is cut off or damaged."


@dataclass(frozen=True)
class Loaded:
    """A head with its axes nearest to right, anterior, superior, and how the file had it."""

    head: Volume
    form: str
    world_to_fsl: Matrix
    plain: bool  # Whether the file leaves another program no room to read it differently.


def load_scan(source: Source) -> Loaded:
    """Read a scan, or raise `UnusableScanError`. Faults of the machine pass through."""
    origin = source if isinstance(source, Origin) else Origin(path=source)
    if origin.series or origin.inside is not None:
        from demdx.mri.unpack import unpacked  # pydicom is slow to import.

        with _blame_file(), unpacked(origin) as path:
            scan = replace(load_oriented(path, origin.axes), plain=False)
    else:
        scan = load_oriented(origin.path, origin.axes)
    _check_content(scan.head)
    return scan


def load_oriented(path: Path, axes: str = "") -> Loaded:
    """Read a file as `load_scan` does, whatever it shows. `axes` serves if its header has none."""
    with _blame_file():
        image, forms = _open(path)
        shape = _spatial_shape(image)
        form, affine = _choose_form(forms or _declared(image, axes))
        voxels = _read_voxels(image)
        finite = np.isfinite(voxels)
        stored = Volume(np.where(finite, voxels, np.float32(0)).reshape(shape), affine)
    one_place = bool(forms) and all(np.allclose(one, affine, atol=1e-3) for one in forms.values())
    plain = one_place and _mm_per_unit(image) == 1 and voxels.ndim == 3 and bool(finite.all())
    order = io_orientation(affine)
    head = Volume(
        np.ascontiguousarray(apply_orientation(stored.data, order)),
        affine @ inv_ornt_aff(order, shape),
    )
    return Loaded(head, form, world_to_fsl(stored, np.array(image.header.get_zooms()[:3])), plain)


def world_to_fsl(stored: Volume, pixdim: Matrix) -> Matrix:
    """Map millimetres to FLIRT's coordinates: indices times `pixdim`, always left-handed."""
    scaled = matrix(np.diag(pixdim))
    if np.linalg.det(stored.affine) > 0:
        scaled[0] = [-pixdim[0], 0, 0, pixdim[0] * (stored.data.shape[0] - 1)]
    return np.asarray(scaled @ np.linalg.inv(stored.affine))


def read_result(path: Path) -> Volume:
    """Read an image that `save_nifti` wrote, as it is stored."""
    image = nib.Nifti1Image.from_filename(path)
    return Volume(np.ascontiguousarray(image.dataobj, np.float32), image.header.get_best_affine())


def save_nifti(
    path: Path, data: np.ndarray, affine: Matrix, space: str, stored: type | None = None
) -> None:
    """Write an image with both forms set to `affine`; `space` is `scanner` or `mni`.

    Floats that are `stored` as integers are scaled to fill that type's range.
    """
    data = data.astype(np.uint8) if data.dtype == bool else data
    image = nib.Nifti1Image(data, affine, dtype=stored)
    image.set_qform(affine, space)
    image.set_sform(affine, space)
    image.header.set_xyzt_units("mm")
    image.to_filename(path)


@contextmanager
def _blame_file() -> Iterator[None]:
    try:
        yield
    except ImageFileError as error:
        raise UnusableScanError(NOT_AN_IMAGE) from error
    except CONTENT_FAULTS as error:
        raise UnusableScanError(DAMAGED) from error
    except OSError as error:
        if error.errno in PATH_FAULTS:
            raise UnusableScanError(f"The file cannot be opened: {error.strerror}.") from error
        if error.errno is None:  # From gzip or nibabel, not from the system.
            raise UnusableScanError(DAMAGED) from error
        raise


def _open(path: Path) -> tuple[SpatialImage, dict[str, Matrix]]:
    """Return the image, and each orientation that its header claims, in millimetres."""
    start = b""
    header_file = path.with_name(image_files(path.name)[0]) if path.name else path
    with ImageOpener(str(header_file)) as stream, suppress(gzip.BadGzipFile):
        start = stream.read(1024)  # nibabel would take the system's errors for an unknown format.
    if (claimed := claimed_shape(path.name, start)) and (fault := shape_fault(claimed)):
        raise UnusableScanError(fault)
    image = nib.load(path)
    if isinstance(image, nib.Nifti1Pair):
        coded = {"sform": image.get_sform(coded=True)[0], "qform": image.get_qform(coded=True)[0]}
        to_mm = matrix(np.eye(3) * _mm_per_unit(image))
        return image, {name: to_mm @ form for name, form in coded.items() if form is not None}
    if isinstance(image, nib.MGHImage):
        return image, {"MGH": image.header.get_affine()} if any(start[MGH_ORIENTED]) else {}
    if isinstance(image, nib.AnalyzeImage):
        return image, {}
    raise UnusableScanError(NOT_AN_IMAGE)


def _mm_per_unit(image: SpatialImage) -> float:
    if isinstance(image, nib.Nifti1Pair):
        return MM_PER_UNIT.get(int(image.header["xyzt_units"]) % 8, 1.0)
    return 1.0


def _declared(image: SpatialImage, axes: str) -> dict[str, Matrix]:
    if not axes:
        return {}
    linear = np.zeros((3, 3))
    for axis, (world, sign) in enumerate(axcodes2ornt(tuple(axes))):
        linear[int(world), axis] = sign * abs(image.header.get_zooms()[axis]) * _mm_per_unit(image)
    return {f"declared {axes}": matrix(linear, -linear @ image.shape[:3] / 2)}


def _spatial_shape(image: SpatialImage) -> tuple[int, ...]:
    header, shape = image.header, tuple(int(size) for size in image.shape)
    if fault := shape_fault(shape):
        raise UnusableScanError(fault)
    if header.get_data_dtype().kind not in "iuf":
        raise UnusableScanError("The voxels are colours or complex numbers, not intensities.")
    if not np.isfinite(header.get_zooms()[:3]).all():
        raise UnusableScanError("The header's voxel sizes are not numbers.")
    return shape[:3]


def _choose_form(coded: dict[str, Matrix]) -> tuple[str, Matrix]:
    """Take the sform before the qform, as FSL and nibabel do."""
    forms = {
        name: affine
        for name, affine in coded.items()
        if np.isfinite(affine).all() and np.linalg.cond(affine[:3, :3]) < 1e3
    }
    if not forms:
        raise UnusableScanError(
            "The header gives no orientation (plain Analyze, or no valid sform or qform), "
            "so left and right are unknown."
        )
    if len({np.linalg.det(affine) > 0 for affine in forms.values()}) > 1:
        raise UnusableScanError("The header's sform and qform disagree about left and right.")
    return next(iter(forms.items()))


def _read_voxels(image: SpatialImage) -> Voxels:
    holder = image.file_map["image"]
    with ImageOpener(str(holder.filename)) as stream, np.errstate(over="ignore"):
        holder.fileobj = stream.fobj
        reopened = type(image).from_file_map(image.file_map, mmap=False)
        data = np.asarray(reopened.dataobj, dtype=np.float32)
        stream.read(MAX_TRAILER)  # gzip verifies its checksum only on reaching the end.
    return data


def _check_content(volume: Volume) -> None:
    extent = volume.spacing * volume.data.shape
    if extent.min() < FIELD_OF_VIEW_MM[0] or extent.max() > FIELD_OF_VIEW_MM[1]:
        size = " x ".join(f"{mm:.4g}" for mm in extent)
        raise UnusableScanError(f"The field of view, {size} mm, is not that of a head.")
    if volume.data.min() == volume.data.max():
        raise UnusableScanError("The image is blank: every voxel has the same value.")
