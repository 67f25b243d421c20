"""Many visitors at once: `python -m benchmarks.load`.

It starts a server of its own on the loopback address. Each visitor opens a link to data of their own, and then edits
the formula every few seconds, in a way that no cache has seen. The visitors speak Streamlit's protocol directly, so
the times run from sending the edit to the end of the page, without the browser's drawing.
"""

from __future__ import annotations

import argparse
import asyncio
import random
import sys
import time
from dataclasses import dataclass, field

import numpy as np
import psutil
from streamlit.proto.Alert_pb2 import Alert
from streamlit.proto.BackMsg_pb2 import BackMsg
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg
from websockets.asyncio.client import ClientConnection, connect
from websockets.exceptions import WebSocketException

from benchmarks import serving
from fitting.analysis import Analysis, Source
from fitting.analysis.model_choice import ModelChoice
from fitting.analysis.saved.document import Saved
from fitting.tables.synthetic import Recipe
from fitting_ui.sharing import links

POINTS = 1000
PAUSE_SECONDS = 2.0, 5.0
SLOWEST_SECONDS = 1.0
"""For the 95th percentile."""
MOST_GROWTH = 0.05
"""Of the server's memory, from the third quarter of the run to the last."""


@dataclass
class Record:
    seconds: list[float] = field(default_factory=list)
    errors: list[str] = field(default_factory=list)
    megabytes: list[float] = field(default_factory=list)
    processor_seconds: float = 0.0


def link_query(seed: int) -> str:
    recipe = Recipe(count=POINTS, seed=seed)
    table, model = recipe.table(), ModelChoice("Formula").with_settings(text=recipe.formula)
    analysis = Analysis(Source.of(table, "Load", recipe), "x", "y", model=model)
    return links.create(Saved(analysis, table), "").address.removeprefix("?")


async def run_page(connection: ClientConnection, request: BackMsg) -> str:
    """Wait for the whole page, check that it shows a fit, and return the id of its formula box."""
    await connection.send(request.SerializeToString())
    box, fitted = "", False
    async with asyncio.timeout(serving.PATIENCE_SECONDS):
        while True:
            message = ForwardMsg.FromString(await connection.recv(decode=False))
            element = message.delta.new_element
            if element.HasField("exception") or element.alert.format == Alert.ERROR:
                raise RuntimeError(element.alert.body or "The page raised an exception.")
            box = element.text_input.id if element.text_input.label == "Formula" else box
            fitted |= "<td>tau" in element.html.body
            if message.HasField("script_finished") and message.script_finished == ForwardMsg.FINISHED_SUCCESSFULLY:
                break
    if not fitted:
        raise RuntimeError("The page showed no parameters.")
    return box


async def visit(port: int, seed: int, seconds: float, record: Record) -> None:
    chance, end, request = random.Random(seed), time.monotonic() + seconds, BackMsg()
    request.rerun_script.query_string = link_query(seed)
    await asyncio.sleep(chance.uniform(0, min(seconds, PAUSE_SECONDS[1])))
    try:
        address = f"{serving.root(port).replace('http', 'ws')}_stcore/stream"
        async with connect(address, max_size=None, proxy=None) as connection:
            box = await run_page(connection, request)
            while time.monotonic() < end:
                await asyncio.sleep(chance.uniform(*PAUSE_SECONDS))
                request, started = BackMsg(), time.monotonic()
                formula = f"a*exp(-(x - {chance.random():.6f})/tau) + c"
                request.rerun_script.widget_states.widgets.add(id=box, string_value=formula)
                await run_page(connection, request)
                record.seconds.append(time.monotonic() - started)
    except (RuntimeError, OSError, WebSocketException) as error:
        record.errors.append(repr(error))


async def measure(port: int, server: psutil.Process, visitors: int, seconds: int) -> Record:
    async def watch_memory() -> None:
        for _ in range(seconds):
            await asyncio.sleep(1)
            record.megabytes.append(server.memory_info().rss / 1e6)

    record = Record()
    await visit(port, visitors, 0, record)  # The first page ever also imports the app.
    before = sum(server.cpu_times()[:2])
    await asyncio.gather(watch_memory(), *(visit(port, seed, seconds, record) for seed in range(visitors)))
    record.processor_seconds = sum(server.cpu_times()[:2]) - before
    return record


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--visitors", type=int, default=20)
    parser.add_argument("--seconds", type=int, default=120)
    given, port = parser.parse_args(), serving.free_port()
    with serving.serve(port, "sqlite://") as server:
        record = asyncio.run(measure(port, psutil.Process(server.pid), given.visitors, given.seconds))
    median, slow, slowest = np.percentile(record.seconds or [np.nan], [50, 95, 100])
    quarters = [part.mean() for part in np.array_split(record.megabytes, 4)]
    print(f"{given.visitors} visitors, {given.seconds} s: {len(record.seconds)} refits, {len(record.errors)} errors")
    print(f"Median {median:.3f} s, 95th percentile {slow:.3f} s, slowest {slowest:.3f} s")
    print(f"The server computed for {record.processor_seconds:.0f} s")
    print("Memory in each quarter of the run:", ", ".join(f"{each:.0f} MB" for each in quarters))
    for error in record.errors:
        print(error)
    return 0 if not record.errors and slow < SLOWEST_SECONDS and quarters[3] < quarters[2] * (1 + MOST_GROWTH) else 1


if __name__ == "__main__":
    sys.exit(main())
