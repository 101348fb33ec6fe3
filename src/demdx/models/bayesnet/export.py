"""The Bayesian Interchange Format (BIF), which other Bayesian network tools open."""

import re
from collections.abc import Iterator

from demdx.models.bayesnet.network import Network, Prior


def as_bif(network: Network, prior: Prior) -> str:
    return "\n".join(_lines(network, prior)) + "\n"


def _lines(network: Network, prior: Prior) -> Iterator[str]:
    yield f"network {prior} {{\n}}"
    for name, node in network.nodes.items():
        states = f"[ {len(node.states)} ] {{ {', '.join(map(_word, node.states))} }}"
        yield f"variable {name} {{\n  type discrete {states};\n}}"
    for name, table in network.tables(prior).items():
        parents = ", ".join(table.scope[:-1])
        yield f"probability ( {name}{' | ' + parents if parents else ''} ) {{"
        rows = table.values.reshape(-1, network.sizes[name]).tolist()
        for when, chances in zip(network.rows(name), rows, strict=True):
            start = f"({', '.join(map(_word, when.values()))})" if when else "table"
            yield f"  {start} {', '.join(map(repr, chances))};"
        yield "}"


def _word(state: str) -> str:
    """Make an identifier of a state's name. Strict readers, such as aGrUM's, take no other."""
    return "s" * (not state[0].isalpha()) + re.sub(r"\W", "_", state)
