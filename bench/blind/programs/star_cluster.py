"""Integrates a star cluster in a galaxy's halo by leapfrog, with all pairs of forces."""

import cupy
import numpy as np
from driver import Driver

STARS, THREADS = 4096, 128
TIME_STEP = 5e-4

GRAVITY = r"""
extern "C" __global__ void gravity(const float* position, float* acceleration, int stars) {
  const int star = blockIdx.x * blockDim.x + threadIdx.x;
  if (star >= stars) return;
  const float x = position[3 * star], y = position[3 * star + 1], z = position[3 * star + 2];
  float ax = 0, ay = 0, az = 0;
  for (int other = 0; other < stars; ++other) {
    const float dx = position[3 * other] - x;
    const float dy = position[3 * other + 1] - y;
    const float dz = position[3 * other + 2] - z;
    const float inverse = rsqrtf(dx * dx + dy * dy + dz * dz + 0.01f);
    const float pull = inverse * inverse * inverse;
    ax += pull * dx;
    ay += pull * dy;
    az += pull * dz;
  }
  acceleration[3 * star] = ax / stars;
  acceleration[3 * star + 1] = ay / stars;
  acceleration[3 * star + 2] = az / stars;
}
"""


def main() -> None:
    driver = Driver(["graph"], round_steps=200, trace_steps=50)
    random = np.random.default_rng(7)
    position = cupy.asarray(random.normal(0, 1, (STARS, 3)).astype(np.float32))
    velocity = cupy.asarray(random.normal(0, 0.3, (STARS, 3)).astype(np.float32))
    acceleration = cupy.zeros_like(position)
    gravity = cupy.RawKernel(GRAVITY, "gravity")

    def step() -> None:
        nonlocal position, velocity
        position += 0.5 * TIME_STEP * velocity
        gravity((STARS // THREADS,), (THREADS,), (position, acceleration, np.int32(STARS)))
        radius_squared = (position * position).sum(axis=1, keepdims=True)
        halo = -0.5 * position / (radius_squared + 1)
        velocity += TIME_STEP * (acceleration + halo)
        position += 0.5 * TIME_STEP * velocity

    def run(steps: int) -> None:
        for _ in range(steps):
            step()

    if driver.remedy == "graph":
        pool = cupy.cuda.MemoryPool()
        with cupy.cuda.Stream() as stream, cupy.cuda.using_allocator(pool.malloc):
            step()
            stream.begin_capture()
            step()
            graph = stream.end_capture()

        def run(steps: int) -> None:
            for _ in range(steps):
                graph.launch(stream)

    driver.drive(run, cupy.cuda.runtime.deviceSynchronize, lambda: float((velocity**2).sum()))


if __name__ == "__main__":
    main()
