"""How the names of table files, columns and people are recognized."""

import re

WORKBOOKS = (".xlsx", ".xls", ".ods")
TABLE_SUFFIXES = (".csv", ".tsv", ".txt", *WORKBOOKS)


def fold(name: str) -> str:
    """Give the same key for spellings that differ in letter case, or in what parts the words."""
    return re.sub(r"[\s_.-]+", "", name).casefold()


def identifier(text: str) -> str:
    """Keep an identifier as written, but for the `.0` that a re-saved whole number can gain."""
    return text[:-2] if text.endswith(".0") and text[:-2].isdigit() else text
