"""Reading a scan whose header can be trusted, with its axes in one order."""

import errno
import gzip
import math
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

import nibabel as nib
import numpy as np
from nibabel.filebasedimages import ImageFileError
from nibabel.openers import ImageOpener
from nibabel.orientations import apply_orientation, inv_ornt_aff, io_orientation
from nibabel.spatialimages import HeaderDataError
from nibabel.wrapstruct import WrapStructError

from demdx.mri.status import UnusableScanError
from demdx.mri.volume import Matrix, Volume, Voxels, matrix

MAX_VOXELS = 512**3
MIN_SLICES = 12
FIELD_OF_VIEW_MM = (60, 1000)
MM_PER_UNIT = {1: 1000.0, 3: 0.001}  # NIfTI's codes for metres and microns

PATH_FAULTS = {errno.ENOENT, errno.ENOTDIR, errno.EISDIR, errno.ELOOP, errno.EACCES}
CONTENT_FAULTS = (HeaderDataError, WrapStructError, EOFError, zlib.error, ValueError, OverflowError)
DAMAGED = "The file is cut off or damaged."


@dataclass(frozen=True)
class Scan:
    """A head with its axes nearest to right, anterior, superior, and how the file had it."""

    head: Volume
    form: str
    world_to_fsl: Matrix
    plain: bool  # Whether the file leaves another program no room to read it differently.


def load_scan(path: Path) -> Scan:
    """Read a NIfTI file, or raise `UnusableScanError`. Faults of the machine pass through."""
    scan = load_oriented(path)
    _check_content(scan.head)
    return scan


def load_oriented(path: Path) -> Scan:
    """Read a file as `load_scan` does, whatever it shows."""
    with _blame_file():
        image = _open(path)
        shape = _spatial_shape(image.header)
        form, affine = _choose_form(image.header)
        voxels = _read_voxels(image)
        finite = np.isfinite(voxels)
        stored = Volume(np.where(finite, voxels, np.float32(0)).reshape(shape), affine)
        forms = (image.header.get_sform(coded=True)[0], image.header.get_qform(coded=True)[0])
    one_place = all(other is None or np.allclose(other, affine, atol=1e-3) for other in forms)
    plain = one_place and voxels.ndim == 3 and bool(finite.all())
    order = io_orientation(affine)
    head = Volume(
        np.ascontiguousarray(apply_orientation(stored.data, order)),
        affine @ inv_ornt_aff(order, shape),
    )
    return Scan(head, form, world_to_fsl(stored, np.array(image.header.get_zooms()[:3])), plain)


def world_to_fsl(stored: Volume, pixdim: Matrix) -> Matrix:
    """Map millimetres to FLIRT's coordinates: indices times `pixdim`, always left-handed."""
    scaled = matrix(np.diag(pixdim))
    if np.linalg.det(stored.affine) > 0:
        scaled[0] = [-pixdim[0], 0, 0, pixdim[0] * (stored.data.shape[0] - 1)]
    return np.asarray(scaled @ np.linalg.inv(stored.affine))


def save_nifti(path: Path, data: np.ndarray, affine: Matrix, space: str) -> None:
    """Write an image with both forms set to `affine`; `space` is `scanner` or `mni`."""
    image = nib.Nifti1Image(data.astype(np.uint8) if data.dtype == bool else data, affine)
    image.set_qform(affine, space)
    image.set_sform(affine, space)
    image.header.set_xyzt_units("mm")
    image.to_filename(path)


@contextmanager
def _blame_file() -> Iterator[None]:
    try:
        yield
    except ImageFileError as error:
        raise UnusableScanError("The file is empty, damaged or not a NIfTI image.") from error
    except CONTENT_FAULTS as error:
        raise UnusableScanError(DAMAGED) from error
    except OSError as error:
        if error.errno in PATH_FAULTS:
            raise UnusableScanError(f"The file cannot be opened: {error.strerror}.") from error
        if error.errno is None:  # From gzip or nibabel, not from the system.
            raise UnusableScanError(DAMAGED) from error
        raise


def _open(path: Path) -> nib.Nifti1Pair:
    with ImageOpener(str(path)) as stream, suppress(gzip.BadGzipFile):
        stream.read(1024)  # nibabel would take the system's errors here for an unknown format.
    image = nib.load(path)
    if not isinstance(image, nib.Nifti1Pair):
        raise UnusableScanError("The file is not a NIfTI image. Convert it to one.")
    return image


def _spatial_shape(header: nib.Nifti1Header) -> tuple[int, ...]:
    shape = tuple(int(size) for size in header.get_data_shape())
    size = "x".join(map(str, shape))
    if len(shape) < 3 or min(shape[:3]) < MIN_SLICES:
        raise UnusableScanError(f"The image has too few slices for a whole brain ({size}).")
    if math.prod(shape[3:]) != 1:
        raise UnusableScanError(f"The image is a series of volumes ({size}), not one volume.")
    if math.prod(shape) > MAX_VOXELS:
        raise UnusableScanError(f"The header claims {size} voxels; the limit is {MAX_VOXELS:,}.")
    if header.get_data_dtype().kind not in "iuf":
        raise UnusableScanError("The voxels are colours or complex numbers, not intensities.")
    if not np.isfinite(header.get_zooms()[:3]).all():
        raise UnusableScanError("The header's voxel sizes are not numbers.")
    return shape[:3]


def _choose_form(header: nib.Nifti1Header) -> tuple[str, Matrix]:
    """Take the sform before the qform, as FSL and nibabel do, and convert it to millimetres."""
    coded = {"sform": header.get_sform(coded=True)[0], "qform": header.get_qform(coded=True)[0]}
    forms = {
        name: affine
        for name, affine in coded.items()
        if affine is not None and np.isfinite(affine).all() and np.linalg.cond(affine[:3, :3]) < 1e3
    }
    if not forms:
        raise UnusableScanError(
            "The header gives no orientation (no valid sform or qform), "
            "so left and right are unknown."
        )
    if len({np.linalg.det(affine) > 0 for affine in forms.values()}) > 1:
        raise UnusableScanError("The header's sform and qform disagree about left and right.")
    name, affine = next(iter(forms.items()))
    return name, matrix(np.eye(3) * MM_PER_UNIT.get(int(header["xyzt_units"]) % 8, 1.0)) @ affine


def _read_voxels(image: nib.Nifti1Pair) -> Voxels:
    holder = image.file_map["image"]
    with ImageOpener(str(holder.filename)) as stream, np.errstate(over="ignore"):
        holder.fileobj = stream.fobj
        reopened = type(image).from_file_map(image.file_map, mmap=False)
        data = np.asarray(reopened.dataobj, dtype=np.float32)
        stream.read(1)  # gzip verifies its checksum only on reaching the end.
    return data


def _check_content(volume: Volume) -> None:
    extent = volume.spacing * volume.data.shape
    if extent.min() < FIELD_OF_VIEW_MM[0] or extent.max() > FIELD_OF_VIEW_MM[1]:
        size = " x ".join(f"{mm:.4g}" for mm in extent)
        raise UnusableScanError(f"The field of view, {size} mm, is not that of a head.")
    if volume.data.min() == volume.data.max():
        raise UnusableScanError("The image is blank: every voxel has the same value.")
