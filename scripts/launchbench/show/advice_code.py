"""What each path demands of the code, and the klaunch lines that take it."""

from launchbench.analyse.advice.model import PDL_PATHS, Loop

_SAME_KERNELS = "Every step launches the same kernels in the same order, and"
_NO_READING = "the host reads no result inside a step."
_PDL = (
    "Each kernel calls klaunch::wait_for_predecessor() before it touches memory, then "
    "klaunch::trigger_successor(), and is built for sm_90 or later. One that does not wait races."
)
_GET = "auto kernel = klaunch::kernel::get(device, my_kernel);"
_EACH_STEP = "for (int t = 0; t < steps; ++t) {"
_EACH_KERNEL = "for (int k = 0; k < kernels; ++k)"


def demands(path: str, loop: Loop) -> list[str]:
    needs = []
    if path == "chevron":
        needs.append("Nothing: plain launches are as good as any way here.")
    elif path.startswith("replay"):
        needs.append(f"{_SAME_KERNELS} {_NO_READING} Arguments may change freely.")
        needs.append("A step's work goes to the queue, not the stream, and its memory outlives it.")
    elif path.startswith("graph"):
        needs.append(f"{_SAME_KERNELS} {_NO_READING}")
        needs.append(
            "The code knows which kernels get new arguments, and sets those nodes."
            if loop.changing
            else "No argument changes, pointers included; the memory behind them may."
        )
    else:
        needs.append("Each kernel is bound once, and its handle kept.")
    return needs + [_PDL] * (path in PDL_PATHS)


def code_lines(path: str, loop: Loop) -> list[str]:
    before = [] if path == "chevron" else [_GET]
    shape = "shape.with_dependent_launch()" if path in PDL_PATHS else "shape"
    if path == "chevron":
        step = [f"{_EACH_KERNEL} my_kernel<<<grid, block, 0, stream>>>(x, value(t, k));"]
    elif path.startswith("replay"):
        before.append("klaunch::replay step{stream};")
        step = [
            "step([&](klaunch::queue& queue) {",
            f"  {_EACH_KERNEL} klaunch::launch(queue, {shape}, kernel, x, value(t, k));",
            "});",
        ]
    elif path.startswith("graph"):
        before += [
            "klaunch::graph graph(device);",
            "std::vector<CUgraphNode> nodes, last;",
            f"{_EACH_KERNEL} {{",
            f"  nodes.push_back(graph.add_kernel(last, {shape}, kernel, x, value(0, k)));",
            "  last = {nodes.back()};",
            "}",
            "auto step = graph.instantiate();",
            "step.upload(stream);",
        ]
        patch = "for (int k : changing) step.set_kernel(nodes[k], shape, kernel, x, value(t, k));"
        step = [patch] * bool(loop.changing) + ["step.launch(stream);"]
    else:
        step = [f"{_EACH_KERNEL} klaunch::launch(stream, {shape}, kernel, x, value(t, k));"]
    step += ["stream.synchronize();"] * bool(loop.waits)
    return [*before, _EACH_STEP, *(f"  {line}" for line in step), "}"]
