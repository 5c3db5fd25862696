"""Runs clang-tidy, except on files that have passed with the same flags, checks and headers."""

import argparse
import hashlib
import json
import os
import re
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from pathlib import Path

# As -H prints one: a dot for each level of nesting, then its path.
_HEADER_LINE = re.compile(r"^\.+ (.*)\n", re.MULTILINE)


class Tidy:
    """Paths in the checkout, which is the working folder, are kept relative, so clones share."""

    def __init__(self, build: Path, passes: Path, cuda_flags: list[str]) -> None:
        self._build, self._passes, self._cuda_flags = build, passes, cuda_flags
        entries = json.loads((build / "compile_commands.json").read_text("utf-8"))
        self._commands = [(entry["file"], entry["command"]) for entry in entries]
        version = subprocess.run(["clang-tidy", "--version"], capture_output=True, check=True)
        self._version = re.findall(r"version \S+", version.stdout.decode())
        self._started = time.time()
        self._digest = cache(_digest)

    def check(self, source: Path) -> str | None:
        """What clang-tidy says, if the file fails."""
        record = self._passes / self._key(source)
        if record.exists():
            inputs = json.loads(record.read_text("utf-8"))
            if all(self._digest(file) == digest for file, digest in inputs.items()):
                return None
        flags = ["--", *self._cuda_flags] if source.suffix == ".cu" else ["-p", str(self._build)]
        command = ["clang-tidy", "--quiet", "--extra-arg=-H", str(source), *flags]
        run = subprocess.run(command, capture_output=True, text=True, errors="replace", check=False)
        if run.returncode != 0:
            return run.stdout + _HEADER_LINE.sub("", run.stderr)
        self._remember(record, [str(source), *map(_relative, _HEADER_LINE.findall(run.stderr))])
        return None

    def _key(self, source: Path) -> str:
        own = [command for file, command in self._commands if Path(file) == source.absolute()]
        # A file that the build leaves out borrows the flags of any other.
        flags = self._cuda_flags if source.suffix == ".cu" else own or self._commands
        settings = [self._digest(str(folder / ".clang-tidy")) for folder in source.parents]
        facts = [str(source), self._version, settings, flags]
        return hashlib.sha256(_relative(json.dumps(facts, ensure_ascii=False)).encode()).hexdigest()

    def _remember(self, record: Path, files: list[str]) -> None:
        inputs = {file: self._digest(file) for file in files}
        # What was saved during the run may not be what was checked.
        if all(inputs[file] and Path(file).stat().st_mtime < self._started for file in files):
            self._passes.mkdir(parents=True, exist_ok=True)
            draft = record.with_suffix(f".{os.getpid()}")
            draft.write_text(json.dumps(inputs), "utf-8")
            draft.replace(record)


def _digest(file: str) -> str | None:
    return hashlib.sha256(Path(file).read_bytes()).hexdigest() if Path(file).is_file() else None


def _relative(text: str) -> str:
    return text.replace(str(Path.cwd()), ".")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--build", type=Path, required=True, help="holds compile_commands.json")
    parser.add_argument("--passes", type=Path, required=True, help="where passes are remembered")
    parser.add_argument("--cuda-flag", action="append", default=[], help="for .cu files")
    parser.add_argument("sources", type=Path, nargs="+")
    arguments = parser.parse_args()
    tidy = Tidy(arguments.build, arguments.passes, arguments.cuda_flag)
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        failures = [said for said in pool.map(tidy.check, arguments.sources) if said is not None]
    if failures:
        sys.exit("".join(failures))


if __name__ == "__main__":
    main()
