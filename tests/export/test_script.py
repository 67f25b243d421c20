import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

from fitting.export.script import python_script
from tests.export.cases import CASES, fitted

RUN_EACH = """
import json, runpy, sys
for path in sys.argv[1:]:
    fit = runpy.run_path(path, run_name="__main__")["fit"]
    with open(path + ".json", "w") as file:
        json.dump([fit.params, fit.stderr, len(fit.data), fit.data.predictors], file)
"""


@pytest.fixture(scope="module")
def outcomes(tmp_path_factory):
    """One interpreter runs every script, from a folder with no data, and with a console that knows only ASCII."""
    folder, fits = tmp_path_factory.mktemp("scripts"), {}
    for case in CASES:
        analysis, table, fits[case] = fitted(case)
        (folder / case.__name__).write_text(python_script(analysis, table, fits[case]), encoding="utf-8")
    environment = os.environ | {"PYTHONPATH": str(Path(__file__).parents[2]), "PYTHONIOENCODING": "ascii"}
    command = [sys.executable, "-c", RUN_EACH, *(case.__name__ for case in CASES)]
    subprocess.run(command, cwd=folder, env=environment, check=True)
    return {case: (fit, json.loads((folder / f"{case.__name__}.json").read_text())) for case, fit in fits.items()}


@pytest.mark.parametrize("case", CASES)
def test_the_script_repeats_the_fit(case, outcomes):
    fit, (params, stderr, count, predictors) = outcomes[case]

    assert params == pytest.approx(fit.params, rel=1e-14)
    assert stderr == pytest.approx(fit.stderr, rel=1e-14, nan_ok=True)
    assert (count, tuple(predictors)) == (len(fit.data), fit.data.predictors)
