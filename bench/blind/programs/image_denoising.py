"""Denoises an image by total variation (Chambolle's iteration), and logs how much it changes."""

import cupy
import numpy as np
from driver import Driver

SIDE = 1024
WEIGHT, STEP_SIZE = 0.2, 0.125


def main() -> None:
    driver = Driver(["graph", "fewer_waits"], round_steps=200, trace_steps=50)
    random = np.random.default_rng(6)
    tiles = np.kron(random.random((16, 16)), np.ones((SIDE // 16, SIDE // 16)))
    noisy = cupy.asarray((tiles + random.normal(0, 0.1, tiles.shape)).astype(np.float32))
    image = noisy.copy()
    dual_down, dual_right = cupy.zeros_like(noisy), cupy.zeros_like(noisy)
    changes: list[float] = []

    def step() -> cupy.ndarray:
        down, right = cupy.zeros_like(image), cupy.zeros_like(image)
        down[:-1] = image[1:] - image[:-1]
        right[:, :-1] = image[:, 1:] - image[:, :-1]
        scale = 1 + STEP_SIZE / WEIGHT * cupy.sqrt(down * down + right * right)
        cupy.divide(dual_down + STEP_SIZE * down, scale, out=dual_down)
        cupy.divide(dual_right + STEP_SIZE * right, scale, out=dual_right)
        updated = noisy + dual_down + dual_right
        updated[1:] -= dual_down[:-1]
        updated[:, 1:] -= dual_right[:, :-1]
        change = cupy.abs(updated - image).sum()
        image[...] = updated
        return change

    def run(steps: int) -> None:
        for _ in range(steps):
            changes.append(float(step()))

    if driver.remedy == "fewer_waits":

        def run(steps: int) -> None:
            kept = [step() for _ in range(steps)]
            changes.extend(float(each) for each in kept)

    if driver.remedy == "graph":
        pool = cupy.cuda.MemoryPool()
        with cupy.cuda.Stream() as stream, cupy.cuda.using_allocator(pool.malloc):
            changes.append(float(step()))
            stream.begin_capture()
            output = step()
            graph = stream.end_capture()

        def run(steps: int) -> None:
            with stream:  # So that each read comes after its launch.
                for _ in range(steps):
                    graph.launch(stream)
                    changes.append(float(output))

    driver.drive(run, cupy.cuda.runtime.deviceSynchronize, lambda: sum(changes))


if __name__ == "__main__":
    main()
