"""Paths that lose, repeat or reorder launches on purpose must be caught."""

import pytest

from support import measure, strict_json

SUITES = ["enqueue", "device", "throughput", "round_trip"]


def errors_of(case_filter, stand_in=None):
    process = measure(case_filter, stand_in=stand_in)
    assert process.returncode == 1, process.stderr
    by_case = {}
    for row in strict_json()["benchmarks"]:
        by_case[row["run_name"].removesuffix("/manual_time")] = row.get("error_message")
    return by_case


def test_one_dropped_launch_is_an_error_in_every_suite():
    errors = errors_of("/(dropping|kernel_get)/(count|empty)$", stand_in="plain")
    for suite, launches in zip(SUITES, [512, 256, 1664, 40], strict=True):
        for kernel in ("count", "empty"):
            assert f"ran {launches - 1} of {launches}" in errors[f"{suite}/dropping/{kernel}"]
            assert errors[f"{suite}/kernel_get/{kernel}"] is None


def test_extra_launches_and_short_captures_are_errors():
    errors = errors_of("enqueue/(repeating|short_graph)/count", stand_in="plain")
    assert "ran 514 of 512" in errors["enqueue/repeating/count"]
    assert "holds 127 of 128" in errors["enqueue/short_graph/count"]


@pytest.mark.usefixtures("gpu")
def test_on_the_gpu_every_kernel_shows_a_dropped_or_repeated_launch():
    errors = errors_of("/(dropping|repeating)/(count|empty|spin|axpy|stencil)$")
    assert len(errors) == len(SUITES) * 2 * 5
    assert all(str(message).startswith("validation of") for message in errors.values()), errors


@pytest.mark.usefixtures("gpu")
def test_on_the_gpu_the_stencil_shows_a_swap_that_a_count_cannot():
    errors = errors_of("/swapping/(count|stencil)$")
    for suite in SUITES:
        assert "the CPU reference gives" in errors[f"{suite}/swapping/stencil"]
        assert errors[f"{suite}/swapping/count"] is None
