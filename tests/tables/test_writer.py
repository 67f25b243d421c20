import csv

import numpy as np
import pandas as pd
import pytest

from fitting import read_table
from fitting.tables.writer import to_csv


@pytest.mark.parametrize("width", [1, 2, 5])
@pytest.mark.parametrize("seed", range(5))
def test_numbers_survive_the_round_trip(width, seed):
    rng = np.random.default_rng(seed)
    values = rng.normal(size=(30, width)) * 10.0 ** rng.integers(-300, 300, size=(30, width))
    values[rng.random(values.shape) < 0.2] = np.nan
    values[3:7, 0] = [1.234, 950, np.inf, 5e-324]
    table = pd.DataFrame(values, columns=["T (°C)", "a, b", 'Z"', "d", "e"][:width])

    pd.testing.assert_frame_equal(read_table(to_csv(table)), table, check_exact=True)


def test_text_cannot_run_as_a_formula_and_negative_numbers_stay_numbers():
    table = pd.DataFrame({"=name": ["=1+1", "+a", "-a", "@a", "a"], "y": [-1.5] * 5})

    rows = list(csv.reader(to_csv(table).decode("utf-8-sig").splitlines()))

    assert [row[0] for row in rows] == ["'=name", "'=1+1", "'+a", "'-a", "'@a", "a"]
    assert {row[1] for row in rows[1:]} == {"-1.5"}
