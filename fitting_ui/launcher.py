"""The `fitboard` command, which takes the options of `streamlit run`."""

import sys
from pathlib import Path

from streamlit.web import cli


def main() -> None:
    package = Path(__file__).parent
    # A wheel carries the app inside this package. In a checkout it lies beside it.
    folder = package / "app" if (package / "app").is_dir() else package.parent
    cli.main(["run", str(folder / "dashboard.py"), *sys.argv[1:]], prog_name="streamlit")
