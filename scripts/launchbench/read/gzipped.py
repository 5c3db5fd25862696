"""Reads the bytes of a file that may be gzipped."""

import contextlib
import gzip
import os
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import BinaryIO

from launchbench.errors import LaunchbenchError

GZIP = b"\x1f\x8b"


@contextlib.contextmanager
def open_gzip(file: Path, already_open: BinaryIO | None = None) -> Iterator[gzip.GzipFile]:
    try:
        with gzip.GzipFile(file, "rb", fileobj=already_open) as unpacked:
            yield unpacked
    except EOFError as cause:
        raise LaunchbenchError(f"{file} is cut off: its gzip data ends early") from cause
    except (zlib.error, gzip.BadGzipFile) as cause:
        raise LaunchbenchError(f"{file} is a damaged gzip file: {cause}") from cause


def read_unpacked(file: Path, most_bytes: int) -> bytes:
    """Stops at `most_bytes`, however much a small file would unpack to."""
    try:
        with file.open("rb") as opened:
            if opened.peek(len(GZIP)).startswith(GZIP):
                with open_gzip(file, opened) as unpacked:
                    return unpacked.read(most_bytes)
            # Asking for the limit would map fresh memory for every file. A pipe has no size.
            size = os.fstat(opened.fileno()).st_size if opened.seekable() else 0
            return opened.read(min(size or most_bytes, most_bytes))
    except OSError as cause:
        raise LaunchbenchError(f"cannot read {file}: {cause.strerror}") from cause
