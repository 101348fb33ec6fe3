"""The card that travels with a model folder."""

from demdx.evaluation.scored import INTERNAL_SETS
from demdx.models import METHODS
from demdx.models.manifest import Manifest, Population
from demdx.reports.pages import render
from demdx.tables.task import LABEL_NAMES

SHORT = {"NC": "normal", "DE": "dementia", "STABLE": "stable", "CONVERTER": "converted"}


def model_card(manifest: Manifest) -> str:
    return render(
        "case/card.html",
        manifest=manifest,
        method=METHODS[manifest.method],
        simulated=manifest.simulated,
        names=LABEL_NAMES,
        describe=describe,
    )


def describe(population: Population, who: str) -> str:
    """Say who the people were on whom an accuracy was measured."""
    where = (
        "held out of training in" if population.name in INTERNAL_SETS else "in the external cohort"
    )
    facts = [f"median age {population.median_age:g}"] if population.median_age else []
    facts += [
        f"{share:.0%} {SHORT.get(stage, stage)}" for stage, share in population.stages.items()
    ]
    return (
        f"{population.people:,} {who} {where} {', '.join(population.cohorts)} ({', '.join(facts)})"
    )
