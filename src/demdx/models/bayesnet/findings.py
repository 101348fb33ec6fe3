"""From a table's columns to the states that each node may be in."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from demdx.arrays import Marks
from demdx.models.bayesnet.inference import Findings
from demdx.models.bayesnet.network import Node
from demdx.models.interface import People
from demdx.tables.columns import work_out


def everything_known(people: People) -> pd.DataFrame:
    """Return what may be learnt from: inputs, labels and the rest of the record."""
    parts = [people.record, people.table, people.labels.add_prefix("label_")]
    known = pd.concat([one.dropna(axis=1, how="all") for one in parts if one is not None], axis=1)
    return known.loc[:, ~known.columns.duplicated()]


def read_findings(nodes: Mapping[str, Node], table: pd.DataFrame) -> Findings:
    """Leave out the nodes of which the table says nothing for anybody."""
    allowed = {name: _allowed(node, table) for name, node in nodes.items()}
    return Findings(len(table), {name: one for name, one in allowed.items() if not one.all()})


def _allowed(node: Node, table: pd.DataFrame) -> Marks:
    """Allow the first state whose condition holds, or else those whose conditions do not fail.

    Where every condition fails, nothing is known.
    """
    columns = {name: table[name].to_numpy() for name in node.variables if name in table}
    columns["value"] = work_out(node.value, columns, len(table))
    conditions = np.array([work_out(one, columns, len(table)) for one in node.states.values()])
    unknown = np.isnan(conditions)
    holds = ~unknown & (conditions != 0)
    first = holds & (holds.cumsum(axis=0) == 1)
    return np.asarray(np.where(holds.any(axis=0), first, unknown | ~unknown.any(axis=0)))
