import math

import pytest

from fitting.rounding import plus_minus


@pytest.mark.parametrize(
    ("value", "error", "text"),
    [
        (9.81234, 0.0456, "9.812 ± 0.046"),
        (9.81234, 0.0996, "9.81 ± 0.10"),
        (12345.6, 234, "12350 ± 230"),
        (-0.0004, 0.5, "0.00 ± 0.50"),
        (1.23456e-9, 3.4e-12, "1.2346e-9 ± 0.0034e-9"),
        (6.02214e23, 1.2e20, "6.0221e23 ± 0.0012e23"),
        (2.0, 3e-17, "2 ± 3.0e-17"),
        (1.5, math.nan, "1.5 ± unknown"),
        (1.5, math.inf, "1.5 ± unknown"),
    ],
)
def test_a_value_is_rounded_to_two_digits_of_its_error(value, error, text):
    assert plus_minus(value, error) == text
