from pathlib import Path

import pytest
import yaml

from demdx import fingerprints, machine
from demdx.cli import STARTER
from demdx.errors import InputError
from demdx.settings import load_study

COHORTS = {"cohorts": {"sim": {"format": "nacc", "tables": "results/simulated/nacc.csv"}}}
HERE = {"format": "nacc", "tables": __file__}


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"modles": []}, r"^c.yaml: 'modles' is not a setting. Did you mean 'models'\?$"),
        ({"transformer": {"epoch": 3}}, "at transformer: 'epoch'.*Did you mean 'epochs'"),
        ({"transformer": {"epochs": 0}}, "at transformer.epochs: .* not 0"),
        ({"analyses": {"a": {"inputs": {"dorp": []}}}}, "at analyses.a.inputs: 'dorp'"),
        ({"analyses": {"../a": {}}}, "becomes a folder's"),
        ({"models": ["transfomer"]}, "Did you mean 'transformer'"),
        ({"mri": {"weights": "untraind"}}, "at mri.weights"),
        ({"mri": {"register": "bultin"}}, "at mri.register: Input should be 'builtin'"),
        ({"evaluation": {"folds": 2}}, "3 or more"),
        ({"cohorts": {"a": HERE | {"tables": "absent.csv"}}}, "absent.csv does not exist"),
        ({"cohorts": {"a": HERE | {"format": "nac"}}}, "cohorts.a.format.*Did you mean 'nacc'"),
        ({"cohorts": {"a": HERE} | COHORTS["cohorts"]}, "Simulated and real"),
    ],
)
def test_a_fault_is_named(change, message):
    with pytest.raises(InputError, match=message):
        load_study(COHORTS | change, "c.yaml")


def test_an_analysis_overrides_key_by_key():
    main = {"transformer": {"epochs": 7}, "inputs": {"drop": ["faq"], "add": ["cdr"]}}
    own = {"transformer": {"preset": "paper"}, "inputs": {"drop": ["mri"]}}
    study = load_study(COHORTS | main | {"analyses": {"other": own}}, "c.yaml")
    other = study.analyses["other"]
    assert (other.inputs.drop, other.inputs.add) == (["mri"], ["cdr"])
    assert (other.transformer.epochs, other.transformer.focal_gamma) == (7, 2)
    assert (study.transformer.coherent, other.transformer.coherent) == (True, False)


def test_the_starters_commented_settings_are_valid():
    text = (STARTER / "config.yaml").read_text()
    uncommented = "\n".join(line.removeprefix("# ") for line in text.splitlines()[2:])
    assert load_study(yaml.safe_load(uncommented), "c.yaml").inputs.drop == ["faq"]


def test_a_code_hash_follows_imports_and_data(tmp_path, monkeypatch):
    files = {
        "a/x.py": "def f():\n from demdx.b import y",
        "b/y.py": "",
        "b/z.py": "",
        "b/d.csv": "",
    }
    monkeypatch.setattr(fingerprints, "PACKAGE", tmp_path)

    def hashed(changed):
        for name, text in files.items():
            (tmp_path / name).parent.mkdir(exist_ok=True)
            (tmp_path / name).write_text(text + "\n" * (name == changed))
        return fingerprints.code_hash.__wrapped__("demdx.a.x")

    assert [hashed(name) != hashed(None) for name in files] == [True, True, False, True]


def test_memory_stays_within_a_parent_control_group(tmp_path, monkeypatch):
    (tmp_path / "job/step").mkdir(parents=True)
    (tmp_path / "job/step/memory.max").write_text("max\n")
    (tmp_path / "job/memory.max").write_text("100000000\n")
    (tmp_path / "membership").write_text("0::/job/step\n")
    monkeypatch.setattr(machine, "CONTROL_GROUPS", tmp_path)
    monkeypatch.setattr(machine, "MEMBERSHIP", Path(tmp_path / "membership"))
    assert machine.usable_memory_mb() == 90
