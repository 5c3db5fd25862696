"""How this copy of launchbench was installed."""

import json
import shlex
import sys
from importlib import metadata


def reinstall_command() -> str:
    """Installs it again from the same source, with the measuring program."""
    pip = sys.executable, "-m", "pip", "install", "--force-reinstall", "--no-deps", "--no-cache-dir"
    return shlex.join(["LAUNCHBENCH_CUDA_WHEELS=1", *pip, *_source()])


def _source() -> list[str]:
    # pip records any source but an index in this file.
    record = metadata.distribution("launchbench").read_text("direct_url.json")
    if record is None:
        return ["--no-binary=launchbench", "launchbench"]
    origin = json.loads(record)
    if vcs := origin.get("vcs_info"):
        return [f"{vcs['vcs']}+{origin['url']}@{vcs['commit_id']}"]
    # A wheel that lacks the program cannot be built again.
    return ["PATH_TO_A_CLONE" if origin["url"].endswith(".whl") else origin["url"]]
