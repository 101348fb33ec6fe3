"""The same invented people come back from every format."""

import shutil
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from exports import adni, nacc, oasis, ppmi, single_tables
from exports.people import invent

from demdx.tables.harmonize import harmonize
from demdx.tables.mapping import load_mapping

LBDSU = str(Path(__file__).parents[2] / "config/examples/lbdsu.yaml")
EXPORTS = {
    "nacc, old headers": ("nacc", partial(nacc.write, new=False)),
    "nacc, new headers": ("nacc", partial(nacc.write, new=True)),
    "adni, old tables": ("adni", partial(adni.write_tables, new=False)),
    "adni, current tables": ("adni", partial(adni.write_tables, new=True)),
    "adnimerge": ("adni", adni.write_merge),
    "aibl": ("aibl", adni.write_aibl),
    "oasis1": ("oasis1", partial(oasis.write_early, second=False)),
    "oasis2": ("oasis2", partial(oasis.write_early, second=True)),
    "oasis3": ("oasis3", oasis.write_third),
    "ppmi": ("ppmi", ppmi.write),
    "nifd": ("nifd", single_tables.write_nifd),
    "4rtni": ("4rtni", single_tables.write_4rtni),
    "4rtni, other spellings": (
        "4rtni",
        partial(single_tables.write_4rtni, npi="NPIQ", age="AGE AT TP0", corticobasal="CBS"),
    ),
    "fhs": ("fhs", single_tables.write_fhs),
    "lbdsu": (LBDSU, single_tables.write_lbdsu),
}


@pytest.fixture(scope="module")
def people():
    return invent()


def differences(visits, expected):
    """Return the first wrong value of each variable."""
    expected = expected.sort_values("participant_id", kind="stable")
    visits = visits.sort_values("participant_id", kind="stable")
    assert visits["participant_id"].tolist() == expected["participant_id"].tolist()
    wrong = {}
    for name in expected.columns.drop("participant_id"):
        if name not in visits:
            wrong[name] = "not read"
            continue
        found, written = visits[name].to_numpy(), expected[name].to_numpy()
        assert pd.notna(written).any(), name
        if name == "visit_date":
            same = found == written
        else:
            same = np.isclose(found, written.astype(float), rtol=1e-3, equal_nan=True)
        if not same.all():
            row = same.argmin()
            wrong[name] = f"{visits['participant_id'].iloc[row]}: {found[row]} for {written[row]}"
    return wrong


@pytest.mark.parametrize("export", EXPORTS)
def test_people_come_back_from_a_folder_and_a_zip(export, people, tmp_path):
    format, write = EXPORTS[export]
    folder = tmp_path / "download"
    folder.mkdir()
    expected = write(people, folder)
    for download in (folder, Path(shutil.make_archive(folder, "zip", folder))):
        result = harmonize(load_mapping(format), download, crosswalk=False)
        assert differences(result.visits, expected) == {}
        assert not result.exclusions["reason"].str.contains("impossible").any()
