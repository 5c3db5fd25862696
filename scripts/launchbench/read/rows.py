"""The fields of one Google Benchmark row. A field of the wrong kind raises ValueError."""

from typing import Any, Literal

NANOSECONDS = {"ns": 1.0, "us": 1e3, "ms": 1e6, "s": 1e9}
# Far wider than any benchmark, and narrow enough that no ratio overflows.
SHORTEST_NS, LONGEST_NS = 1e-6, 1e15
NUMBER = float, int
_NUMBER_OR_NULL = *NUMBER, type(None)

Status = Literal["measured", "skipped", "error"]


def required(row: Any, key: str, kind: Any) -> Any:
    try:
        value = row[key]
    except (KeyError, TypeError):
        raise ValueError(f"'{key}' is missing") from None
    if type(value) is bool or not isinstance(value, kind):
        raise ValueError(f"'{key}' must be {'text' if kind is str else 'a number'}")
    return value


def optional(row: dict[str, Any], key: str, default: str) -> str:
    return str(required(row, key, str)) if key in row else default


def why_unmeasured(row: dict[str, Any]) -> tuple[Status, str] | None:
    if row.get("error_occurred"):
        return "error", optional(row, "error_message", "no reason given")
    if row.get("skipped"):
        return "skipped", optional(row, "skip_message", "no reason given")
    return None


def time_ns(row: dict[str, Any]) -> float | None:
    """None for what is no time, such as zero or `nan`."""
    unit = optional(row, "time_unit", "ns")
    if unit not in NANOSECONDS:
        raise ValueError(f"the time unit {unit[:20]!r} is unknown")
    time = required(row, "real_time", _NUMBER_OR_NULL)
    scale = NANOSECONDS[unit]
    if time is None or not SHORTEST_NS / scale <= time <= LONGEST_NS / scale:
        return None
    return float(time) * scale
