"""A user's callable, set-up and check, as bench/python/interpreter.cpp calls them by name."""

import inspect
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from typing import Any

from launchbench.callables import frameworks

Work = Callable[[], object]
Check = Callable[[], object] | Callable[[Any], object]

_LONGEST_EXCERPT = 300


class _RefusedError(Exception):
    """Its text is the whole explanation."""


class Subject:
    def __init__(self, work: Work, setup: Work | None, check: Check | None) -> None:
        self._work, self._setup, self._check = work, setup, check
        self._checks_a_result = check is not None and _takes_a_result(check)
        self._results: list[object] = []
        self._memory_owners: list[object] = []
        self._scope = ExitStack()
        self.raised: dict[str, BaseException | None] = {}
        """By the words in which each was explained."""
        self.interruption: BaseException | None = None

    def callee(self) -> Work:
        return self._work

    def set_up(self) -> None:
        if self._setup is not None:
            with _blamed_on("its setup"):
                self._setup()

    def call_and_keep(self) -> int:
        result = self._work()
        self._results.append(result if self._checks_a_result else None)
        return len(self._results) - 1

    def check(self, kept: int) -> None:
        check: Any = self._check
        with _blamed_on("its check"):
            verdict = check(self._results[kept]) if self._checks_a_result else check()
            # None is a pass, as from a function that asserts.
            has_passed = verdict is None or bool(verdict)
        if not has_passed:
            raise _RefusedError("its check fails")

    def forget_results(self) -> None:
        self._results.clear()

    def set_up_for_graphs(self) -> None:
        if self._setup is not None:
            with frameworks.reserving(self._memory_owners):
                self.set_up()

    def current_streams(self) -> list[int]:
        return frameworks.current_streams()

    def enter_stream(self, stream: int) -> None:
        self._scope.enter_context(frameworks.on_stream(stream))

    def enter_capture(self, stream: int) -> None:
        self._scope.enter_context(frameworks.capturing(stream, self._memory_owners))

    def leave_stream(self) -> None:
        self._scope.close()

    def explain(self, error: BaseException) -> str:
        if not isinstance(error, Exception):
            raise error
        is_explained = isinstance(error, _RefusedError)
        words = str(error) if is_explained else f"it raised {_excerpt(error)}"
        self.raised[words] = error.__cause__ if is_explained else error
        return words

    def interrupt(self, error: BaseException) -> None:
        self.interruption = error

    def release(self) -> None:
        """A traceback may keep this subject alive, and must not keep GPU memory."""
        self.forget_results()
        frameworks.free_reserved(self._memory_owners)


@contextmanager
def _blamed_on(part: str) -> Iterator[None]:
    try:
        yield
    except Exception as error:
        raise _RefusedError(f"{part} raised {_excerpt(error)}") from error


def _excerpt(error: Exception) -> str:
    """Its first line, in characters that any result file can hold."""
    try:
        first_line = next(filter(None, map(str.strip, str(error).splitlines())), "")
    except Exception:
        first_line = ""
    text = f"{type(error).__name__}: {first_line}".removesuffix(": ")[:_LONGEST_EXCERPT]
    return "".join(letter if letter.isprintable() else "?" for letter in text)


def _takes_a_result(check: Check) -> bool:
    """A parameter with a default, as in `lambda x=x: ...`, is not for the result."""
    try:
        inspect.signature(check).bind()
    except (TypeError, ValueError):  # A built-in function may have no signature.
        return True
    return False
