"""What a cohort's labels are made from, and what else is made from the same."""

from collections import defaultdict

from demdx.sheets.names import fold
from demdx.tables.complete import STANDARD_FORMULAS
from demdx.tables.crosswalk import CROSSWALKS
from demdx.tables.dictionary import Variable
from demdx.tables.formula import names_in
from demdx.tables.mapping import Mapping


def behind_labels(mapping: Mapping) -> set[str]:
    """Return the folded names of the columns and variables that the labels depend on."""
    labels = mapping.all_labels.values()
    found = {fold(name) for one in labels for name in (one.column or names_in(one.formula))}
    made_from = _made_from(mapping, {})
    while new := {part for name in found for part in made_from[name]} - found:
        found |= new
    return found


def label_sources(mapping: Mapping, variables: list[Variable]) -> list[str]:
    """Name the variables that share a source with the labels, or that the mapping withholds."""
    withheld = [v.name for v in variables if v.group in mapping.withhold]
    found = behind_labels(mapping) | set(map(fold, [*mapping.withhold, *withheld]))
    crosswalks = {target: source for target, (source, _) in CROSSWALKS.items()}
    made_from = _made_from(mapping, STANDARD_FORMULAS | crosswalks)
    while new := {name for name, parts in made_from.items() if parts & found} - found:
        found |= new
    return [v.name for v in variables if fold(v.test or v.name) in found]


def _made_from(mapping: Mapping, more_formulas: dict[str, str]) -> dict[str, set[str]]:
    parts: dict[str, set[str]] = defaultdict(set)
    for name, formula in [*mapping.derive.items(), *more_formulas.items()]:
        parts[fold(name)].update(map(fold, names_in(formula)))
    for table in mapping.tables:
        for name, sources in table.named_sources().items():
            parts[fold(name)].update(fold(used) for source in sources for used in source.uses)
    return parts
