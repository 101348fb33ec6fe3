import numpy as np
import pytest
from scipy import ndimage

from demdx.morphometry.lesions import FLUID, WHITE, count_by_lobe, find_lesions
from demdx.morphometry.reference import labels_on
from demdx.mri.status import UnusableScanError
from demdx.mri.template import load_template
from demdx.mri.volume import Volume, move


@pytest.fixture(scope="module")
def labels():
    return labels_on(load_template().data.shape, load_template().affine)


def scanned(labels, lesions=False, white=1.0, grey=1.3, fluid=0.2):
    """The atlas as a noisy, biased FLAIR, whose cortex is nearly as bright as its lesions."""
    kinds = [lesions, np.isin(labels, WHITE), np.isin(labels, [0, *FLUID])]
    image = np.select(kinds, [1.5, white, fluid], grey).astype(np.float32)
    image = ndimage.gaussian_filter(image, 0.6) * np.linspace(0.85, 1.15, 218)[:, None]
    image += 0.05 * np.random.default_rng(0).standard_normal(image.shape, np.float32)
    return Volume(image.astype(np.float32), load_template().affine)


def ball(centre_mm, radius):
    centre = move(np.linalg.inv(load_template().affine), np.array(centre_mm))
    return (
        sum((i - c) ** 2 for i, c in zip(np.ogrid[:182, :218, :182], centre, strict=True))
        < radius**2
    )


def test_a_healthy_brain_has_none(labels):
    assert not any(count_by_lobe(find_lesions(scanned(labels), labels), labels).values())


def test_planted_lesions_go_to_their_lobes_even_if_the_t1_took_one_for_cortex(labels):
    frontal, parietal = ball((22, 28, 18), 6), ball((-24, -48, 36), 4)
    mistaken = np.where(frontal, np.uint8(142), labels)
    counts = count_by_lobe(find_lesions(scanned(labels, frontal | parietal), mistaken), mistaken)
    assert counts["frontal"] == pytest.approx(frontal.sum(), rel=0.25)
    assert counts["parietal"] == pytest.approx(parietal.sum(), rel=0.25)
    assert counts["total"] == counts["frontal"] + counts["parietal"]


def test_lesions_in_half_of_the_deep_white_matter_are_not_taken_for_normal(labels):
    deep = ndimage.binary_erosion(np.isin(labels, WHITE), iterations=3)
    lesions = deep & ball((0, -10, 25), 50)
    assert lesions.sum() > deep.sum() / 2
    found = find_lesions(scanned(labels, lesions), labels)
    assert 2 * (found & lesions).sum() / (found.sum() + lesions.sum()) > 0.85


@pytest.mark.parametrize("levels", [{"fluid": 2.5}, {"grey": 0.7}], ids=["T2", "T1"])
def test_another_sequence_is_refused(labels, levels):
    with pytest.raises(UnusableScanError, match="Check that this is a FLAIR"):
        find_lesions(scanned(labels, **levels), labels)


def test_white_matter_beyond_the_field_of_view_does_not_hide_lesions(labels):
    lesion = ball((22, 28, 18), 6)
    flair = scanned(labels, lesion)
    flair.data[:, :, 112:] = 0
    assert find_lesions(flair, labels).sum() == pytest.approx(lesion.sum(), rel=0.25)
