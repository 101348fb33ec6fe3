"""Reading ratings by region, and the regions' means that they are compared with."""

import numpy as np
import pandas as pd
import pytest

from demdx.errors import InputError
from demdx.explain.cnn import correlate
from demdx.explain.parcels import Parcels, areas
from demdx.explain.regional_ratings import gather_ratings
from demdx.mri.volume import matrix

PEOPLE = pd.DataFrame({"cohort": ["a", "a", "b"], "participant_id": ["007", "8", "8"]})
HEADER = "participant_id;region;rating\n"


def read(tmp_path, text, people=PEOPLE):
    (tmp_path / "ratings.csv").write_text(text)
    return gather_ratings(tmp_path / "ratings.csv", people)


def test_ratings_are_read_as_people_type_them_and_joined_by_those_of_the_uds(tmp_path):
    text = (
        HEADER + "007;Left hippocampus;1,5\n007;Frontal lobe, right;2\n007;amygdala;\n9;insula;3\n"
    )
    ratings = read(tmp_path, text, PEOPLE.assign(HIPPATR=[np.nan, 1, np.nan]))
    assert list(ratings[["region", "rating"]].itertuples(name=None)) == [
        (1, "hippocampus", 1),
        (0, "hippocampus_left", 1.5),
        (0, "frontal_right", 2),
    ]
    assert areas()["hippocampus"] == ["hippocampus_left", "hippocampus_right"]
    assert "frontal_pole_right" in set(areas()["frontal_right"]) - set(areas()["frontal_left"])


def test_spellings_of_a_measure_are_one_measure(tmp_path):
    text = "cohort,participant_id,region,rating,measure\na,8,insula,1,MTA\nb,8,insula,2,mta.\n"
    assert read(tmp_path, text)["measure"].to_dict() == {1: "MTA", 2: "MTA"}


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ("007;hipocampus;1", "line 2.*Did you mean 'hippocampus'"),
        ("007;insula;mild", "line 2.*is not a rating"),
        ("007;insula;-4", "line 2.*is not a rating"),
        ("7;insula;1", "names nobody"),
        ("8;insula;1", "Add a column called cohort"),
    ],
)
def test_a_faulty_table_is_refused(tmp_path, row, message):
    with pytest.raises(InputError, match=message):
        read(tmp_path, HEADER + row)


def test_a_regions_mean_is_per_millilitre_and_on_its_own_side():
    shape, affine = (46, 55, 46), matrix(np.diag([-4, 4, 4]), np.array([90, -126, -72]))
    values = np.zeros(shape, np.float32)
    values[23:] = 0.064  # One for each millilitre of the left side.
    parcels = Parcels.on(shape, affine)
    means = parcels.means(values)
    assert means[["hippocampus_left", "hippocampus_right"]].tolist() == pytest.approx([1, 0])
    np.testing.assert_allclose(
        parcels.regions.loc["amygdala_left", list("xyz")], [-23, -4, -20], atol=4
    )


def test_a_difference_between_fits_links_no_regions():
    fits = np.repeat([0, 1], 200)
    table = pd.DataFrame(np.random.default_rng(0).normal(5 * fits, size=(2, 400)).T)
    (link,) = correlate(table.set_index(pd.Index(fits, name="fit")))
    assert abs(link["correlation"]) < 0.15
