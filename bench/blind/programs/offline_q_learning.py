"""Learns action values from logged transitions by double Q-learning with Optax, and logs them."""

from itertools import pairwise

import jax
import jax.numpy as jnp
import numpy as np
import optax
from driver import Driver, jax_profiler

TRANSITIONS, BATCH = 50_000, 256
FEATURES, HIDDEN, ACTIONS = 8, 128, 4
DISCOUNT, TARGET_RATE = 0.9, 0.005

Layers = list[tuple[jax.Array, jax.Array]]
Arrays = dict[str, jax.Array]
State = tuple[jax.Array, Layers, Layers, optax.OptState]

optimizer = optax.chain(optax.clip_by_global_norm(10.0), optax.adam(3e-4))
optimizer_update = jax.jit(optimizer.update)


def action_values(layers: Layers, hidden: jax.Array) -> jax.Array:
    for weight, bias in layers[:-1]:
        hidden = jax.nn.relu(hidden @ weight + bias)
    weight, bias = layers[-1]
    return hidden @ weight + bias


@jax.jit
def sample(key: jax.Array, replay: Arrays) -> Arrays:
    rows = jax.random.randint(key, (BATCH,), 0, TRANSITIONS)
    return {name: column[rows] for name, column in replay.items()}


@jax.jit
def bootstrap(online: Layers, target: Layers, batch: Arrays) -> jax.Array:
    greedy = action_values(online, batch["after"]).argmax(axis=1)
    future = action_values(target, batch["after"])[jnp.arange(BATCH), greedy]
    return batch["reward"] + DISCOUNT * future


@jax.jit
@jax.value_and_grad
def loss_and_gradient(online: Layers, batch: Arrays, returns: jax.Array) -> jax.Array:
    taken = action_values(online, batch["before"])[jnp.arange(BATCH), batch["action"]]
    return optax.huber_loss(taken, returns).mean()


def learn(state: State, replay: Arrays) -> tuple[State, Arrays]:
    key, online, target, optimizer_state = state
    key, sample_key = jax.random.split(key)
    batch = sample(sample_key, replay)
    returns = bootstrap(online, target, batch)
    loss, gradient = loss_and_gradient(online, batch, returns)
    updates, optimizer_state = optimizer_update(gradient, optimizer_state, online)
    online = optax.apply_updates(online, updates)
    target = optax.incremental_update(online, target, TARGET_RATE)
    return (key, online, target, optimizer_state), {"loss": loss, "return": returns.mean()}


def main() -> None:
    driver = Driver(
        ["wider_jit", "fewer_waits"], round_steps=30, trace_steps=40, recorder=jax_profiler
    )
    random = np.random.default_rng(12)
    before = random.normal(size=(TRANSITIONS, FEATURES))
    action = random.integers(ACTIONS, size=TRANSITIONS)
    after = 0.9 * before + random.normal(0, 0.3, (ACTIONS, FEATURES))[action]
    reward = np.exp(-np.mean(after**2, axis=1))
    replay = jax.device_put({"before": before, "action": action, "after": after, "reward": reward})
    layers = jax.device_put(
        [
            (random.normal(0, inputs**-0.5, (inputs, outputs)), np.zeros(outputs))
            for inputs, outputs in pairwise([FEATURES, HIDDEN, HIDDEN, ACTIONS])
        ]
    )
    state = (jax.random.PRNGKey(12), layers, layers, optimizer.init(layers))
    history: list[dict[str, float]] = []
    step = jax.jit(learn) if driver.remedy == "wider_jit" else learn

    def advance() -> Arrays:
        nonlocal state
        state, metrics = step(state, replay)
        return metrics

    def log(metrics: Arrays) -> None:
        history.append({name: float(value) for name, value in metrics.items()})

    def run(steps: int) -> None:
        for _ in range(steps):
            log(advance())

    if driver.remedy == "fewer_waits":

        def run(steps: int) -> None:
            kept = [advance() for _ in range(steps)]
            for metrics in kept:
                log(metrics)

    driver.drive(
        run, lambda: jax.block_until_ready(state), lambda: sum(row["return"] for row in history)
    )


if __name__ == "__main__":
    main()
