"""Exported equations are run, compiled and recalculated, and must give the curve to 1e-9 of its range."""

import os
import shutil
import subprocess

import numpy as np
import pytest
import xlsxwriter
from numpy.testing import assert_allclose
from python_calamine import CalamineWorkbook

import fitting
from fitting.formula.functions import FUNCTIONS
from fitting.formula.parser import parse
from fitting.formula.program import evaluate

x = np.linspace(0, 10, 41)
noise = np.random.default_rng(0).standard_normal(41)
bell = 1 + 4 * np.exp(-((x - 4) ** 2)) + 0.02 * noise
stamps, many = 1.7e9 + 0.37 + 6.1 * x, np.linspace(1, 3, 200)
EVERY_FUNCTION = " + ".join(
    f"{name}({'x + 1' if name == 'acosh' else 'x/21 + 0.1'}{', 0.3' * (function.arity - 1)})"
    for name, function in FUNCTIONS.items()
    if name != "lambertw"
)
CASES = {
    "line on timestamps": (stamps, bell, fitting.Line()),
    "constant": (x, bell, fitting.Polynomial(0)),
    "parabola": (x, bell, fitting.Polynomial(2)),
    "degree 10 on timestamps": (stamps, bell, fitting.Polynomial(10)),
    "degree 45": (many, np.sin(20 * many), fitting.Polynomial(45)),
    "peak on timestamps": (stamps, bell, "a*exp(-(x - m)^2/(2*s^2)) + c"),
    "minus and power": (x, bell, "-x^2*a + b*2^-x - c/(x + 1)^2"),
    "awkward names": (x, bell, 'lambda*x + `int` + I*x^2 + `a b"); rm`*sin(x) + τ*cos(x) + np*sqrt(x) + y0*x^3'),
    "dose of zero": (x, 1 + x**2 / (9 + x**2) + 0.01 * noise, "4PL"),
    "steep logistic": (x, np.tanh(300 * (x - 5.001)) + 0.001 * noise, "a/(1 + exp(-600*(x - 5.001))) + c"),
    "gate": (x, bell, "a*step(x - 3.1)*sqrt(x - 3.1) + c"),
    "every function": (x, bell, f"a*({EVERY_FUNCTION}) + b*erfcx(5*x)"),
    "tailing peak": (x, bell, fitting.Peaks("emg", baseline=1)),
    "voigt": (x, bell, "a*voigt(x - 4, 0.5, 0.2) + b*voigt(x - 4, 0.5, 0) + c*voigt(x - 4, 0.01, 1)"),
    "lambert": (x, bell, "a*lambertw(x^2 - 0.3)"),
    "several predictors": ({"air flow": x, "x": noise}, bell, fitting.MultipleLinear()),
    "fourier": (x, bell, fitting.Fourier()),
    "b-splines": (stamps, bell, fitting.BSplines(12)),
    "smoothing": (x, bell, fitting.SmoothingSpline()),
    "extrema": (x, bell, fitting.ExtremaSpline()),
    "monotone": (stamps, bell, fitting.InterpolatingSpline("monotone")),
}
NOT_IN_SHEETS = {"voigt", "lambert"}


def program(name):
    path = shutil.which(name)
    if not path:
        (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)(f"{name} is not on PATH.")
    return path


def fitted(name):
    """The fit, and rows of x: at the data, between them, and a little beyond the last."""
    fit = fitting.fit(*CASES[name])
    points = fit.data.x
    return fit, np.hstack([points, points + np.diff(points, append=points[:, -1:] * 2 - points[:, -2:-1]) / 3])


def assert_reproduces(values, fit, points):
    expected = fit.predict(dict(zip(fit.data.predictors, points)))
    assert_allclose(values, expected, rtol=1e-14, atol=1e-9 * np.ptp(expected), err_msg=fit.name)


def run_python(source):
    namespace = {}
    exec(source, namespace)
    return namespace["f"]


