import hashlib
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from fitting import FittingError
from fitting_ui.sharing import links, store

WRITER = """
import hashlib, os
from fitting_ui.sharing import store
for _ in range(500):
    seed = os.urandom(8)
    print(store.put(hashlib.shake_128(seed).digest(300_000)).to_open, seed.hex(), flush=True)
"""


def test_only_the_private_key_deletes_and_nothing_is_left_on_disk(database):
    keys, other = store.put(b"secret readings" * 1000), store.put(b"other")
    assert keys.to_delete.encode() not in database.read_bytes()
    store.delete(keys.to_open)
    assert store.get(keys.to_open) == b"secret readings" * 1000
    store.delete(keys.to_delete)
    for key in (keys.to_open, other.to_delete, "' OR 1=1 --", "\0"):
        with pytest.raises(FittingError, match="no such link"):
            store.get(key)
    assert b"secret readings" not in database.read_bytes()
    assert store.get(other.to_open) == b"other"


def test_a_full_store_refuses_and_evicts_nothing_however_many_write_at_once(monkeypatch):
    def put(k):
        try:
            return store.put(bytes([k]) * 300_000).to_open
        except FittingError as error:
            assert "store of links is full" in str(error)

    monkeypatch.setenv(store.ROOM_VARIABLE, "1")
    with ThreadPoolExecutor(8) as pool:
        kept = {k: key for k, key in enumerate(pool.map(put, range(8))) if key}
    assert [store.get(key) for key in kept.values()] == [bytes([k]) * 300_000 for k in kept]
    assert len(kept) == 3


def test_links_go_to_the_users_data_folder_by_default(monkeypatch, tmp_path):
    monkeypatch.delenv(store.URL_VARIABLE)
    monkeypatch.setattr(store.platformdirs, "user_data_path", lambda name, **_: tmp_path / name)
    store.put(b"here")
    assert b"here" in (tmp_path / "fitboard" / "links.sqlite").read_bytes()


@pytest.mark.parametrize("written", [1, 4, 9])
def test_killing_the_writer_loses_no_link_that_was_handed_out(written, database):
    journal = database.with_name(f"{database.name}-journal")
    command = [sys.executable, "-c", WRITER]
    with subprocess.Popen(command, cwd=Path(__file__).parents[2], stdout=subprocess.PIPE, text=True) as writer:
        lines = [writer.stdout.readline() for _ in range(written)]
        while not journal.exists():  # It is there only in the middle of a write.
            assert writer.poll() is None
        writer.kill()
        lines += [line for line in writer.stdout if line.endswith("\n")]
    for key, seed in map(str.split, lines):
        assert store.get(key) == hashlib.shake_128(bytes.fromhex(seed)).digest(300_000)
    assert store.get(store.put(b"afterwards").to_open) == b"afterwards"


@pytest.mark.parametrize(
    ("host", "local"),
    [("localhost:8501", True), ("127.0.0.1", True), ("[::1]:80", True), ("0.0.0.0", True), ("lab-pc:8501", False)],
)
def test_an_address_of_this_computer_is_recognised(host, local):
    assert links.is_local(f"http://{host}/") == local
