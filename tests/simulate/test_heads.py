import nibabel as nib
import numpy as np
import pytest
from mri.scan_helpers import millimetres_apart, prepare, written_transform
from nibabel.affines import apply_affine

from demdx.simulate.heads import true_transform, write_head

PLACES = {"ventricles": (18, -15, 24), "temporal": (45, -10, -22), "frontal": (25, 50, 15)}


def brightness_near(path, seed, place):
    image = nib.load(path)
    indices = np.indices(image.shape).reshape(3, -1).T
    points = apply_affine(true_transform(seed) @ image.affine, indices)
    return image.get_fdata().ravel()[np.linalg.norm(points - place, axis=1) < 12].mean()


@pytest.mark.parametrize("region", PLACES)
def test_atrophy_darkens_its_own_region_by_degrees(tmp_path, region):
    paths = [tmp_path / f"{grade}.nii" for grade in range(3)]
    for path, atrophy in zip(paths, [{}, {region: 0.5}, {region: 1}], strict=True):
        write_head(path, 5, atrophy)
    for name, place in PLACES.items():
        none, mild, severe = (brightness_near(path, 5, place) for path in paths)
        if name == region:
            assert severe < mild < none
            assert severe < 0.9 * none
        else:
            assert severe == pytest.approx(none, rel=0.01)


def test_a_seed_fixes_the_head_and_seeds_vary_the_storage_order(tmp_path):
    paths = [tmp_path / f"{number}.nii.gz" for number in range(4)]
    for path, seed in zip(paths, [0, 0, 1, 2], strict=True):
        write_head(path, seed, {})
    assert paths[0].read_bytes() == paths[1].read_bytes()
    assert len({nib.aff2axcodes(nib.load(path).affine) for path in paths}) == 3


@pytest.mark.parametrize("atrophy", [{"parietal": 0.5}, {"frontal": 1.5}])
def test_an_unknown_region_or_grade_is_an_error(tmp_path, atrophy):
    with pytest.raises(ValueError, match="from 0 to 1"):
        write_head(tmp_path / "head.nii.gz", 0, atrophy)


def test_a_healthy_head_is_prepared_to_its_true_transform(tmp_path):
    path = tmp_path / "head.nii.gz"
    write_head(path, 11, {})
    files, status = prepare(path, tmp_path)
    assert status["status"] == "ok"
    assert millimetres_apart(written_transform(files, path), true_transform(11)) < 1
