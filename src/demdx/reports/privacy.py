"""The rules for what a page may say about few people."""

from collections.abc import Iterable, Sequence


def show_counts(counts: Sequence[float], minimum: int) -> list[str]:
    """Write the parts of a total that readers may know, hiding those from 1 to under `minimum`.

    Subtraction gives the hidden parts' sum. If that is small too, the next smallest joins them.
    """
    shown = [f"<{minimum}" if 0 < count < minimum else f"{count:,.0f}" for count in counts]
    large = [place for place, count in enumerate(counts) if count >= minimum]
    if large and 0 < sum(count for count in counts if count < minimum) < minimum:
        shown[min(large, key=lambda place: counts[place])] = f"≥{minimum}"
    return shown


def show_count(count: float, minimum: int) -> str:
    return show_counts([count], minimum)[0]


def show_total(total: float, parts: Iterable[float], minimum: int) -> str:
    """Write a sum whose large parts are shown elsewhere, unless it would give a small one away."""
    if total >= minimum and any(0 < part < minimum for part in parts):
        return f"≥{minimum}"
    return show_count(total, minimum)


def is_hidden(shown: str) -> bool:
    return shown[0] in "<≥"
