"""Reads one JSON document, plain or gzipped, within limits."""

import contextlib
import json
import re
from pathlib import Path
from typing import Any

import numpy as np

from launchbench.errors import LaunchbenchError
from launchbench.read.gzipped import read_unpacked

MAX_BYTES = 256 * 2**20
MAX_DEPTH = 32
_CONTAINERS = dict, list
_MAY_HOLD_FLOATS = {bytes, *_CONTAINERS}
_STRING_OR_NOT_FINITE = re.compile(r'"[^"\\]*(?:\\.[^"\\]*)*"?|(-?\b(?:nan|inf)\b)')


class _Decoder(json.JSONDecoder):
    """Also takes `nan` and `inf`, as older releases of Google Benchmark write them."""

    def decode(self, s: str, *rest: Any) -> Any:
        # The rewrite takes several times as long as the parsing.
        with contextlib.suppress(json.JSONDecodeError):
            return super().decode(s, *rest)
        # Of the same length, so that an error's column stays right.
        text = _STRING_OR_NOT_FINITE.sub(lambda m: "NaN".rjust(len(m[0])) if m[1] else m[0], s)
        return super().decode(text, *rest)


def read_json(path: Path, *, defer_floats: bool = False) -> Any:
    """Floats take a fifth of the parser's time. Deferred, they stay bytes until `with_floats`."""
    data = read_unpacked(path, MAX_BYTES + 1)
    if len(data) > MAX_BYTES:
        raise LaunchbenchError(f"{path} is larger than the limit of {MAX_BYTES >> 20} MiB")
    too_deep = LaunchbenchError(f"{path} is nested deeper than the limit of {MAX_DEPTH} levels")
    try:
        document = json.loads(
            data,
            cls=_Decoder,
            parse_float=str.encode if defer_floats else None,
            parse_constant=lambda _not_finite: None,
        )
    except json.JSONDecodeError as cause:
        why = f"is cut off or is not JSON: {cause}" if cause.doc.strip() else "is empty"
        raise LaunchbenchError(f"{path} {why}") from cause
    except ValueError as cause:
        raise LaunchbenchError(f"{path} is not JSON text: {cause}") from cause
    except RecursionError as cause:
        raise too_deep from cause
    if _is_too_deep(document, _openings(data)):
        raise too_deep
    return document


def with_floats(value: Any) -> Any:
    """Converts the deferred floats in a part of a document, in place."""
    if type(value) is bytes:
        return float(value)
    if type(value) in _CONTAINERS:
        for key, each in value.items() if type(value) is dict else enumerate(value):
            if type(each) in _MAY_HOLD_FLOATS:
                value[key] = with_floats(each)
    return value


def _openings(data: bytes) -> int:
    """Several times as quick as bytes.count."""
    codes = np.frombuffer(data, np.uint8)
    return sum(int(np.count_nonzero(codes == opening)) for opening in b"{[")


def _is_too_deep(document: Any, most_containers: int) -> bool:
    level = [document] if isinstance(document, _CONTAINERS) else []
    for depth in range(1, MAX_DEPTH + 1):
        most_containers -= len(level)
        # Too few are left to reach the limit, which spares a look into every row.
        if depth + most_containers <= MAX_DEPTH:
            return False
        level = [
            child
            for parent in level
            for child in (parent.values() if isinstance(parent, dict) else parent)
            if isinstance(child, _CONTAINERS)
        ]
    return bool(level)
