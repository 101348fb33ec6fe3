"""Text categories as numbers, for the methods."""

import zlib

import pandas as pd


def as_numbers(inputs: pd.DataFrame) -> pd.DataFrame:
    """Replace each text by a code that depends on that text alone, and is exact in float32."""
    texts = {name: inputs[name] for name, kind in inputs.dtypes.items() if kind.kind == "O"}
    return inputs.assign(
        **{str(name): c.map(text_code, "ignore").astype(float) for name, c in texts.items()}
    )


def text_code(text: str) -> int:
    return zlib.crc32(text.encode()) % 2**24
