"""A real server on this computer, for the load test and the browser tests."""

from __future__ import annotations

import os
import socket
import subprocess
import sys
import tempfile
import time
import urllib.request
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from fitting_ui.sharing.store import URL_VARIABLE

DASHBOARD = Path(__file__).parents[1] / "dashboard.py"
BASE_PATH = "lab/fitboard"
PATIENCE_SECONDS = 60


def free_port() -> int:
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def root(port: int) -> str:
    return f"http://127.0.0.1:{port}/{BASE_PATH}/"


@contextmanager
def serve(port: int, database_url: str, *options: str, script: Path = DASHBOARD) -> Iterator[subprocess.Popen[bytes]]:
    """The app under a base path, started from another folder. At the end it is killed without warning.

    FITBOARD_COMMAND names an installed `fitboard` to start instead of the checkout.
    """
    place = ["--server.address=127.0.0.1", f"--server.port={port}", f"--server.baseUrlPath={BASE_PATH}"]
    installed = os.environ.get("FITBOARD_COMMAND")
    program = [installed] if installed else [sys.executable, "-m", "streamlit", "run", str(script)]
    command = [*program, "--server.headless=true", *place, *options]
    environment = {**os.environ, URL_VARIABLE: database_url}
    with (
        tempfile.TemporaryDirectory() as folder,
        subprocess.Popen(command, cwd=folder, env=environment, stdout=subprocess.DEVNULL) as server,
    ):
        try:
            wait_for(server, port)
            yield server
        finally:
            server.kill()


def wait_for(server: subprocess.Popen[bytes], port: int) -> None:
    direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    deadline = time.monotonic() + PATIENCE_SECONDS
    while server.poll() is None and time.monotonic() < deadline:
        try:
            return direct.open(f"{root(port)}_stcore/health", timeout=5).close()
        except OSError:
            time.sleep(0.1)
    raise RuntimeError("The server did not start.")
