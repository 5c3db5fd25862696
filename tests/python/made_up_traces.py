"""Plays a host and its GPUs by simple rules, and writes what either profiler would. Times in ns."""

import contextlib
import gzip
import json
import sqlite3
from collections import defaultdict
from pathlib import Path

from launchbench.analyse.trace.diagnosis import examine
from launchbench.read.calibration import Calibration
from launchbench.read.traces import read_trace

CALL_NS, LATENCY_NS, GAP_NS = 4000, 2000, 1000
CALIBRATION = Calibration("made-up GPU", 100, -200, -400, 100, 800, 1000, 6000)
KERNELS, CALLS = "CUPTI_ACTIVITY_KIND_KERNEL", "CUPTI_ACTIVITY_KIND_RUNTIME"


class Program:
    def __init__(self, pid=7, gpu=0):
        self.pid, self.gpu, self.thread, self.now = pid, gpu, 1, 1000
        self.calls, self.kernels, self.ranges, self.frames = [], [], [], []
        self.free = defaultdict(int)

    def think(self, ns):
        self.now += ns

    def call(self, name, ns=CALL_NS):
        self.calls.append((self.now, self.now + ns, name, len(self.calls) + 1, self.thread))
        self.now += ns

    def run(self, name, ns, stream=1, blocks=1, held=0):
        """For the last call."""
        start = max(self.now + LATENCY_NS, self.free[stream] + GAP_NS + held)
        self.free[stream] = start + ns
        self.kernels.append((start, start + ns, name, len(self.calls), stream, blocks))

    def launch(self, name="k", ns=1200, call_ns=CALL_NS, **where):
        self.call("cudaLaunchKernel_v7000", call_ns)
        self.run(name, ns, **where)

    def wait(self, name="cudaStreamSynchronize_v3020"):
        self.call(name, max(max(self.free.values()) - self.now, 0) + 3000)

    @contextlib.contextmanager
    def range(self, name):
        start, thread = self.now, self.thread
        yield
        self.ranges.append((start, self.now, name, thread))

    @contextlib.contextmanager
    def frame(self, name):
        """An operator such as aten::add, or a Python frame. Only PyTorch's profiler has them."""
        start, thread, before = self.now, self.thread, len(self.frames)
        yield
        category = "python_function" if ": " in name else "cpu_op"
        self.frames.insert(before, (category, start, self.now, name, thread))


def events_of(program):
    def event(category, start, end, name, tid, **args):
        times = {"ts": 7e12 + start / 1000, "dur": (end - start) / 1000}
        return {"ph": "X", "cat": category, "name": name, "tid": tid, "args": args} | times

    return [
        *(event("cuda_runtime", s, e, n, t, correlation=c) for s, e, n, c, t in program.calls),
        *(event("user_annotation", *each) for each in program.ranges),
        *(event(*each) for each in program.frames),
        *(
            event("kernel", s, e, n, t, correlation=c, stream=t, device=program.gpu, grid=[b, 1, 1])
            for s, e, n, c, t, b in program.kernels
        ),
    ]


def as_pytorch(program, name="trace.json"):
    devices = [{"id": program.gpu, "name": "made-up GPU", "numSms": 100}]
    data = json.dumps({"deviceProperties": devices, "traceEvents": events_of(program)}).encode()
    Path(name).write_bytes(gzip.compress(data) if name.endswith(".gz") else data)
    return Path(name)


_SCHEMA = f"""
CREATE TABLE StringIds (id, value);
CREATE TABLE META_DATA_EXPORT (name, value);
INSERT INTO META_DATA_EXPORT VALUES ('EXPORT_SCHEMA_VERSION', '3.24.0');
CREATE TABLE {CALLS} (start, end, nameId, correlationId, globalTid);
CREATE TABLE {KERNELS} (start, end, demangledName, correlationId, streamId, gridX, gridY, gridZ,
                        deviceId, globalPid);
CREATE TABLE NVTX_EVENTS (start, end, text, textId, globalTid, eventType);
CREATE TABLE TARGET_INFO_CUDA_DEVICE (pid, cudaId, gpuId);
CREATE TABLE TARGET_INFO_GPU (id, name, smCount);
"""


