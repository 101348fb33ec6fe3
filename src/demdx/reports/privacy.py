"""The one rule for what a page may say about few people."""

from collections.abc import Sequence


def show_counts(counts: Sequence[float], minimum: int) -> list[str]:
    """Write the parts of a total that readers may know, hiding those from 1 to under `minimum`.

    A single hidden part could be found by subtraction, so the next smallest is hidden with it.
    """
    shown = [f"<{minimum}" if 0 < count < minimum else f"{count:,.0f}" for count in counts]
    large = [place for place, count in enumerate(counts) if count >= minimum]
    if large and sum(0 < count < minimum for count in counts) == 1:
        shown[min(large, key=lambda place: counts[place])] = f"≥{minimum}"
    return shown


def show_count(count: float, minimum: int) -> str:
    return show_counts([count], minimum)[0]


def is_hidden(shown: str) -> bool:
    return shown[0] in "<≥"
