"""scripts/lint may skip only what clang-tidy would pass again."""

import json
import os
import random
import shutil
import sys
from pathlib import Path

import pytest

from support import ROOT, execute, saved

pytestmark = pytest.mark.skipif(not shutil.which("clang-tidy"), reason="needs clang-tidy")

SETTINGS = "Checks: '-*,{}'\nWarningsAsErrors: '*'\nHeaderFilterRegex: '.*'\n"
NULLPTR, OTHER = "modernize-use-nullptr", "modernize-use-using"
SOUND = {"check": NULLPTR, "source": "nullptr;", "header": "nullptr;", "macro": "nullptr"}


def write_project(check, source, header, macro):
    saved(SETTINGS.format(check).encode(), ".clang-tidy")
    saved(f"int* in_header = {header}\n".encode(), "a.hpp")
    code = f'#include "a.hpp"\nint* own = {source}\n#if MACRO_0\nint* by_flag = 0;\n#endif\n'
    saved(code.encode(), "a.cpp")
    file = Path("a.cpp").absolute()
    command = f"c++ -DMACRO_{macro}=1 -c {file}"
    entry = {"directory": str(Path.cwd()), "file": str(file), "command": command}
    saved(json.dumps([entry]).encode(), "compile_commands.json")


@pytest.fixture
def tidy(tmp_path):
    """Gives the status, and how many times clang-tidy has checked a file."""
    log = tmp_path / "checked"
    log.touch()
    script = f'#!/bin/sh\n[ "$1" = --version ] || echo >>"{log}"\n'
    script += f'exec "{shutil.which("clang-tidy")}" "$@"\n'
    saved(script.encode(), "bin/clang-tidy").chmod(0o755)

    def run():
        command = [sys.executable, ROOT / "scripts/support/tidy.py", "--build=.", "a.cpp"]
        path = f"{tmp_path / 'bin'}:{os.environ['PATH']}"
        process = execute([*command, "--passes", tmp_path / "passes"], PATH=path)
        assert (NULLPTR in process.stderr) == (process.returncode != 0), process.stderr
        return process.returncode, len(log.read_text())

    return run


def test_a_pass_is_remembered_in_another_clone_and_a_failure_is_not(tidy, monkeypatch, tmp_path):
    for clone in "one", "two":
        (tmp_path / clone).mkdir()
        monkeypatch.chdir(tmp_path / clone)
        write_project(**SOUND)
        assert tidy() == (0, 1)
    write_project(**SOUND | {"header": "0;"})
    assert [tidy(), tidy()] == [(1, 2), (1, 3)]


def test_no_sequence_of_edits_hides_a_finding(tidy):
    values = "nullptr;", "0;", "0;  // NOLINT"
    choices = {"check": (NULLPTR, OTHER), "source": values, "header": values, "macro": ("0", "1")}
    seeded, statuses = random.Random(1), []
    for name in [*choices] * 2:
        # From a pass that is remembered, each input in turn brings a finding.
        state = {
            key: seeded.choice([v for v in of if v not in ("0;", "0")])
            for key, of in choices.items()
        }
        hidden = {"check": OTHER, "source": "0;"} if name == "check" else {"check": NULLPTR}
        finding = {"check": NULLPTR, "macro": "0"}.get(name, "0;")
        for each in state | hidden, state | hidden | {name: finding}:
            write_project(**each)
            statuses.append(tidy()[0])
    assert statuses == [0, 1] * 8
