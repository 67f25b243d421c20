"""Timing a job beside its peers, and printing the results as a Markdown table."""

from __future__ import annotations

import secrets
import statistics
import sys
import time
import tracemalloc
from collections.abc import Callable, Iterable, Sequence
from typing import Any


def seed_from_arguments() -> int:
    """The seed on the command line, or a fresh one, so that nothing is tuned to its inputs."""
    seed = int(sys.argv[1]) if sys.argv[1:] else secrets.randbelow(10**6)
    print(f"Seed {seed}\n")
    return seed


def race(*jobs: Callable[[], Any], rounds: int = 5) -> list[tuple[float, Any]]:
    """Each job's median seconds, and its result. The jobs take turns, so that a busy moment slows them alike."""
    results = [job() for job in jobs]
    seconds: list[list[float]] = [[] for _ in jobs]
    for _ in range(rounds):
        for job, times in zip(jobs, seconds):
            began = time.perf_counter()
            job()
            times.append(time.perf_counter() - began)
    return list(zip(map(statistics.median, seconds), results))


def peak_bytes(job: Callable[[], Any]) -> int:
    tracemalloc.start()
    job()
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    return peak


def milliseconds(seconds: float) -> str:
    return f"{1000 * seconds:,.{(seconds < 0.01) + (seconds < 0.001)}f} ms"


def print_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    for row in (header, ["---"] * len(header)):
        print("|", " | ".join(row), "|")
    for cells in rows:
        print("|", " | ".join(map(str, cells)), "|", flush=True)
