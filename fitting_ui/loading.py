"""The heavy imports, made while the server starts and the first browser loads its own scripts."""

from concurrent.futures import Future, ThreadPoolExecutor
from functools import cache
from importlib import import_module
from types import ModuleType


@cache
def begin() -> Future[ModuleType]:
    """Wait for the result before importing the same modules, since two threads that do so can see them half made."""
    return ThreadPoolExecutor(1).submit(import_module, "fitting_ui.sharing.arrival")
