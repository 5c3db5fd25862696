"""Fits a neural field to a pattern, with a jitted gradient and an update outside the jit."""

from itertools import cycle, islice, pairwise

import jax
import jax.numpy as jnp
import numpy as np
from driver import Driver, jax_profiler

WIDTHS = [32, 256, 256, 256, 1]
BATCH = 8192
LEARNING_RATE, MOMENTUM = 3e-3, 0.9

Layers = list[tuple[jax.Array, jax.Array]]
State = tuple[Layers, Layers]


@jax.jit
def encode(points: jax.Array) -> jax.Array:
    phases = (points[:, :, None] * 2.0 ** jnp.arange(8)).reshape(len(points), -1)
    return jnp.concatenate([jnp.sin(phases), jnp.cos(phases)], axis=1)


@jax.jit
@jax.value_and_grad
def loss_and_gradient(layers: Layers, hidden: jax.Array, targets: jax.Array) -> jax.Array:
    for weight, bias in layers[:-1]:
        hidden = jax.nn.gelu(hidden @ weight + bias)
    weight, bias = layers[-1]
    return jnp.mean(((hidden @ weight + bias)[:, 0] - targets) ** 2)


def train_step(state: State, points: jax.Array, targets: jax.Array) -> tuple[State, jax.Array]:
    layers, velocity = state
    loss, gradient = loss_and_gradient(layers, encode(points), targets)
    velocity = jax.tree.map(lambda old, new: MOMENTUM * old + new, velocity, gradient)
    layers = jax.tree.map(lambda value, change: value - LEARNING_RATE * change, layers, velocity)
    return (layers, velocity), loss


def main() -> None:
    driver = Driver(["wider_jit"], round_steps=80, trace_steps=40, recorder=jax_profiler)
    random = np.random.default_rng(8)
    layers = [
        (jnp.asarray(random.normal(0, inputs**-0.5, (inputs, outputs))), jnp.zeros(outputs))
        for inputs, outputs in pairwise(WIDTHS)
    ]
    state = (layers, jax.tree.map(jnp.zeros_like, layers))
    data = [
        (jnp.asarray(points), jnp.asarray(np.sin(5 * points[:, 0]) * np.cos(9 * points[:, 1])))
        for points in random.uniform(-1, 1, (16, BATCH, 2))
    ]
    batches = cycle(data)
    losses: list[float] = []
    step = jax.jit(train_step) if driver.remedy == "wider_jit" else train_step

    def run(steps: int) -> None:
        nonlocal state
        for points, targets in islice(batches, steps):
            state, loss = step(state, points, targets)
            losses.append(float(loss))

    driver.drive(run, lambda: jax.block_until_ready(state), lambda: sum(losses))


if __name__ == "__main__":
    main()