def as_sqlite(*programs, name="trace.sqlite", then=""):
    """Each process sees its GPU as device 0. `then` is SQL that spoils the file."""
    strings = defaultdict(lambda: len(strings))
    Path(name).unlink(missing_ok=True)
    with contextlib.closing(sqlite3.connect(name)) as database, database:

        def insert(table, rows):
            for row in rows:
                database.execute(f"INSERT INTO {table} VALUES ({','.join('?' * len(row))})", row)

        database.executescript("PRAGMA synchronous = OFF;" + _SCHEMA)
        for each in programs:
            process = (1 << 48) + (each.pid << 24)
            insert(CALLS, ((s, e, strings[n], c, process + t) for s, e, n, c, t in each.calls))
            rest = 1, 1, 0, process
            insert(KERNELS, ((s, e, strings[n], *more, *rest) for s, e, n, *more in each.kernels))
            for number, (start, end, text, thread) in enumerate(each.ranges):
                names = (text, None) if number % 2 else (None, strings[text])
                insert("NVTX_EVENTS", [(start, end, *names, process + thread, 59)])
            insert("TARGET_INFO_CUDA_DEVICE", [(each.pid, 0, each.gpu)])
            insert("TARGET_INFO_GPU", [(each.gpu, "made-up GPU", 100)])
        insert("StringIds", ((number, text) for text, number in strings.items()))
        database.executescript(then)
    return Path(name)


def diagnose(*programs, then="", **options):
    return examine(read_trace(as_sqlite(*programs, then=then)), CALIBRATION, **options).diagnosis


def diagnose_as_pytorch(program, **options):
    return examine(read_trace(as_pytorch(program)), CALIBRATION, **options).diagnosis


def training(*, workers=False, fused=False, reads=True, graph=False, times=8, counters=0):
    """A step loads for 2 ms, launches 6 kernels in a model and 8 in Adam, and reads its loss."""
    program = Program()

    def operator(name, kernel):
        with program.frame(name), program.frame("aten::inner"):
            program.think(20_000)
            program.launch(kernel)

    def update():
        for layer in range(3):
            with (
                program.frame(f"nn.Module: Linear_{layer}"),
                program.frame("torch/nn/modules/linear.py(9): forward"),
            ):
                operator("aten::linear", "gemm")
            operator("aten::relu", "relu")
        with program.range("Optimizer.step#Adam.step"):
            for _ in range(counters):
                with program.frame("aten::item"):
                    program.think(500)
                program.think(500)
            for number in range(2 if fused else 8):
                operator("aten::_fused_adam_" if fused else "aten::_foreach_add_", f"adam{number}")

    def replay():
        program.call("cudaGraphLaunch")
        for number in range(14):
            program.run(f"node{number}", 1000)

    kind = "MultiProcessing" if workers else "SingleProcess"
    for _ in range(times):
        with program.range("ProfilerStep#1"), program.frame("train.py(1): <module>"):
            with (
                program.range(f"enumerate(DataLoader)#_{kind}DataLoaderIter.__next__"),
                program.frame("/home/me/data.py(5): augment"),
            ):
                program.think(10_000 if workers else 2_000_000)
            with program.frame("train.py(20): update"):
                program.call("cudaStreamIsCapturing", 100)
                (replay if graph else update)()
            if reads:
                with program.frame("train.py(30): log"), program.frame("aten::item"):
                    program.wait()
    return program


def looping(step, times=5, marked="step"):
    program = Program()
    for _ in range(times):
        with program.range(marked) if marked else contextlib.nullcontext():
            step(program)
    return program


def short_kernels(program, count=10):
    for number in range(count):
        program.think(6000)
        program.launch(f"k{number}")
