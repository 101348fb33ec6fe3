"""The manual's commands run, and its links lead somewhere."""

import os
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest
from commands import CHECKOUT

from demdx.cli import make_parser

PAGES = [
    path
    for pattern in ("README.md", "config/*.md", "containers/*.md", "docs/**/*.md")
    for path in sorted(CHECKOUT.glob(pattern))
]
every_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text(), re.MULTILINE | re.DOTALL)


def test_the_tutorial_goes_from_a_download_to_a_persons_page(study_folder, shared):
    shutil.copy(shared / "data/oasis/oasis_cross-sectional.csv", ".")
    script = "".join(blocks(CHECKOUT / "docs/tutorial.md", "sh"))
    path = f"{Path(sys.executable).parent}:{os.defpath}"
    subprocess.run(["bash", "-ec", script], check=True, env=os.environ | {"PATH": path})
    assert "198 people" in Path("my_study/results/report/index.html").read_text()
    impaired, healthy = pd.read_csv("my_study/scored/predictions.csv")["p_DE"]
    assert healthy < 0.4 < 0.7 < impaired
    assert len(list(Path("my_study/scored/cases").glob("*first*.html"))) == 1


@every_page
def test_every_command_is_understood(page):
    code = [*blocks(page, "sh"), *re.findall(r"(?<!`)`([^`\n]+)`", page.read_text())]
    for line in "\n".join(code).replace("\\\n", "").splitlines():
        for words in (shlex.split(c, True) for c in re.findall(r"(?:^|&& )demdx ([^&]+)", line)):
            if len(words) > 1 and words[0] != "run":  # Snakemake reads the arguments of `run`.
                assert make_parser().parse_args(words).command == words[0]


@every_page
def test_every_link_leads_to_a_page_and_a_heading(page):
    for target, anchor in re.findall(r"\]\((?!https?:)([^)#]*)(?:#([^)]+))?\)", page.read_text()):
        path = page.parent / target if target else page
        assert path.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.+)", path.read_text(), re.MULTILINE)
            slugs = [re.sub(r"[^\w -]", "", text.lower()).replace(" ", "-") for text in headings]
            assert anchor in slugs, f"{target}#{anchor}"
