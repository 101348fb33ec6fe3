"""Agreement with other evidence and with readers, against SciPy, scikit-learn and statsmodels."""

import itertools

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from sklearn.metrics import average_precision_score, cohen_kappa_score, roc_auc_score
from statsmodels.stats.multicomp import pairwise_tukeyhsd

from demdx.errors import InputError
from demdx.evaluation import readers
from demdx.evaluation.estimates import Estimator
from demdx.evaluation.evidence import SOURCES, evidence_rows
from demdx.evaluation.ratings import read_ratings
from demdx.evaluation.significance import kruskal_and_dunn
from demdx.tables.task import DIAGNOSIS

COUNT = 600


@pytest.fixture(scope="module")
def people():
    random = np.random.default_rng(0)
    chances = {f"p_{label}": random.beta(8, 8, COUNT).round(2) for label in DIAGNOSIS.labels}
    table = pd.DataFrame(chances).reindex(columns=[*chances, *SOURCES])
    findings = {
        "CDRGLOB": [0, 0.5, 1, 2],
        "AMYLPET": [0, 1],
        "mci_due_to_ad": [0, 1],
        "centiloids": [-5, 20, 20.5, 90],
        "tau_suvr": [1.2, 1.74, 1.75],
        "fdg_suvr": [1.0, 1.2, 1.21, 1.4],
        "NACCBRAA": range(7),
    }
    return table.assign(
        **{name: random.choice([*values, np.nan], COUNT) for name, values in findings.items()},
        stage=random.choice(DIAGNOSIS.stages, COUNT),
        visit_date=pd.Timestamp("2010-01-01"),
        NACCYOD=random.choice([2011, 2012, 2013], COUNT),
        NACCMOD=6,
        DATSCAN=np.arange(COUNT) < 10,
    )


@pytest.fixture(scope="module")
def found(people):
    rows = pd.DataFrame(evidence_rows(people, {"AMYLPET"}, minimum=11))
    return rows[rows["level"].isna()].set_index(["evidence", "stage"]).sort_index()


@pytest.mark.parametrize(
    ("evidence", "stage", "positive", "negative"),
    [
        ("Amyloid PET", "all", "AMYLPET == 1", "AMYLPET == 0"),
        ("Amyloid PET", "DE", "AMYLPET == 1 and stage == 'DE'", "AMYLPET == 0 and stage == 'DE'"),
        ("Tau SUVr above 1.74", "all", "tau_suvr == 1.75", "tau_suvr < 1.75"),
        ("FDG SUVr below 1.21", "all", "fdg_suvr <= 1.2", "fdg_suvr > 1.2"),
        (
            "Braak stage above 0",
            "all",
            "NACCBRAA > 0 and NACCYOD < 2013",
            "NACCBRAA == 0 and NACCYOD < 2013",
        ),
    ],
)
def test_positive_findings_are_tested_for_higher_scores(
    people, found, evidence, stage, positive, negative
):
    high, low = (people.query(which)["p_AD"] for which in (positive, negative))
    expected = stats.mannwhitneyu(high, low, alternative="greater")
    area = roc_auc_score([1] * len(high) + [0] * len(low), [*high, *low])
    row = found.loc[[(evidence, stage)]].iloc[0]
    assert row[["statistic", "p", "auroc"]].tolist() == pytest.approx([*expected, area])
    assert row["is_input"] == (evidence == "Amyloid PET")


def test_the_other_tests_are_the_papers(people, found):
    def p_values(evidence, stage="all"):
        return found.loc[[(evidence, stage)], "p"].tolist()

    def groups(table, column, score):
        return [some for _, some in table.groupby(column)[score]]

    mci = groups(people.query("stage == 'MCI'"), "mci_due_to_ad", "p_AD")
    assert p_values("MCI due to AD", "MCI") == pytest.approx([stats.ks_2samp(*mci).pvalue])
    cdr = people.dropna(subset="CDRGLOB")
    first, *_, last = p_values("Global CDR")
    assert first == pytest.approx(stats.kruskal(*groups(cdr, "CDRGLOB", "p_DE")).pvalue)
    assert last == pytest.approx(stats.spearmanr(cdr["CDRGLOB"], cdr["p_DE"]).pvalue)
    high, low = (people.query(f"centiloids {side} 20")["p_AD"] for side in (">", "<="))
    assert min(stats.shapiro(high).pvalue, stats.shapiro(low).pvalue) > 0.05
    expected = stats.ttest_ind(high, low, alternative="greater").pvalue
    assert p_values("Centiloids above 20") == pytest.approx([expected])
    dead = people.query("NACCYOD == 2011 and NACCBRAA >= 0").eval("demo = p_MCI + 2 * p_DE")
    dead["b"] = (dead["NACCBRAA"] + 1) // 2
    anova, *tukey, _ = p_values("B score")
    assert anova == pytest.approx(stats.f_oneway(*groups(dead, "b", "demo")).pvalue)
    assert tukey == pytest.approx(pairwise_tukeyhsd(dead["demo"], dead["b"]).pvalues)


