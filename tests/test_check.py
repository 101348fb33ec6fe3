from pathlib import Path

import pytest
from studies import clinic_table, write_clinic, write_config

from demdx.check import check_study
from demdx.errors import InputError


def test_check_says_what_it_found_and_writes_nothing(study_folder, capsys):
    table = clinic_table(30).assign(notes="x")
    table.loc[3, "mmse"] = 300
    cohort = write_clinic(table)
    write_config({"cohorts": {"clinic": cohort}})
    check_study(Path("config/config.yaml"))
    printed = capsys.readouterr().out
    assert "30 people, 30 visits" in printed
    assert "NC 12, DE 18, AD 12" in printed
    assert "Read clinic.csv; columns not used: notes" in printed
    assert "line 5: mmse '300': impossible value (allowed: 0 to 30)" in printed
    assert "Analysis main: 30 people, 4 inputs, 0 scans, 5 folds" in printed
    assert not Path("results").exists()

    write_config({"cohorts": {"bad": cohort | {"format": "adni"}, "clinic": cohort}})
    with pytest.raises(InputError, match="The tables of bad cannot be read"):
        check_study(Path("config/config.yaml"))
    printed = capsys.readouterr().out
    assert "no column RID" in printed
    assert "30 people" in printed
