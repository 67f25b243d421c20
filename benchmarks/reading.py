"""Reading a long file with no options, beside pandas given the right ones.

Usage: python -m benchmarks.reading [SEED]
"""

from __future__ import annotations

import io
from functools import partial

import numpy as np
import pandas as pd
import pyarrow as pa

from benchmarks.timing import milliseconds, peak_bytes, print_table, race, seed_from_arguments
from fitting import read_table

PREAMBLE = "Messung 7\nTemperatur;21,5 °C\n\n"
SIZES = (250_000, 500_000, 1_000_000)


def logger_file(rows: int, seed: int) -> bytes:
    noise = np.random.default_rng(seed).normal(size=(rows, 2))
    body = "".join(f"{row / 1000:.3f};{230 + u:.6f};{i:.6f}\n" for row, (u, i) in enumerate(noise.tolist()))
    return (PREAMBLE + "t (s);U (V);I (A)\n" + body.replace(".", ",")).encode()


def with_pandas(data: bytes) -> pd.DataFrame:
    return pd.read_csv(io.BytesIO(data), sep=";", decimal=",", skiprows=PREAMBLE.count("\n"))


def peak_memory(data: bytes) -> int:
    """Python's peak plus Arrow's, which Python cannot see. Arrow's is the largest so far, so sizes must rise."""
    return peak_bytes(partial(read_table, data)) + pa.default_memory_pool().max_memory()


def measure(rows: int, seed: int) -> list[str]:
    data = logger_file(rows, seed)
    (ours, table), (theirs, expected) = race(partial(read_table, data), partial(with_pandas, data))
    pd.testing.assert_frame_equal(table, expected, check_exact=True)
    times = [milliseconds(ours), milliseconds(theirs), f"{ours / theirs:.2f}"]
    return [f"{rows:,}", f"{len(data) / 1e6:.0f} MB", *times, f"{peak_memory(data) / 1e6:.0f} MB"]


def main(seed: int) -> None:
    header = ["Rows", "File", "read_table", "pandas", "Ratio", "Peak memory"]
    print_table(header, (measure(rows, seed) for rows in SIZES))


if __name__ == "__main__":
    main(seed_from_arguments())
