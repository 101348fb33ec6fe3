"""The tree of sources, groups and measures, and the paper's rules for each kind of measure."""

import logging
import re
from collections.abc import Iterator, Sequence

import numpy as np
from pydantic import BaseModel

from demdx.arrays import Marks
from demdx.models.dsi.curves import pairs_of
from demdx.models.dsi.settings import Kind
from demdx.tables.answers import group_title
from demdx.tables.dictionary import Variable

log = logging.getLogger(__name__)

SOURCES = {
    "Tests": ("tests",),
    "CSF": ("csf",),
    "Visual ratings": ("ratings",),
    "MRI measurements": ("structure", "lesions"),
    "Other measures": ("other",),
}
# The groups and variables that are known to be of each kind.
KNOWN: dict[Kind, str] = {
    "tests": "tests neuropsychology cognition gds npiq npiq_presence faq cdr totals",
    "csf": "csf AMYLCSF CSFTAU",
    "ratings": "ratings visual_ratings HIPPATR MRFTLD CVDIMAG CVDIMAG1 CVDIMAG2 CVDIMAG3 CVDIMAG4",
    "structure": "measurements volumes thickness",
}
KIND_OF = {name: kind for kind, names in KNOWN.items() for name in names.split()}
LESION = re.compile("wmh|lesion|hypointens|hyperintens|infarct|lacun", re.IGNORECASE)


class Node(BaseModel, frozen=True):
    """A measure, or a group whose index is a feature of its parent."""

    name: str
    title: str
    kind: Kind = "other"  # A measure's.
    category: bool = False
    paired: bool = False  # Whether it has a value for each pair of diagnoses, as groups do.
    children: list["Node"] = []

    def walk(self) -> Iterator["Node"]:
        """Yield children before their parents."""
        for child in self.children:
            yield from child.walk()
        yield self

    def width(self, pairs: int) -> int:
        return pairs if self.paired else 1

    def allowed(self, diagnoses: Sequence[str]) -> Marks:
        """Return values x pairs, by the paper's two rules.

        A value that was made for one pair serves no other, and the brain's structure serves no
        pair with vascular dementia.
        """
        vascular = (np.array(diagnoses)[pairs_of(len(diagnoses))] == "VD").any(axis=1)
        own = np.eye(len(vascular), dtype=bool) if self.paired else np.ones((1, 1), bool)
        return np.asarray(own & ~(vascular & (self.kind == "structure")))


MAPS = [
    Node(name="map/tbm", title="Shape of the brain (TBM)", kind="structure", paired=True),
    Node(name="map/vbm", title="Pattern of grey matter (VBM)", kind="structure", paired=True),
]


def build_tree(variables: Sequence[Variable], chosen: dict[str, Kind], with_maps: bool) -> Node:
    """The root's children are sources. A source that has a single group stands in for it."""
    for name in sorted(set(chosen).difference(*({v.base_name, v.group} for v in variables))):
        log.warning("`dsi.kinds` names '%s', which is no measure or group of this analysis", name)
    measures = [(variable.group, _measure(variable, chosen)) for variable in variables]
    sources = []
    for source, kinds in SOURCES.items():
        groups: dict[str, list[Node]] = {}
        for group, measure in measures:
            if measure.kind in kinds:
                name = "lesions" if measure.kind == "lesions" else group
                groups.setdefault(name, []).append(measure)
        parts = [
            _group(f"{source}/{name}", group_title(name), some) for name, some in groups.items()
        ]
        parts += [one for one in MAPS if with_maps and one.kind in kinds]
        if parts:
            sources.append(_group(source, source, parts if parts[1:] else parts[0].children))
    return _group("all", "All measures", sources)


def _measure(variable: Variable, chosen: dict[str, Kind]) -> Node:
    name, group = variable.base_name, variable.group
    kind = chosen.get(group) or KIND_OF.get(name) or KIND_OF.get(group.lower(), "other")
    if kind == "structure" and LESION.search(name):
        kind = "lesions"
    return Node(
        name=variable.name,
        title=variable.title,
        kind=chosen.get(name, kind),
        category=variable.kind == "category",
    )


def _group(name: str, title: str, children: list[Node]) -> Node:
    return Node(name=f"group/{name}", title=title, paired=True, children=children)
