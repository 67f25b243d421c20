import numpy as np
import pytest

import fitting


@pytest.mark.parametrize("names", ["x,y", "T (°C),U (µV)", "λ / nm,Δε", "Länge,Größe"])
@pytest.mark.parametrize("rows", [3, 10, 300])
def test_utf_8_with_unicode_minus_signs_needs_no_mark(names, rows):
    values = -np.random.default_rng(rows).random(rows).round(3)
    text = names + "".join(f"\n{row},{value:.3f}" for row, value in enumerate(values)).replace("-", "−")

    table = fitting.read_table(text.encode())

    assert ",".join(table) == names and table.iloc[:, 1].tolist() == values.tolist()
