"""Checksummed downloads."""

import logging
import time
from http.client import HTTPException
from pathlib import Path
from typing import BinaryIO
from urllib.request import urlopen

from demdx.errors import InputError
from demdx.fingerprints import file_sha256

log = logging.getLogger(__name__)

BLOCK_BYTES = 1 << 20
PROGRESS_SECONDS = 5.0


def download(url: str, out: Path, sha256: str, remedy: str, timeout: float = 60) -> None:
    """Fetch `url` to `out`, which appears only once it is whole and has the checksum `sha256`.

    `remedy` ends each error message, and tells the user how to do without the download.
    `timeout` is the longest silence from the server, in seconds.
    """
    partial = out.with_name(f"{out.name}.part")
    log.info("Downloading %s", url)
    try:
        out.parent.mkdir(parents=True, exist_ok=True)
        try:
            with partial.open("wb") as file:
                _receive(url, file, timeout)
            if (found := file_sha256(partial)) != sha256:
                raise InputError(
                    f"The download of {url} is damaged or is another file: its SHA-256 is "
                    f"{found}, not {sha256}. Try again. {remedy}"
                )
            partial.replace(out)
        finally:
            partial.unlink(missing_ok=True)
    except (OSError, HTTPException) as error:
        raise InputError(f"Could not download {url} to {out}: {error}. {remedy}") from error


def _receive(url: str, file: BinaryIO, timeout: float) -> None:
    with urlopen(url, timeout=timeout) as response:
        size: int | None = response.length
        of_size = f" of {size / 1e6:.0f}" if size else ""
        reported = time.monotonic()
        while block := response.read1(BLOCK_BYTES):
            file.write(block)
            if time.monotonic() - reported >= PROGRESS_SECONDS:
                log.info("%.0f%s MB", file.tell() / 1e6, of_size)
                reported = time.monotonic()
    if size and file.tell() < size:
        raise ConnectionError(f"the connection closed after {file.tell()} of {size} bytes")
