import numpy as np
import pandas as pd
import pytest

from fitting.tables.roles import Roles, axis_label, propose_roles

RISING = [0.1, 0.2, 0.4, 0.8]
COUNTER = [1.0, 2.0, 3.0, 4.0]
NOISY = [5.0, 3.0, 9.0, 4.0]
SMALL = [0.1, 0.1, 0.1, 0.1]


@pytest.mark.parametrize(
    ("columns", "roles"),
    [
        ({"a": RISING, "b": NOISY}, Roles("a", "b")),
        ({"y": NOISY, "x": RISING}, Roles("x", "y")),
        ({"mass": NOISY, "note": list("abcd")}, Roles(None, "mass")),
        ({"note": list("abcd")}, Roles()),
        ({"index": COUNTER, "b": NOISY}, Roles("index", "b")),
        ({"index": COUNTER, "a": RISING, "b": NOISY}, Roles("a", "b")),
        ({"day": COUNTER, "a": RISING, "b": NOISY}, Roles("day", "a")),
        ({"gain": SMALL, "none": [np.nan] * 4, "a": RISING, "b": NOISY}, Roles("a", "b")),
        ({"U": NOISY, "Time (s)": RISING}, Roles("Time (s)", "U")),
        ({"U": NOISY, "at": pd.date_range("2026", periods=4)}, Roles("at", "U")),
        ({"x": RISING, "y": NOISY, "dy": SMALL, "dx": SMALL}, Roles("x", "y", "dy", "dx")),
        ({"t": RISING, "t_err": SMALL, "U (V)": NOISY, "σ (V)": SMALL}, Roles("t", "U (V)", "σ (V)", "t_err")),
        ({"t": RISING, "a": NOISY, "b": NOISY, "b error": SMALL}, Roles("t", "a")),
        ({"t": RISING, "a": NOISY, "signal": SMALL}, Roles("t", "a")),
        ({"t": RISING, "a": NOISY, "error": [0.1, -0.1, 0, 0.2]}, Roles("t", "a")),
        ({"strain": RISING, "sigma": NOISY}, Roles("strain", "sigma")),
    ],
)
def test_roles_follow_names_and_content(columns, roles):
    assert propose_roles(pd.DataFrame(columns)) == roles


@pytest.mark.parametrize(
    ("name", "label"),
    [("Mass", "Mass (s)"), ("s", "s (s)"), ("t [s]", "t [s]"), ("t/s", "t/s"), ("t (s) 2", "t (s) 2")],
)
def test_an_axis_label_has_its_unit_once(name, label):
    table = pd.DataFrame({name: RISING})
    table.attrs["units"] = {name: "s"}
    assert axis_label(table, name) == label