@pytest.mark.parametrize("name", CASES)
def test_python(name):
    fit, points = fitted(name)

    assert_reproduces(run_python(fit.equation("python"))(*points), fit, points)


@pytest.mark.parametrize("name", CASES)
def test_c(name, tmp_path):
    fit, points = fitted(name)
    calls = "".join(f'printf("%.17g ", f({", ".join(map(repr, row))}));' for row in points.T.tolist())
    (tmp_path / "f.c").write_text(f"{fit.equation('c')}\n#include <stdio.h>\nint main(void) {{ {calls} }}")

    subprocess.run([program("cc"), "-std=c99", "-Wall", "-Werror", "f.c", "-lm"], cwd=tmp_path, check=True)

    assert_reproduces(np.array(subprocess.check_output([tmp_path / "a.out"]).split(), float), fit, points)


def test_spreadsheet(tmp_path):
    cases = {name: fitted(name) for name in CASES if name not in NOT_IN_SHEETS}
    with xlsxwriter.Workbook(tmp_path / "in.xlsx", {"use_future_functions": True}) as book:
        for name, (fit, points) in cases.items():
            sheet, formula = book.add_worksheet(name), fit.equation("excel")
            for row, point in enumerate(points.T, 1):
                # The workbook's writer keeps 16 digits, and a timestamp has more.
                for column, value in enumerate(point):
                    sheet.write_formula(row, column, f"={np.floor(value):.0f}+{value % 1:.15f}", value="")
                sheet.write_formula(row, 2, formula.replace("A2", f"A{row + 1}").replace("B2", f"B{row + 1}"), value="")
    profile = f"-env:UserInstallation={(tmp_path / 'profile').as_uri()}"

    subprocess.run(
        [program("soffice"), profile, "--headless", "--convert-to", "ods", "in.xlsx"], cwd=tmp_path, check=True
    )

    book = CalamineWorkbook.from_path(tmp_path / "in.ods")
    for name, (fit, points) in cases.items():
        assert_reproduces(np.array([row[-1] for row in book.get_sheet_by_name(name).to_python()], float), fit, points)


@pytest.mark.parametrize("name", NOT_IN_SHEETS)
def test_a_function_that_spreadsheets_lack_is_refused(name):
    with pytest.raises(fitting.FittingError, match=f"no {name}"):
        fitted(name)[0].equation("excel")


@pytest.mark.parametrize("name", ["degree 10 on timestamps", "peak on timestamps", "minus and power", "dose of zero"])
def test_text_with_numbers_reads_back_as_the_curve(name):
    fit, points = fitted(name)

    assert_reproduces(evaluate(parse(fit.equation("text", numbers=True)).tree, {"x": points[0]}), fit, points)


@pytest.mark.parametrize(
    "model", ["a*exp(-(x - m)^2/(2*s^2)) + c", fitting.Polynomial(3), fitting.BSplines(8)], ids=repr
)
def test_the_formulas_of_the_derivative_and_the_integral(model):
    fit, beyond = fitting.fit(x, bell, model), np.linspace(-1, 11, 30)

    slope, primitive = (run_python(fit.equation("python", order)) for order in (1, -1))

    assert_allclose(slope(beyond), fit.derivative(beyond), atol=1e-12)
    assert primitive(11) - primitive(-1) == pytest.approx(fit.integral(-1, 11).value)


def test_formulas_with_names_are_tidy():
    fit = fitting.fit(x, np.exp(-x), "a*exp(-x/tau) + c")

    assert fit.equation("text", 1) == "y′ = -a*exp(-x/tau)/tau"
    assert fit.equation("text", -1) == "integral of y = -a*tau*exp(-x/tau) + c*x + constant"
    with pytest.raises(fitting.FittingError, match="no closed form"):
        fitting.fit(x, bell, "a*sin(x^2)").equation(order=-1)
