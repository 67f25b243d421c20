"""The set-up of docs/sharing.md, with its own nginx configuration: two replicas under a base path, and PostgreSQL."""

import os
import re
import shutil
import subprocess
import tempfile
from contextlib import ExitStack, contextmanager
from pathlib import Path

import pytest
from playwright.sync_api import expect

from benchmarks import serving

MANUAL = Path(__file__).parents[2] / "docs" / "sharing.md"


def program(name):
    folders = [os.environ["PATH"], "/usr/sbin", *map(str, Path("/usr/lib/postgresql").glob("*/bin"))]
    if not (path := shutil.which(name, path=os.pathsep.join(folders))):
        give_up = pytest.fail if os.environ.get("CI") == "true" else pytest.skip
        give_up(f"{name} is missing. Install nginx and PostgreSQL.")
    return path


@pytest.fixture
def postgres():
    initdb, pg_ctl, port = program("initdb"), program("pg_ctl"), serving.free_port()
    user = "postgres" if os.geteuid() == 0 else None  # It refuses to run as root.
    with tempfile.TemporaryDirectory() as folder:
        if user:
            shutil.chown(folder, user)

        def run(*command):
            subprocess.run([*command, "-D", f"{folder}/data"], user=user, cwd=folder, check=True, timeout=120)

        run(initdb, "--auth=trust", "--username=fitboard", "--no-sync", "--encoding=UTF8", "--locale=C")
        run(pg_ctl, "start", "--wait", "-l", "log", "-o", f"-h 127.0.0.1 -p {port} -k {folder}")
        try:
            yield f"postgresql://fitboard@127.0.0.1:{port}/postgres"
        finally:
            run(pg_ctl, "stop", "--mode=immediate")


@contextmanager
def nginx(folder, replica_ports):
    port, site = serving.free_port(), re.search(r"```nginx\n(.*?)```", MANUAL.read_text("utf-8"), re.DOTALL)[1]
    changes = {
        "listen 80": f"listen 127.0.0.1:{port}",
        ":8501": f":{replica_ports[0]}",
        ":8502": f":{replica_ports[1]}",
    }
    site = re.sub("|".join(changes), lambda found: changes[found[0]], site)
    spools = "".join(f"{kind}_temp_path {kind};" for kind in ("client_body", "proxy", "fastcgi", "uwsgi", "scgi"))
    (folder / "nginx.conf").write_text(
        f"daemon off; {'user root;' * (os.geteuid() == 0)} pid nginx.pid; error_log stderr; events {{}}"
        f"http {{ access_log off; {spools} add_header X-Replica $upstream_addr;\n{site} }}"
    )
    with subprocess.Popen([program("nginx"), "-p", folder, "-c", "nginx.conf", "-e", "stderr"]) as proxy:
        try:
            serving.wait_for(proxy, port)
            yield serving.root(port)
        finally:
            proxy.terminate()


def replica_of(visitor):
    return int(visitor.page.goto(visitor.address).headers["x-replica"].rsplit(":")[-1])


def test_a_link_made_through_one_replica_opens_through_the_other(visitors, postgres, tmp_path, monkeypatch):
    monkeypatch.setenv("STREAMLIT_SERVER_COOKIE_SECRET", "the same for both")
    with ExitStack() as running:
        replicas = {}
        for _ in range(2):
            port = serving.free_port()
            replicas[port] = running.enter_context(serving.serve(port, postgres))
        address = running.enter_context(nginx(tmp_path, list(replicas)))

        sender, colleague = visitors(address), visitors(address)
        first = replicas.pop(replica_of(sender))
        sender.fit_noisy_line(300)
        sent = sender.numbers()
        link, private = sender.create_link()
        assert link.startswith(f"{address}?link=")
        first.kill()
        first.wait()

        assert replica_of(colleague) in replicas
        colleague.open(link)
        assert colleague.numbers() == sent
        assert float(sent["slope"][0]) == pytest.approx(2, abs=1e-3)
        colleague.page.goto(private)
        colleague.click("Delete the link")
        colleague.page.goto(link)
        expect(colleague.page.get_by_text("There is no such link")).to_be_visible()
