"""Fits text, tables, file names and commands into lines of a known width."""

import shlex
from collections.abc import Sequence
from pathlib import Path

from rich.cells import cell_len, set_cell_size
from rich.text import Text

from launchbench.show.terminal import plain_console
from launchbench.show.text import printable, shortened

MOST_LINES, MOST_COLUMNS = 30, 100
_FEWEST_COLUMNS = 56
_GAP = "  "


class Page:
    def __init__(self) -> None:
        self._console = plain_console()
        self.width = max(min(self._console.width, MOST_COLUMNS), _FEWEST_COLUMNS)

    def print(self, lines: Sequence[str], style: str = "") -> None:
        for line in lines:
            self._console.print(line, style=style, soft_wrap=True)

    def paragraph(self, text: str, most_lines: int) -> list[str]:
        whole = Text(self._as_printed(shortened(text, 2 * most_lines * self.width)))
        lines = [line.plain.rstrip() for line in whole.wrap(self._console, self.width)]
        if len(lines) > most_lines:
            lines[most_lines - 1] = (
                f"{set_cell_size(lines[most_lines - 1], self.width - 3).rstrip()}..."
            )
        return lines[:most_lines]

    def name(self, text: str, width: int) -> str:
        """Cut in the middle, since names often differ only at their end."""
        text = self._as_printed(text)
        cuts = (shortened(text, letters, keep_end=True) for letters in range(width, 5, -1))
        return next(cut for cut in cuts if cell_len(cut) <= width)

    def table(self, *forms: list[list[str]]) -> list[str]:
        """The first of a table's forms that fits, or else the last: a number is never cut."""
        for rows in forms:
            lines = _aligned([list(map(self._as_printed, row)) for row in rows])
            if max(map(cell_len, lines)) <= self.width:
                break
        return [line for line in lines if line.strip()]

    def place(self, label: str, file: Path, remark: str = "") -> list[str]:
        """At most two lines. A narrow terminal wraps the name itself, so that it can be copied."""
        name = self.name(str(file), MOST_COLUMNS)
        line = f"{label}: {name} {remark}".rstrip()
        return [line] if cell_len(line) <= self.width else [f"{label}:", name]

    def command(self, label: str, words: list[str], placeholders: list[str]) -> list[str]:
        """At most three lines. A command that was cut would be wrong, so it has placeholders."""
        quoted = list(map(shlex.quote, words))
        if cell_len(line := f"{label}: {' '.join(quoted)}") <= self.width:
            lines = [line]
        else:
            lines = [f"{label}:", *_continued(quoted)]
        is_exact = all(self._as_printed(word) == word for word in words)
        if is_exact and len(lines) <= 3 and max(map(cell_len, lines)) <= MOST_COLUMNS:
            return lines
        return self.paragraph(f"{label}: {' '.join(placeholders)}", 2)

    def _as_printed(self, text: str) -> str:
        """An escape is wider than the letter that it stands for."""
        encoding = self._console.encoding
        return printable(text).encode(encoding, "backslashreplace").decode(encoding)


def _aligned(rows: list[list[str]]) -> list[str]:
    widths = [max(map(cell_len, column)) for column in zip(*rows, strict=True)]

    def padded(cell: str, column: int) -> str:
        room = " " * (widths[column] - cell_len(cell))
        return cell + room if column == 0 else room + cell

    return [_GAP.join(map(padded, row, range(len(row)))) for row in rows]


def _continued(words: list[str]) -> list[str]:
    """As a shell continues a line."""
    lines = [words[0]]
    for word in words[1:]:
        if cell_len(f"{lines[-1]} {word} \\") <= MOST_COLUMNS:
            lines[-1] += f" {word}"
        else:
            lines[-1] += " \\"
            lines.append(word)
    return lines
