"""`bench`: checks its arguments, runs the harness, and gives the result."""

import inspect
import warnings
from collections.abc import Mapping
from numbers import Integral, Real
from typing import TYPE_CHECKING, Any

from launchbench.callables import binding, frameworks
from launchbench.callables.cupti import cupti_libraries
from launchbench.callables.subject import Check, Subject, Work
from launchbench.errors import ExitStatus, LaunchbenchError

if TYPE_CHECKING:
    from launchbench.callables.result import Result

_MOST_CALLABLES, _LONGEST_NAME, _MOST_ROUNDS, _MOST_SECONDS = 64, 120, 10_000, 86_400


class CallableError(LaunchbenchError):
    """A callable raised or failed its check. `result` has the other callables' figures."""

    def __init__(self, message: str, result: "Result") -> None:
        super().__init__(message, ExitStatus.FINDING)
        self.result = result

    def __reduce__(self) -> tuple[type, tuple[str, "Result"]]:
        return type(self), (str(self), self.result)


def bench(
    callables: Work | Mapping[str, Work],
    *,
    check: Check | Mapping[str, Check] | None = None,
    setup: Work | Mapping[str, Work] | None = None,
    rounds: int = 16,
    seconds: float | None = None,
    graphs: bool = True,
    pin: bool = True,
) -> "Result":
    """Measures what one call of each callable costs the host and the GPU.

    callables: a function of no arguments, or several by name. Each is called thousands of times.
    check: validates the output after `setup` and one call. It gets the call's result if it takes
        an argument, and fails by returning a false value other than None, or by raising.
    setup: runs untimed before each sample and each check. Like `check`, it is one function for
        all callables, or a mapping by name.
    rounds: the number of paired rounds. An interval needs 8.
    seconds: about how long to measure, if that is longer than one sample a round takes. By
        default, up to a second for each short callable.
    graphs: whether to capture the calls, and replay them as a graph and as raw driver calls.
    pin: whether to keep this thread on one core meanwhile.

    Raises CallableError if a callable fails, and LaunchbenchError for bad arguments or no GPU.
    """
    named = _named(callables)
    checks, setups = _by_name("check", check, named), _by_name("setup", setup, named)
    _require_in_range("rounds", rounds, Integral, _MOST_ROUNDS)
    if seconds is not None:
        _require_in_range("seconds", seconds, Real, _MOST_SECONDS)
    if frameworks.has_other_ranks():
        warnings.warn(
            "each rank makes its own number of calls, so bench hangs on a collective operation",
            stacklevel=2,
        )
    subjects = {
        name: Subject(work, setups.get(name), checks.get(name)) for name, work in named.items()
    }
    request = {
        "callables": [
            {
                "name": name,
                "has_check": name in checks,
                "has_setup": name in setups,
                "has_own_setup": name in setups and isinstance(setup, Mapping),
            }
            for name in named
        ],
        "rounds": int(rounds),
        "seconds": None if seconds is None else float(seconds),
        "graphs": bool(graphs),
        "pin": bool(pin),
        "cupti": cupti_libraries(),
    }
    try:
        answer = binding.measure(request, list(subjects.values()))
    finally:
        for subject in subjects.values():
            subject.release()
    return _result_of(answer, subjects)


def _result_of(answer: dict[str, Any], subjects: dict[str, Subject]) -> "Result":
    # Statistics take longer to import than all the rest, and a test module may never get here.
    from launchbench.callables.document import document_of  # noqa: PLC0415
    from launchbench.callables.result import Result  # noqa: PLC0415

    result = Result(document_of(answer))
    failures = answer["failures"] or {
        case["name"]: case["reason"] for case in answer["cases"] if case["has_failed"]
    }
    if not failures:
        return result
    causes = (subjects[name].raised.get(why) for name, why in failures.items() if name in subjects)
    message = "; ".join(f"{name!r}: {why}" for name, why in failures.items())
    if len(failures) < len(subjects):
        message += " (this error's `result` has the other callables' figures)"
    notes = answer["context"].get("kernel_notes", {})
    message += "".join(f"\n{name!r}: {note}" for name in failures for note in notes.get(name, ()))
    raise CallableError(message, result) from next((c for c in causes if c is not None), None)


def _named(callables: Work | Mapping[str, Work]) -> dict[str, Work]:
    if isinstance(callables, Mapping):
        named = dict(callables)
    elif callable(callables):
        name = str(getattr(callables, "__name__", ""))
        named = {name[:_LONGEST_NAME] if name.isidentifier() else "callable": callables}
    else:
        raise LaunchbenchError(
            f"bench takes a callable, or a dict of them by name, not {_kind_of(callables)}: "
            "write bench(lambda: f(x)), not bench(f(x))"
        )
    if not 1 <= len(named) <= _MOST_CALLABLES:
        raise LaunchbenchError(f"bench takes 1 to {_MOST_CALLABLES} callables, not {len(named)}")
    for name, work in named.items():
        is_text = isinstance(name, str) and name.isprintable() and "/" not in name
        if not is_text or not 1 <= len(name) <= _LONGEST_NAME:
            raise LaunchbenchError(
                f"the name {name!r:.150} must be a string of 1 to {_LONGEST_NAME} printable "
                "characters, with no slash"
            )
        _require_callable(repr(name), work)
    return named


def _by_name(role: str, given: object, named: dict[str, Work]) -> dict[str, Any]:
    if given is None:
        return {}
    hooks = dict(given) if isinstance(given, Mapping) else dict.fromkeys(named, given)
    for name, hook in hooks.items():
        if name not in named:
            raise LaunchbenchError(f"{role} names {name!r:.150}, which is none of the callables")
        _require_callable(f"the {role} of {name!r}", hook)
    return hooks


def _require_callable(what: str, work: object) -> None:
    if not callable(work):
        raise LaunchbenchError(
            f"{what} is {_kind_of(work)}, which cannot be called: write lambda: f(x), not f(x)"
        )
    is_lazy = inspect.iscoroutinefunction, inspect.isgeneratorfunction, inspect.isasyncgenfunction
    if any(test(work) for test in is_lazy):
        raise LaunchbenchError(f"{what} is async or a generator, so a call would not run its body")


def _require_in_range(name: str, value: Any, kind: type, most: int) -> None:
    if isinstance(value, bool) or not isinstance(value, kind) or not most >= value > 0:  # type: ignore[operator]
        noun = "whole number" if kind is Integral else "number"
        raise LaunchbenchError(f"{name} takes a positive {noun} up to {most:,}, not {value!r:.40}")


def _kind_of(value: object) -> str:
    return "None" if value is None else f"an object of type {type(value).__name__}"