def test_dunn_agrees_with_mann_whitney_and_kruskal():
    random = np.random.default_rng(0)
    groups = {name: random.integers(0, 6 + n, 30 + n) * 1.0 for n, name in enumerate("abc")}
    _, pair = kruskal_and_dunn({name: groups[name] for name in "ab"})
    expected = stats.mannwhitneyu(groups["b"], groups["a"], use_continuity=False)
    assert pair["p"] == pytest.approx(expected.pvalue)
    overall, *pairs = kruskal_and_dunn(groups)
    sizes = [first + second for first, second in itertools.combinations((30, 31, 32), 2)]
    z = np.array([row["statistic"] for row in pairs])
    assert (z**2 * sizes).sum() / 93 == pytest.approx(overall["statistic"])
    assert [row["p"] for row in pairs] == pytest.approx(np.minimum(1, 6 * stats.norm.sf(abs(z))))


def test_absent_or_scarce_evidence_gives_a_reason(found):
    assert found.loc[[("Tau PET", "all")], "note"].tolist() == ["not recorded"]
    assert found.loc[[("DaTscan", "all")], "note"].tolist() == ["no two groups of 11 people"]
    assert (found["p"].isna() == found["note"].notna()).all()


def test_readers_alone_assisted_and_in_agreement(tmp_path):
    random, truth = np.random.default_rng(0), np.arange(80) % 2
    model = (0.3 * truth + 0.7 * random.random(80)).round(2)
    names = pd.Index([f"{n:03d}" for n in range(80)], name="participant_id")
    cases = pd.DataFrame({"cohort": "c", "label_DE": truth, "p_DE": model}, names).reset_index()
    given = pd.DataFrame(
        20 * truth[:, None] + 10 * random.integers(0, 9, (80, 6)), names, list("abcdef")
    )
    given = given.mask(random.random(given.shape) < 0.1)
    long = given.rename_axis(columns="reader").stack().rename("DE")
    long.loc["stranger", "a"] = 50
    long.to_csv(tmp_path / "r.csv")
    tables = readers.reader_tables(read_ratings(tmp_path / "r.csv", cases), cases, Estimator(0, 11))
    scores = pd.DataFrame(tables["readers"]).set_index(["reader", "rater", "metric"])["value"]
    tests = pd.DataFrame(tables["reader_tests"]).set_index("test")

    given /= 100
    for metric, area in (("auroc", roc_auc_score), ("aupr", average_precision_score)):
        alone, assisted = (
            [area(truth[own.notna()], own.dropna()) for _, own in some.items()]
            for some in (given, given.add(model, axis=0) / 2)
        )
        assert scores["b", "assisted", metric] == pytest.approx(assisted[1])
        assert scores["mean", "reader", metric] == pytest.approx(np.mean(alone))
        expected = stats.wilcoxon(assisted, alone, alternative="greater")
        assert tests.loc[f"Wilcoxon, {metric}", ["statistic", "p"]].tolist() == pytest.approx(
            expected
        )
    pairs = [given[list(pair)].dropna().to_numpy().T for pair in itertools.combinations(given, 2)]
    mean = given.mean(axis=1)
    expected = {
        readers.BETWEEN_READERS: np.mean([stats.pearsonr(*pair).statistic for pair in pairs]),
        readers.KAPPA: np.mean([cohen_kappa_score(*(pair >= 0.5)) for pair in pairs]),
        readers.WITH_MODEL: given.corrwith(pd.Series(model, names)).mean(),
        "Brunner-Munzel, readers": stats.brunnermunzel(
            mean[truth == 1], mean[truth == 0]
        ).statistic,
    }
    assert tests.loc[list(expected), "statistic"].tolist() == pytest.approx(list(expected.values()))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("who,participant_id,DE\na,1,50", "no column reader"),
        ("reader,participant_id,dementia\na,1,50", "has no scores"),
        ("reader,participant_id,DE\na,1,50\na,2,150", "line 3, column DE: '150'"),
        ("reader,participant_id,DE\na,1,0.5", "from 0 to 100"),
        ("reader,participant_id,DE\na,1,50\na,1,60", "line 3: this reader has rated"),
        ("reader,participant_id,DE\na,3,50", "Add a column called cohort"),
    ],
)
def test_a_bad_table_of_ratings_says_what_to_mend(tmp_path, text, message):
    (tmp_path / "r.csv").write_text(text)
    people = pd.DataFrame({"cohort": list("xxxy"), "participant_id": list("1233")})
    with pytest.raises(InputError, match=message):
        read_ratings(tmp_path / "r.csv", people)
