import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose

import fitting

FIXTURES = Path(__file__).parent / "fixtures"
x = np.linspace(0, 10, 80)
y = 1 + 4 * np.exp(-((x - 4) ** 2)) + 0.02 * np.random.default_rng(0).standard_normal(80)
MODELS = [
    "`sin`*exp(-(x - e)^2/(2*λ^2)) - c",
    "4PL",
    fitting.Line(),
    fitting.Polynomial(10),
    fitting.Polynomial(35),
    fitting.Peaks("voigt", baseline=2),
    fitting.Peaks("emg"),
    fitting.Fourier(),
    fitting.SmoothingSpline(),
    fitting.CompressedSpline(0.1),
    fitting.ExtremaSpline(),
]


@pytest.mark.parametrize("model", MODELS, ids=repr)
def test_a_saved_model_gives_the_fits_values_derivatives_and_integrals(model):
    fit = fitting.fit(x, y, model)

    saved = fitting.load_model(fitting.save_model(fit))

    assert_allclose(saved.predict(x + 0.05), fit.predict(x + 0.05), rtol=1e-10, atol=1e-11)
    assert_allclose(saved.derivative(x + 0.05), fit.derivative(x + 0.05), rtol=1e-9, atol=1e-9)
    assert saved.integral(1, 9) == pytest.approx(fit.integral(1, 9).value, rel=1e-9)
    assert saved.equation("latex")


def test_dates_and_several_predictors_keep_their_meaning():
    table = pd.DataFrame({"when": pd.date_range("2026-03-01", periods=80, freq="h"), "air flow": x**2})
    fit = fitting.fit(table, y, fitting.MultipleLinear())

    saved = fitting.load_model(fitting.save_model(fit))

    assert_allclose(saved.predict(table), fit.predict(table))
    assert (saved.params, saved.stderr) == (fit.params, fit.stderr)


@pytest.mark.parametrize(
    ("kind", "curve"),
    [
        ("formula", lambda x: 5 * np.exp(-x / 2) + 1),
        ("pieces", lambda x: x**3 - x),
        ("chebyshev", lambda x: np.cos(20 * np.arccos(x))),
    ],
)
def test_files_of_version_1_open_for_ever(kind, curve):
    assert_allclose(fitting.load_model(FIXTURES / f"model-v1-{kind}.json").predict(x / 10), curve(x / 10), atol=1e-11)


@pytest.mark.parametrize(
    ("content", "says"),
    [
        (b"{", "damaged"),
        (b'{"format": "other"}', "not a Fitboard"),
        (b'{"format": "fitboard-model", "version": 2}', "newer"),
    ],
)
def test_other_files_are_refused(content, says):
    with pytest.raises(fitting.FittingError, match=says):
        fitting.load_model(content)


@settings(max_examples=200, derandomize=True, deadline=None)
@given(st.sampled_from(sorted(FIXTURES.glob("model-*"))), st.data())
def test_a_damaged_file_gives_a_model_or_a_fitting_error(path, data):
    content = part = json.loads(path.read_bytes())
    while True:
        key = data.draw(st.sampled_from(list(part) if isinstance(part, dict) else range(len(part))))
        if not (isinstance(part[key], dict | list) and part[key] and data.draw(st.booleans())):
            break
        part = part[key]
    part[key] = data.draw(st.sampled_from([None, "", "x", -1, 1e308, [], {}, [[1]], [1, 2], True]))

    try:
        saved = fitting.load_model(json.dumps(content).encode())
    except fitting.FittingError as error:
        assert str(error).endswith((".", "?"))
    else:
        assert saved.predict([0.5, 1]).shape == (2,)
