"""The live page: a form of the models' inputs, and the case page of what it holds."""

from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

import pandas as pd

from demdx.errors import InputError
from demdx.models.folder import ModelFolder
from demdx.models.manifest import Input
from demdx.prediction.batch import KEYS, Batch, Problem
from demdx.prediction.predict import inputs_of
from demdx.reports.case import visit_name
from demdx.reports.casepage import case_page
from demdx.sheets.frames import sheet_of_row
from demdx.sheets.names import fold
from demdx.sheets.numbers import is_gap
from demdx.tables.answers import group_title, meanings
from demdx.tables.complete import times
from demdx.tables.plain import read_plain

PANEL = "panel."  # Starts the names of the controls in methods' own panels.
FIRST = ("NACCAGE", "SEX", "EDUC", "NACCMMSE", "NACCMOCA")
TELLING = 6  # How many of the most telling inputs join those at the top of the form.
OFFERED = 1000  # Identifiers in the list that completes what is typed.


@dataclass(frozen=True)
class LivePage:
    folders: dict[str, ModelFolder]
    batch: Batch | None = None

    @cached_property
    def inputs(self) -> dict[str, Input]:
        return {one.name: one for one in inputs_of(self.folders) if one.used}

    def render(self, query: dict[str, str], posted: dict[str, str], whole: bool = True) -> str:
        """Show the person that `query` names, if any, with the values that were `posted`.

        Unless it is `whole`, the page has only what a changed value can alter.
        """
        row = self._row(query)
        if row is None or self.batch is None:
            opened = Batch(times(pd.DataFrame({"participant_id": [""]})))
        else:
            opened = self.batch.only(row)
        given = opened.table.iloc[0].dropna()
        before = {name: _as_typed(given[name]) if name in given else "" for name in self.inputs}
        texts = before | {name: posted[name].strip() for name in posted if name in before}
        changed = {name: text for name, text in texts.items() if text != before[name]}
        batch, errors = self._edit(opened, texts, changed) if changed else (opened, {})
        slips = {fold(one.column): one.text for one in opened.problems if one.column}
        errors |= {n: slips[fold(n)] for n, text in texts.items() if not text and fold(n) in slips}
        fields = {k.removeprefix(PANEL): v for k, v in posted.items() if k.startswith(PANEL)}
        return case_page(
            batch.subject(self.folders, fields),
            "case/live.html" if whole else "case/update.html",
            token=query["token"],
            row=row,
            texts=texts,
            errors=errors,
            changed=[self.inputs[name].title for name in changed] if row is not None else None,
            page=self,
        )

    @cached_property
    def groups(self) -> dict[str, list[tuple[Input, dict[str, str]]]]:
        """List each group's inputs, with the words for each code of those that have codes."""
        telling = sorted(self.inputs.values(), key=lambda one: -one.strength * one.known)
        main = {*FIRST, *(one.name for one in telling[:TELLING])}
        groups: dict[str, list[tuple[Input, dict[str, str]]]] = {"Main inputs": []}
        for one in self.inputs.values():
            words = meanings(one.variable)
            choices = {
                f"{c:g}": f"{c:g}: {words[c]}" if c in words else f"{c:g}" for c in one.codes
            }
            title = "Main inputs" if one.name in main else group_title(one.variable.group)
            groups.setdefault(title, []).append((one, choices))
        return groups

    @cached_property
    def people(self) -> list[str]:
        return list(self.batch.table["participant_id"].unique()[:OFFERED]) if self.batch else []

    def visits(self, person: str) -> dict[int, str]:
        table = self.batch.table[KEYS] if self.batch else pd.DataFrame(columns=KEYS)
        own = table[table["participant_id"] == person].itertuples(name=None)
        return {row: visit_name(date, day) or f"row {row + 1}" for row, _, date, day in own}

    def _row(self, query: dict[str, str]) -> int | None:
        if not (person := query.get("person", "").strip()):
            return None
        if not (rows := list(self.visits(person))):
            raise InputError(
                f"Nobody here is called '{person}'. Go back, and choose from the list."
            )
        return next((row for row in rows if str(row) == query.get("row")), rows[0])

    def _edit(
        self, opened: Batch, texts: dict[str, str], changed: dict[str, str]
    ) -> tuple[Batch, dict[str, str]]:
        """Read the form as a row of a table is read. Return it, and what is wrong by field."""
        filled = {name: text for name, text in texts.items() if text}
        kinds = {name: self.inputs[name].texts is not None for name in filled}
        typed, left_out = read_plain(sheet_of_row(filled, Path("The form")), kinds, ".")
        impossible = set(left_out["item"])
        errors = {
            name: f"'{text[:40]}' is "
            + ("impossible" if name in impossible else "a code for no answer")
            + f", and was left out. Allowed: {self.inputs[name].allowed}."
            for name, text in changed.items()
            if not is_gap(text) and pd.isna(typed.at[0, name])
            if f"{name}_unable" not in typed and not self.inputs[name].variable.test
        }
        kept = opened.table.drop(columns=list(texts), errors="ignore")
        table = pd.concat([kept, typed.drop(columns=kept.columns, errors="ignore")], axis=1)
        wrong = [Problem(f"{self.inputs[name].title}: {text}") for name, text in errors.items()]
        return replace(opened, table=table, problems=opened.problems + wrong), errors


def _as_typed(value: object) -> str:
    """Write a value so that reading it gives the very same."""
    return value if isinstance(value, str) else str(value).removesuffix(".0")
