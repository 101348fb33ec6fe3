"""The methods, behind one interface. Adding one takes a module and an entry in `METHODS`."""

from dataclasses import dataclass, replace
from pkgutil import resolve_name
from typing import TYPE_CHECKING, Literal

from demdx.models.bayesnet.settings import BayesnetSettings
from demdx.models.cnn.settings import CnnSettings
from demdx.models.dsi.settings import DsiSettings
from demdx.models.settings import MethodSettings
from demdx.models.svm.settings import SvmSettings
from demdx.models.transformer.settings import TransformerSettings
from demdx.tables.task import TASKS

if TYPE_CHECKING:
    from demdx.models.interface import Model

Stage = Literal["embed", "measure"]

RETRAINED_ON_SUBSETS = "catboost"  # An analysis with this model compares the others' probes to it.


@dataclass(frozen=True)
class Method:
    """What the workflow must know of a method without importing it."""

    title: str
    target: str  # The class, as `module:name`.
    description: str  # A sentence for the report's methods.
    reference: str = ""  # What that sentence cites, unless it is Xue or Qiu et al.
    settings: type[MethodSettings] = MethodSettings
    scans: Stage | None = None  # The job whose files it reads for each scan.
    tables: bool = True  # Whether it can do without scans.
    also_reads: tuple[str, ...] = ()  # Variables or groups that are off by default for the others.
    saved: bool = True  # Comparison baselines are scored, and not saved.
    tasks: tuple[str, ...] = tuple(TASKS)
    builds_on: tuple[str, ...] = ()  # Methods whose fits it uses, whether or not they are listed.
    one_diagnosis: bool = False  # Whether it picks one from a closed list.
    finetunes: bool = False  # Whether it is `Tunable`.
    threads: int = 1
    memory_mb: int = 0  # What it needs beyond the people's tables.
    check: str = ""  # A function with `fit`'s arguments, which refuses too few scanned people.
    probe: str = ""  # A module whose `probe` writes the method's own analyses.
    view: str = ""  # A module with a `section` for the report and a `panel` for the case page.

    @property
    def module(self) -> str:
        return self.target.partition(":")[0]

    def load(self) -> "type[Model]":
        model: type[Model] = resolve_name(self.target)
        return model


def _baseline(title: str, estimator: str, reference: str = "") -> Method:
    description = f"{estimator} was fitted to the tables as a baseline."
    return Method(title, "demdx.models.baselines:Baseline", description, reference, saved=False)


METHODS = {
    "transformer": Method(
        "Transformer",
        "demdx.models.transformer.model:Transformer",
        "The transformer of Xue et al. (2024) had one encoder layer over a token for each input;"
        " it was trained with inputs masked at random, and the best epoch on validation was kept."
        " Under the default preset it started from an additive logistic model and was blended with"
        " boosted trees; in a small study it was fitted again with the validation people, once they"
        " had been scored.",
        settings=TransformerSettings,
        scans="embed",
        finetunes=True,
    ),
    "catboost": Method(
        "CatBoost",
        "demdx.models.boosting:CatBoost",
        "CatBoost (Prokhorenkova et al., 2018) was fitted to the tables for each label, at its"
        " default settings, and stopped early on the validation people.",
        "Prokhorenkova et al. CatBoost: unbiased boosting with categorical features."
        " NeurIPS (2018).",
        probe="demdx.explain.trees",
        view="demdx.reports.methods.trees",
    ),
    "cnn": Method(
        "CNN",
        "demdx.models.cnn.model:Cnn",
        "The 3-D convolutional network of Qiu et al. (2022) gave each T1 scan a score for"
        " impairment (DEMO) and one for Alzheimer's disease (ALZ).",
        settings=CnnSettings,
        scans="measure",
        tables=False,
        threads=4,
        memory_mb=8000,
        check="demdx.models.cnn.needs:check_people",
        probe="demdx.explain.cnn",
        view="demdx.reports.methods.cnn",
    ),
    "fusion": Method(
        "Fusion",
        "demdx.models.fusion.model:Fusion",
        "As in Qiu et al. (2022), CatBoost was fitted to the tables and the CNN's two scores,"
        " which came from networks that had not seen the person.",
        builds_on=("cnn",),
        memory_mb=1000,
        scans="measure",
        check="demdx.models.fusion.needs:check_people",
        probe="demdx.explain.fusion",
        view="demdx.reports.methods.fusion",
    ),
    "svm": Method(
        "Grey matter SVM",
        "demdx.models.svm.model:Svm",
        "As in Klöppel et al. (2015), support vector machines told each pair of diagnoses apart by"
        " grey matter maps, from which age, sex and head size had been removed.",
        "Klöppel et al. Applying automated MR-based diagnostic methods to the memory clinic: a"
        " prospective study. Journal of Alzheimer's Disease 47 (2015).",
        settings=SvmSettings,
        one_diagnosis=True,
        memory_mb=2500,
        scans="measure",
        tables=False,
        check="demdx.models.svm.diagnoses:choose_diagnoses",
        probe="demdx.explain.svm",
        view="demdx.reports.methods.svm",
    ),
    "dsi": Method(
        "Disease State Index",
        "demdx.models.dsi.model:Dsi",
        "The Disease State Index of Tolonen et al. (2018) was computed for each pair of diagnoses,"
        " averaged for each diagnosis, and calibrated on the validation people.",
        "Tolonen et al. Data-driven differential diagnosis of dementia using multiclass Disease"
        " State Index classifier. Frontiers in Aging Neuroscience 10, 111 (2018).",
        settings=DsiSettings,
        memory_mb=1500,
        scans="measure",
        probe="demdx.explain.dsi",
        view="demdx.reports.methods.dsi",
    ),
    "bayesnet": Method(
        "Bayesian network",
        "demdx.models.bayesnet.model:Bayesnet",
        "A Bayesian network after Bate St Cliere and Fenton (2024) had its tables learnt by"
        " expectation-maximization, and was queried by exact inference. Unless `inputs` ruled them"
        " out, it also read the clinician's symptoms, CSF, hippocampal atrophy and AD mutations,"
        " which other models do not by default.",
        "Bate St Cliere and Fenton. Bayesian network modelling for the clinical diagnosis of"
        " Alzheimer's disease. medRxiv 2023.12.30.23300452 (2024).",
        tasks=("diagnosis",),
        settings=BayesnetSettings,
        also_reads=("judged_symptoms", "AMYLCSF", "CSFTAU", "HIPPATR", "NACCADMU"),
        probe="demdx.explain.bayesnet",
        view="demdx.reports.methods.bayesnet",
    ),
    "logistic": replace(
        _baseline("Logistic regression", "A penalized logistic regression"),
        target="demdx.models.baselines:Logistic",
    ),
    "xgboost": _baseline("XGBoost", "XGBoost"),
    "forest": _baseline("Random forest", "A random forest"),
    "tree": _baseline("Decision tree", "A decision tree"),
    "mlp": _baseline("Multilayer perceptron", "A multilayer perceptron"),
    "knn": _baseline("Nearest neighbours", "A nearest neighbours classifier"),
    "svc": _baseline("SVM on tables", "A support vector machine"),
    "rusboost": _baseline("RUSBoost", "RUSBoost"),
    "cutoff": replace(
        _baseline("Single test", "A cut-off on a single test"),
        probe="demdx.explain.cutoff",
        view="demdx.reports.methods.cutoff",
    ),
}
