"""Tracks a target from its ranges to four beacons, with a particle filter in jitted stages."""

from itertools import cycle, islice

import jax
import jax.numpy as jnp
import numpy as np
from driver import Driver, jax_profiler

PARTICLES = 100_000
BEACONS = np.array([[-3, -3], [-3, 3], [3, -3], [3, 3]], dtype=np.float32)
MOTION_NOISE, RANGE_NOISE = 0.05, 0.2

State = tuple[jax.Array, jax.Array]


@jax.jit
def move(key: jax.Array, particles: jax.Array) -> jax.Array:
    return particles + MOTION_NOISE * jax.random.normal(key, particles.shape)


@jax.jit
def log_likelihood(particles: jax.Array, ranges: jax.Array) -> jax.Array:
    distances = jnp.linalg.norm(particles[:, None] - BEACONS, axis=2)
    return -0.5 * jnp.sum(((distances - ranges) / RANGE_NOISE) ** 2, axis=1)


@jax.jit
def resample(key: jax.Array, particles: jax.Array, weights: jax.Array) -> jax.Array:
    marks = (jnp.arange(PARTICLES) + jax.random.uniform(key)) / PARTICLES
    chosen = jnp.searchsorted(jnp.cumsum(weights), marks)
    return particles[jnp.minimum(chosen, PARTICLES - 1)]


def filter_step(state: State, ranges: np.ndarray) -> tuple[State, jax.Array]:
    key, particles = state
    key, move_key, resample_key = jax.random.split(key, 3)
    particles = move(move_key, particles)
    weights = jax.nn.softmax(log_likelihood(particles, ranges))
    estimate = jnp.sum(weights[:, None] * particles, axis=0)
    return (key, resample(resample_key, particles, weights)), estimate


def main() -> None:
    driver = Driver(["wider_jit"], round_steps=100, trace_steps=50, recorder=jax_profiler)
    random = np.random.default_rng(9)
    angles = np.linspace(0, 2 * np.pi, 256, endpoint=False)
    path = np.stack([np.cos(angles), np.sin(angles)], axis=1)
    true_ranges = np.linalg.norm(path[:, None] - BEACONS, axis=2)
    readings = cycle(random.normal(true_ranges, RANGE_NOISE).astype(np.float32))
    state = (jax.random.PRNGKey(9), jnp.asarray(random.normal(0, 1, (PARTICLES, 2))))
    track: list[jax.Array] = []
    step = jax.jit(filter_step) if driver.remedy == "wider_jit" else filter_step

    def run(steps: int) -> None:
        nonlocal state
        for ranges in islice(readings, steps):
            state, estimate = step(state, ranges)
            track.append(estimate)

    driver.drive(
        run, lambda: jax.block_until_ready(state), lambda: np.abs(jax.device_get(track)).sum()
    )


if __name__ == "__main__":
    main()
