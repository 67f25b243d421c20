import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

from fitting import FittingError
from fitting.tables.derived import DerivedColumn, with_columns

T, K = np.array([250.0, 300, 400]), np.array([1.0, 0, 8])
TABLE = pd.DataFrame({"T (K)": T, "k": K, "2 theta": [1.0, 2, 3], "label": ["a", "b", "c"]})


@pytest.mark.parametrize(
    ("formula", "name", "values"),
    [
        ("1/T", "1/T", 1 / T),
        ("ln(k)", "ln(k)", [0, np.nan, np.log(8)]),
        ("C = T - 273.15", "C", T - 273.15),
        ("`2 theta`*k", "`2 theta`*k", [1, 0, 24]),
        ("0.5", "0.5", [0.5] * 3),
    ],
)
def test_a_formula_gives_a_named_column(formula, name, values):
    assert_allclose(with_columns(TABLE, [DerivedColumn.for_table(TABLE, formula)])[name], values)
    assert name not in TABLE


def test_a_column_may_use_an_earlier_one():
    table = with_columns(TABLE, [DerivedColumn("u", "2*k"), DerivedColumn("v", "u + 1")])
    assert_allclose(table["v"], 2 * K + 1)


@pytest.mark.parametrize(
    ("formula", "words"),
    [("1/Q", "no column Q"), ("k", "already"), ("ln(-T)", "every row"), ("2*label", "text"), (" ", "empty")],
)
def test_a_column_that_cannot_be_made_is_refused(formula, words):
    with pytest.raises(FittingError, match=words):
        DerivedColumn.for_table(TABLE, formula)
