"""A reviewer's decisions, which overrule the checks while they are about the same image."""

from dataclasses import dataclass
from pathlib import Path

from demdx.sheets.header import find_header
from demdx.sheets.sheet import read_list

CHOICES = ("accept", "reject")


@dataclass(frozen=True)
class Decision:
    choice: str
    seen: str  # `<source's hash>-<result's hash>`, or empty for any image.

    def applies_to(self, shown: str) -> bool:
        """A rejection holds until the scan is replaced, an acceptance only for the same result."""
        if self.choice == "reject":
            return self.seen.partition("-")[0] in ("", shown.partition("-")[0])
        return self.seen in ("", shown)


def read_decisions(path: Path) -> dict[str, Decision]:
    """Read the file that the review page saves, if there is one, by scan id."""
    if not path.exists():
        return {}
    header = find_header(path, ["scan", "decision"])
    if not header.lacking and len(path.read_bytes().strip().splitlines()) == 1:
        return {}  # Every decision was undone.
    sheet = read_list(path, ["scan", "decision"], ["seen"])
    for number, text in enumerate(sheet["decision"].texts):
        if text and text.lower() not in CHOICES:
            raise sheet.fault(sheet["decision"], number, "is neither accept nor reject.")
    rows = sheet.rows("scan", "decision", "seen")
    return {scan: Decision(choice.lower(), seen) for scan, choice, seen in rows if choice}
