"""What each path demands of the code, and the klaunch lines that take it."""

from launchbench.analyse.advice.model import PDL_PATHS, AnyLoop

_SAME_KERNELS = "Every step launches the same kernels in the same order, and"
_OTHER_KERNELS = "Every step launches as many kernels, none cooperative or in clusters, and"
_NO_READING = "the host reads no result inside a step."
_PDL = (
    "Each kernel calls klaunch::wait_for_predecessor() before it touches memory, then "
    "klaunch::trigger_successor(), and is built for sm_90 or later. One that does not wait races."
)
_GET = ["auto kernel = klaunch::kernel::get(device, my_kernel);"]
_GET_EACH = [
    "std::vector<decltype(klaunch::kernel::get(device, functions[0]))> handles;",
    "for (auto* each : functions) handles.push_back(klaunch::kernel::get(device, each));",
]
_EACH_STEP = "for (int t = 0; t < steps; ++t) {"
_EACH_KERNEL = "for (int k = 0; k < kernels; ++k)"
_EACH_SIDE = "for (int b = 1; b < branches; ++b)"
_FORK = [
    "cudaEventRecord(events[0], streams[0]);",
    f"{_EACH_SIDE} cudaStreamWaitEvent(streams[b], events[0]);",
]
_JOIN = [
    f"{_EACH_SIDE} cudaEventRecord(events[b], streams[b]);",
    f"{_EACH_SIDE} cudaStreamWaitEvent(streams[0], events[b]);",
]


def demands(path: str, loop: AnyLoop) -> list[str]:
    needs = []
    steps = f"{_OTHER_KERNELS if loop.new_shapes else _SAME_KERNELS} {_NO_READING}"
    if path == "chevron":
        needs.append("Nothing: plain launches are as good as any way here.")
    elif path.startswith("replay"):
        needs.append(f"{steps} Arguments may change freely.")
        needs.append("A step's work goes to the queue, not the stream, and its memory outlives it.")
    elif path.startswith("graph"):
        needs.append(steps)
        if loop.new_shapes:
            needs.append("The code sets each node's function and arguments in every step.")
        elif loop.changing:
            needs.append("The code knows which kernels get new arguments, and sets those nodes.")
        else:
            needs.append("No argument changes, pointers included; the memory behind them may.")
    else:
        needs.append("Each kernel is bound once, and its handle kept.")
    return needs + [_PDL] * (path in PDL_PATHS)


def code_lines(path: str, loop: AnyLoop) -> list[str]:
    before = [] if path == "chevron" else _GET_EACH if loop.new_shapes else _GET
    shape = "shape.with_dependent_launch()" if path in PDL_PATHS else "shape"
    stream = "stream"
    if path.startswith("replay"):
        before, step = [*before, "klaunch::replay step{stream};"], _replayed(loop, shape)
    elif path.startswith("graph"):
        before, step = [*before, *_built(loop, shape)], _patched(loop)
    else:
        step = _launched(path, loop, shape)
        stream = "streams[0]" if loop.branches > 1 else stream
    step += [f"{stream}.synchronize();"] * bool(loop.waits)
    return [*before, _EACH_STEP, *(f"  {line}" for line in step), "}"]


def _call(loop: AnyLoop, shape: str, step: str = "t") -> str:
    kernel = f"handles[which({step}, k)]" if loop.new_shapes else "kernel"
    return f"{shape}, {kernel}, x, value({step}, k)"


def _launched(path: str, loop: AnyLoop, shape: str) -> list[str]:
    stream = "streams[k % branches]" if loop.branches > 1 else "stream"
    launch = f"{_EACH_KERNEL} klaunch::launch({stream}, {_call(loop, shape)});"
    if path == "chevron":
        function = "functions[which(t, k)]" if loop.new_shapes else "my_kernel"
        launch = f"{_EACH_KERNEL} {function}<<<grid, block, 0, {stream}>>>(x, value(t, k));"
    return [*_FORK, launch, *_JOIN] if loop.branches > 1 else [launch]


def _replayed(loop: AnyLoop, shape: str) -> list[str]:
    queue, forks = "queue", []
    if loop.branches > 1:
        queue = "forks[k % branches]"
        forks = [
            "  std::vector<klaunch::queue> forks;",
            "  for (int b = 0; b < branches; ++b) forks.push_back(queue.fork());",
        ]
    launch = f"  {_EACH_KERNEL} klaunch::launch({queue}, {_call(loop, shape)});"
    return ["step([&](klaunch::queue& queue) {", *forks, launch, "});"]


def _built(loop: AnyLoop, shape: str) -> list[str]:
    last, lists = "last", ["std::vector<CUgraphNode> nodes, last;"]
    if loop.branches > 1:
        last = "last[k % branches]"
        lists = [
            "std::vector<CUgraphNode> nodes;",
            "std::vector<klaunch::graph::after> last(branches);",
        ]
    return [
        "klaunch::graph graph(device);",
        *lists,
        f"{_EACH_KERNEL} {{",
        f"  nodes.push_back(graph.add_kernel({last}, {_call(loop, shape, '0')}));",
        f"  {last} = {{nodes.back()}};",
        "}",
        "auto step = graph.instantiate();",
        "step.upload(stream);",
    ]


def _patched(loop: AnyLoop) -> list[str]:
    nodes = _EACH_KERNEL if loop.new_shapes else "for (int k : changing)"
    patch = f"{nodes} step.set_kernel(nodes[k], {_call(loop, 'shape')});"
    return [patch] * bool(loop.changing) + ["step.launch(stream);"]
