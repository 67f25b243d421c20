"""Tables that are not one point to a row get a note, and ordinary ones do not."""

import numpy as np
import pytest

from fitting import read_table

ARRANGEMENTS = {"packed", "series-in-rows", "side-by-side", "settings"}
CURVE = np.round(100 * np.exp(-np.arange(60) / 25), 2)


def lines(rows):
    return "".join(",".join(map(str, row)) + "\n" for row in rows)


def doubts(text):
    return {note.code for note in read_table(text.encode()).attrs["notes"]} & ARRANGEMENTS


@pytest.mark.parametrize(
    ("text", "code"),
    [
        ("##XYDATA=(X++(Y..Y))\n400 7 9 4\n403 8 2 6\n406 1 5 3\n##END=\n", "packed"),
        (lines(CURVE.reshape(-1, 6)), "packed"),
        (lines(np.column_stack([400 + np.arange(60), CURVE]).reshape(-1, 1)), "packed"),
        ("t,0,5,10,20,40\nA,9.1,7.2,5.5,3.3,1.2\nB,8.8,7.9,6.1,4.0,2.2\n", "series-in-rows"),
        ("0.5,1.5,2.5,3.5,4.5\n9.1,7.2,5.5,3.3,1.2\n", "series-in-rows"),
        ("Cycle,1,2,3,4\nTime [s],0,60,120,180\n" + "A1,0.4,0.2,0.3,0.1\n" * 9, "series-in-rows"),
        ("t,U,,f,I\n1,2.5,,10,7\n2,3.5,,20,8\n3,5.5,,30,6\n", "side-by-side"),
        ("t,U,t,U\n1,2.5,10,7\n2,3.5,20,8\n3,5.5,30,6\n", "side-by-side"),
        ("".join(f"Channel {channel} gain: {channel % 3}\n" for channel in range(8)), "settings"),
    ],
)
def test_an_unusual_arrangement_is_named(text, code):
    assert doubts(text) == {code}


@pytest.mark.parametrize("names", [True, False])
@pytest.mark.parametrize(("rows", "columns"), [(40, 1), (40, 2), (40, 8), (6, 12)])
def test_curves_down_the_columns_raise_no_doubt(rows, columns, names):
    x = np.arange(rows) + 0.5
    table = np.column_stack([x, *(50 + height * CURVE[:rows] for height in range(1, columns))])
    heading = [["x", *(f"y{column}" for column in range(1, columns))]] * names

    assert not doubts(lines([*heading, *table]))


def test_numbers_as_names_raise_no_doubt_while_x_runs_down():
    assert not doubts("nm,10,20,30,40,50,60\n" + lines([400 + row, *CURVE[row : row + 6]] for row in range(5)))
