import re

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import average_precision_score, roc_auc_score
from studies import CLINIC_MAPPING, MAIN, choose, clinic_table, train, write_clinic

from demdx import layout
from demdx.evaluation.ranking import Ranking
from demdx.reports.curves import precision_recall_points, roc_points
from demdx.reports.report import write_report


def test_the_drawn_curves_enclose_the_reported_areas():
    random = np.random.default_rng(0)
    truth = (random.random(20_000) < 0.2) * 1.0
    scores = random.normal(truth)
    ranking = Ranking.of(truth, scores)
    for draw, area in (
        (roc_points, roc_auc_score),
        (precision_recall_points, average_precision_score),
    ):
        x, y = np.array([point.split(",") for point in draw(ranking).split()], float).T / 100
        assert np.trapezoid(1 - y, x) == pytest.approx(area(truth, scores), abs=0.005)
        assert len(x) < 1500


def test_the_report_shows_the_figures_and_names_nobody(study_folder):
    table = clinic_table(100).assign(patient=lambda t: "secret" + t["patient"])
    table.loc[0, "dx"] = None
    mapping = CLINIC_MAPPING.replace("csf:", "<b>csf:")
    study = choose({"cohorts": {"x": write_clinic(table, mapping=mapping)}, "models": ["logistic"]})
    train(study)
    write_report(study, scans_used=False)
    page = (layout.REPORT / "index.html").read_text()
    for value in pd.read_parquet(MAIN.metrics)["value"]:
        assert f"{value:.3f}" in page
    assert "<td>99</td>" in page
    assert "no visit with a diagnosis" in page
    assert "&lt;b&gt;csf" in page
    assert not re.search("secret|imulated|https?:|<script", page)
