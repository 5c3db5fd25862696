"""scrub.py DIR ARCHIVE.tar.xz: packs what `score.py DIR` reads, fit to be shared.

`scrub.py TRACE OUTPUT` does the same for one trace, from Nsight Systems, PyTorch or JAX.
A trace records the environment, the host's name and paths. Only what is named here is kept.
"""

import contextlib
import json
import shutil
import sqlite3
import sys
import tarfile
import tempfile
from pathlib import Path

from launchbench import nsys
from launchbench.read.json_file import read_json

# Each table that is kept whole, and its column of string ids.
RECORDS = {
    "CUPTI_ACTIVITY_KIND_GRAPH_TRACE": "NULL",
    "CUPTI_ACTIVITY_KIND_KERNEL": "demangledName",
    "CUPTI_ACTIVITY_KIND_MEMCPY": "NULL",
    "CUPTI_ACTIVITY_KIND_MEMSET": "NULL",
    "CUPTI_ACTIVITY_KIND_RUNTIME": "nameId",
    "NVTX_EVENTS": "textId",
}


def scrub_report(report: Path, output: Path) -> None:
    with (
        tempfile.TemporaryDirectory() as folder,
        contextlib.closing(sqlite3.connect(output)) as database,
    ):
        run = database.execute

        def keep(table: str, columns: str = "*", condition: str = "1") -> None:
            run(f"CREATE TABLE {table} AS SELECT {columns} FROM export.{table} WHERE {condition}")

        if report.suffix != ".sqlite":
            report = nsys.export(nsys.find(None), report, Path(folder))
        run("ATTACH ? AS export", [str(report)])
        tables = RECORDS.keys() & {name for (name,) in run("SELECT name FROM export.sqlite_master")}
        for table in sorted(tables):
            keep(table)
        used = " UNION ".join(f"SELECT {RECORDS[table]} FROM {table}" for table in tables)
        keep("StringIds", condition=f"id IN ({used})")
        keep("META_DATA_EXPORT", condition="name = 'EXPORT_SCHEMA_VERSION'")
        keep("TARGET_INFO_CUDA_DEVICE", "pid, cudaId, gpuId")
        keep("TARGET_INFO_GPU", "id, name, smCount")


def scrub_json(trace: Path, output: Path) -> None:
    whole = read_json(trace)
    kept = {key: whole[key] for key in ("schemaVersion", "deviceProperties") if key in whole}
    # JAX's events are known only by the names of their processes and threads.
    phases = ("X", "s", "f") if kept else ("X", "M")
    events = [event for event in whole["traceEvents"] if event.get("ph") in phases]
    output.write_text(json.dumps(kept | {"traceEvents": events}))


def without_owner(member: tarfile.TarInfo) -> tarfile.TarInfo:
    member.uid, member.gid, member.uname, member.gname = 0, 0, "", ""
    return member


def pack(source: Path, archive: Path) -> None:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        for part in "cuda", "decoder", "pytorch", "suites":
            (folder / part).mkdir()
        for file in "cuda.json", "pytorch.json", "decoder.txt", "suites/calibration.json":
            shutil.copyfile(source / file, folder / file)
        for part in "cuda", "decoder":
            scrub_report(source / part / nsys.REPORT, folder / part / "report.sqlite")
        for trace in (source / "pytorch").iterdir():
            scrub_json(trace, folder / "pytorch" / f"{trace.name.partition('.')[0]}.json")
        with tarfile.open(archive, "w:xz") as packed:
            packed.add(folder, ".", filter=without_owner)


def main() -> None:
    source, output = map(Path, sys.argv[1:])
    if source.is_dir():
        pack(source, output)
    else:
        (scrub_json if ".json" in source.suffixes else scrub_report)(source, output)


if __name__ == "__main__":
    main()
