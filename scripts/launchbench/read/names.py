"""Benchmark names: <suite>/<path>/<kernel>[/<axis>:<value>...]."""

import re
from collections import Counter
from collections.abc import Collection
from functools import lru_cache
from itertools import filterfalse
from typing import NamedTuple

_GOOGLE_BENCHMARK_SUFFIX = re.compile(
    r"(manual|real|process)_time|(iterations|repeats|min_time|min_warmup_time):[\d.]+"
)
_AXIS = re.compile(r"(\w+):(0|[1-9]\d{0,17}|[a-z_]\w{0,63})", re.ASCII)
# A suite's name becomes a plot's file name.
_SUITE = re.compile(r"\w{1,64}", re.ASCII)

Setting = int | str


class CaseName(NamedTuple):
    suite: str
    path: str
    kernel: str
    """With its axes, as in "count/length:32"."""

    def __str__(self) -> str:
        return "/".join(self)


def split_settings(kernel: str) -> tuple[str, dict[str, Setting]]:
    """For "count/threads:2/streams:legacy", ("count", {"threads": 2, "streams": "legacy"}).

    Any other form is all kernel.
    """
    bare, *parts = kernel.split("/")
    settings: dict[str, Setting] = {
        found[1]: int(found[2]) if found[2].isdigit() else found[2]
        for part in parts
        if (found := _AXIS.fullmatch(part))
    }
    return (bare, settings) if len(settings) == len(parts) else (kernel, {})


def split_axes(kernel: str) -> tuple[str, dict[str, int]]:
    """`split_settings` for a kernel whose axes all have numbers."""
    bare, settings = split_settings(kernel)
    axes = {axis: value for axis, value in settings.items() if isinstance(value, int)}
    return (bare, axes) if len(axes) == len(settings) else (kernel, {})


def short_names(*groups: Collection[str]) -> dict[str, str]:
    """Drops suffixes, except where they alone tell two names of any one group apart."""
    short = {name: _without_suffixes(name) for group in groups for name in group}
    counts = [Counter(short[name] for name in group) for group in groups]
    return {
        name: name if any(count[bare] > 1 for count in counts) else bare
        for name, bare in short.items()
    }


def _without_suffixes(name: str) -> str:
    """For another program's names, where a thread count can follow the suffixes."""
    first, *parts = name.split("/")
    return "/".join([first, *filterfalse(_GOOGLE_BENCHMARK_SUFFIX.fullmatch, parts)])


@lru_cache(maxsize=4096)  # Each name is on a row for every round, in every file.
def parse_name(text: str) -> CaseName:
    """Raises ValueError for a name of another form."""
    parts = text.split("/")
    while len(parts) > len(CaseName._fields) and _GOOGLE_BENCHMARK_SUFFIX.fullmatch(parts[-1]):
        parts.pop()
    if len(parts) < len(CaseName._fields) or not all(parts) or not _SUITE.fullmatch(parts[0]):
        raise ValueError(f"the name {text[:80]!r} is not <suite>/<path>/<kernel>")
    return CaseName(parts[0], parts[1], "/".join(parts[2:]))
