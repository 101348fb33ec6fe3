"""What a cohort's labels are made from, and what else is made from the same."""

from collections import defaultdict
from typing import TypeVar

from demdx.sheets.names import fold
from demdx.tables.complete import STANDARD_FORMULAS
from demdx.tables.crosswalk import CROSSWALKS
from demdx.tables.dictionary import Variable
from demdx.tables.formula import names_in
from demdx.tables.mapping import Mapping, Table

Named = TypeVar("Named")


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
    found = _with_products(mapping, [*mapping.withhold, *withheld])
    return [v.name for v in variables if fold(v.test or v.name) in found]


def without_labels(mapping: Mapping) -> Mapping:
    """Make a mapping for undiagnosed people, which needs nothing that the labels come from."""
    found = _with_products(mapping, [])

    def kept(named: dict[str, Named]) -> dict[str, Named]:
        return {name: one for name, one in named.items() if fold(name) not in found}

    def stripped(table: Table) -> dict[str, object]:
        extra = {group: kept(members) for group, members in table.extra.items()}
        read = {"working": kept(table.working), "variables": kept(table.variables), "extra": extra}
        return {"labels": {}, **read}

    joined = [table.model_copy(update=stripped(table)) for table in mapping.join]
    changes = {
        "join": [one for one in joined if one.named_sources() or one.uds_names or one.site],
        "derive": kept(mapping.derive),
        "withhold": [*mapping.withhold, *sorted(found)],
        "otherwise": mapping.otherwise and without_labels(mapping.otherwise),
        # Where there are two layouts, `needs` is what tells them apart.
        "needs": [name for name in mapping.needs if mapping.otherwise or fold(name) not in found],
    }
    return mapping.model_copy(update=stripped(mapping) | changes)


def _with_products(mapping: Mapping, more: list[str]) -> set[str]:
    """Return what is behind the labels, `more`, and all that is made from either, folded."""
    found = behind_labels(mapping) | set(map(fold, more))
    crosswalks = {target: source for target, (source, _) in CROSSWALKS.items()}
    made_from = _made_from(mapping, STANDARD_FORMULAS | crosswalks)
    while new := {name for name, parts in made_from.items() if parts & found} - found:
        found |= new
    return found


def _made_from(mapping: Mapping, more_formulas: dict[str, str]) -> dict[str, set[str]]:
    parts: dict[str, set[str]] = defaultdict(set)
    for name, formula in [*mapping.derive.items(), *more_formulas.items()]:
        parts[fold(name)].update(map(fold, names_in(formula)))
    for table in mapping.tables:
        for name, sources in table.named_sources().items():
            parts[fold(name)].update(fold(used) for source in sources for used in source.uses)
    return parts
