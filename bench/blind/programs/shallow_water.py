"""Spreads a wave over a rotating, periodic basin, by Runge-Kutta around a jitted tendency."""

import jax
import jax.numpy as jnp
import numpy as np
from driver import Driver, jax_profiler

CELLS = 512
SPACING, TIME_STEP = 1.0, 0.05
GRAVITY, CORIOLIS, VISCOSITY = 9.81, 0.01, 0.05


def slope(field: jax.Array, axis: int) -> jax.Array:
    return (jnp.roll(field, -1, axis) - jnp.roll(field, 1, axis)) / (2 * SPACING)


def laplacian(field: jax.Array) -> jax.Array:
    around = sum(jnp.roll(field, shift, axis) for shift in (-1, 1) for axis in (0, 1))
    return (around - 4 * field) / SPACING**2


@jax.jit
def tendency(state: jax.Array) -> jax.Array:
    depth, east, north = state

    def transport(velocity: jax.Array) -> jax.Array:
        advection = east * slope(velocity, 1) + north * slope(velocity, 0)
        return VISCOSITY * laplacian(velocity) - advection

    return jnp.stack(
        [
            -slope(depth * east, 1) - slope(depth * north, 0),
            transport(east) - GRAVITY * slope(depth, 1) + CORIOLIS * north,
            transport(north) - GRAVITY * slope(depth, 0) - CORIOLIS * east,
        ]
    )


def runge_kutta(state: jax.Array) -> jax.Array:
    first = tendency(state)
    second = tendency(state + TIME_STEP / 2 * first)
    third = tendency(state + TIME_STEP / 2 * second)
    fourth = tendency(state + TIME_STEP * third)
    return state + TIME_STEP / 6 * (first + 2 * second + 2 * third + fourth)


def main() -> None:
    driver = Driver(["wider_jit"], round_steps=60, trace_steps=50, recorder=jax_profiler)
    rows, columns = np.indices((CELLS, CELLS)) - CELLS // 2
    initial = np.zeros((3, CELLS, CELLS), dtype=np.float32)
    initial[0] = 1 + 0.1 * np.exp(-(rows**2 + columns**2) / 400)
    state = jnp.asarray(initial)
    step = jax.jit(runge_kutta) if driver.remedy == "wider_jit" else runge_kutta

    def run(steps: int) -> None:
        nonlocal state
        for _ in range(steps):
            state = step(state)

    driver.drive(
        run, lambda: jax.block_until_ready(state), lambda: np.abs(np.asarray(state)[1:]).sum()
    )


if __name__ == "__main__":
    main()
