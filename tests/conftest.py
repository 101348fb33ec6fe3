from pathlib import Path

import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def shared():
    """The folder of real scans, tables and worked cases that lies beside some checkouts."""
    folder = Path(__file__).resolve().parents[2] / "shared"
    if not folder.is_dir():
        pytest.skip("needs the real data in ../shared, which is not distributed")
    return folder


@pytest.fixture
def study_folder(tmp_path, monkeypatch):
    """An empty folder as the working directory, for steps that write under `results/`."""
    monkeypatch.chdir(tmp_path)
    return tmp_path
