"""Fits a mixture of diagonal Gaussians by expectation-maximization, and logs the likelihood."""

from typing import NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
from driver import Driver, jax_profiler

POINTS, DIMENSIONS, COMPONENTS = 20_000, 16, 32
MINIMUM_VARIANCE = 1e-3


class Mixture(NamedTuple):
    weights: jax.Array
    means: jax.Array
    variances: jax.Array


@jax.jit
def expectation(mixture: Mixture, points: jax.Array) -> tuple[jax.Array, jax.Array]:
    distances = jnp.sum((points[:, None] - mixture.means) ** 2 / mixture.variances, axis=2)
    volumes = jnp.sum(jnp.log(2 * jnp.pi * mixture.variances), axis=1)
    log_joint = jnp.log(mixture.weights) - 0.5 * (distances + volumes)
    log_evidence = jax.nn.logsumexp(log_joint, axis=1, keepdims=True)
    return jnp.exp(log_joint - log_evidence), log_evidence.mean()


@jax.jit
def moments(shares: jax.Array, points: jax.Array) -> tuple[jax.Array, jax.Array, jax.Array]:
    return shares.sum(axis=0), shares.T @ points, shares.T @ points**2


def iterate(mixture: Mixture, points: jax.Array) -> tuple[Mixture, jax.Array]:
    shares, log_likelihood = expectation(mixture, points)
    counts, sums, squares = moments(shares, points)
    counts = counts + 1e-6  # A component may lose all its points.
    means = sums / counts[:, None]
    variances = jnp.maximum(squares / counts[:, None] - means**2, MINIMUM_VARIANCE)
    return Mixture(counts / POINTS, means, variances), log_likelihood


def main() -> None:
    driver = Driver(
        ["wider_jit", "fewer_waits"], round_steps=50, trace_steps=60, recorder=jax_profiler
    )
    random = np.random.default_rng(13)
    centres = random.normal(0, 1.5, (COMPONENTS, DIMENSIONS))
    samples = random.normal(centres[random.integers(COMPONENTS, size=POINTS)])
    points = jax.device_put(samples)
    weights = np.full(COMPONENTS, 1 / COMPONENTS)
    mixture = jax.device_put(Mixture(weights, samples[:COMPONENTS], np.ones_like(centres)))
    curve: list[float] = []
    step = jax.jit(iterate) if driver.remedy == "wider_jit" else iterate

    def run(steps: int) -> None:
        nonlocal mixture
        for _ in range(steps):
            mixture, log_likelihood = step(mixture, points)
            curve.append(float(log_likelihood))

    if driver.remedy == "fewer_waits":

        def run(steps: int) -> None:
            nonlocal mixture
            kept = []
            for _ in range(steps):
                mixture, log_likelihood = step(mixture, points)
                kept.append(log_likelihood)
            curve.extend(float(each) for each in kept)

    driver.drive(run, lambda: jax.block_until_ready(mixture), lambda: sum(curve))


if __name__ == "__main__":
    main()
