"""A real scheduler and two worker processes."""

import contextlib
import itertools
import json
import os
import signal
import socket
import subprocess
import sys

import psutil
import pytest

from tests.crawler import listings
from tests.crawler.sites import (
    asked,
    catalogue,
    is_gone,
    kept_by_the_tab,
    lines,
    run_command,
    start_command,
    titles,
    wait_until,
)
from yosoi_browser.demo import catalog
from yosoi_browser.demo.shop import Shop

FIELD = ("--field", "title=h1.item")


class Cluster:
    def __init__(self, folder, stack):
        self.folder, self.stack, file = folder, stack, folder / "scheduler.json"
        self.start("scheduler", "--port", "0", "--scheduler-file", str(file))
        wait_until(lambda: file.exists() and file.read_text().strip().endswith("}"))
        self.address = json.loads(file.read_text())["address"]
        self.flags = ("--cluster", self.address, "--concurrency", "2", "--per-host", "4")

    def start(self, role, *arguments, env=None, prelude=""):
        log = self.folder / f"{role}{len(list(self.folder.iterdir()))}.log"
        local = ("--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0")
        program = f"{prelude}\nfrom distributed.cli.dask_{role} import main; main()"
        with log.open("w") as file:
            process = subprocess.Popen(
                [sys.executable, "-c", program, *arguments, *local],
                stderr=file,
                cwd=self.folder,
                env=os.environ | (env or {}),
            )
        self.stack.callback(process.wait)
        self.stack.callback(process.kill)
        return process, log

    def add_workers(self, count=1, **how):
        flags = (self.address, "--no-nanny", "--nthreads", "1")
        started = [self.start("worker", *flags, **how) for _ in range(count)]
        wait_until(lambda: all("Registered to" in log.read_text() for _, log in started))
        return [process for process, _ in started]


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    with contextlib.ExitStack() as stack:
        cluster = Cluster(tmp_path_factory.mktemp("cluster"), stack)
        cluster.add_workers(2)
        yield cluster


def test_the_records_of_one_machine_and_a_redesign_healed_once(cluster, tmp_path):
    (tmp_path / "mine.py").write_text(
        "import pydantic, yosoi_browser as ys\n"
        "def loud(text): return text.upper()\n"
        "class Product(ys.Contract):\n"
        "    title: str = ys.Title()\n"
        "    price: float = ys.Price()\n"
        "    shout = pydantic.field_validator('title')(loud)\n"
    )
    products = catalog.PRODUCTS[:8]
    with Shop() as shop:
        urls = [shop.url.rstrip("/") + product.path for product in products]
        job = (*urls, "--contract", "mine.py:Product", "--max-depth", "0")
        assert run_command(tmp_path, *job, "--out", "alone")[0] == 0
        assert run_command(tmp_path, *job, "--out", "spread", *cluster.flags)[0] == 0
        shop.redesign()
        code, said = run_command(tmp_path, *job, "--out", "healed", *cluster.flags)
    assert code == 0, said
    spread, alone = (
        [record | {"_fetched_at": None} for record in lines(tmp_path / name / "records.jsonl")]
        for name in ("spread", "alone")
    )
    assert spread == alone
    healed = [(r["title"], r["price"]) for r in lines(tmp_path / "healed/records.jsonl")]
    assert healed == [(product.title.upper(), product.price) for product in products]
    heals = [h["field"] for line in lines(tmp_path / "healed/pages.jsonl") for h in line["heals"]]
    assert len(heals) == len(set(heals)) > 0


def test_spacing_login_state_and_recording(cluster, serve, tmp_path):
    server = serve(catalogue(4))
    cookie = {"name": "session", "value": "abc123abc123", "domain": "127.0.0.1", "path": "/"}
    (tmp_path / "login.json").write_text(json.dumps({"cookies": [cookie], "origins": []}))
    flags = ("--delay", "0.3", "--storage-state", "login.json", "--record", "session")
    code, said = run_command(tmp_path, server.url, *FIELD, *flags, *cluster.flags)
    assert code == 0, said
    requests = [request for request in server.requests if request.path.startswith("/item")]
    assert min(b.at - a.at for a, b in itertools.pairwise(requests)) >= 0.3
    assert {request.headers["Cookie"] for request in requests} == {"session=abc123abc123"}
    assert len(list((tmp_path / "session").rglob("*.har"))) == 5


def test_appearance_and_session_storage_reach_the_workers(cluster, serve, tmp_path):
    start = f"{serve(kept_by_the_tab).url}/0?invited"
    code, said = run_command(tmp_path, start, "--field", "title", "--out", "out", *cluster.flags)
    assert code == 0, said
    assert sorted(record["title"] for record in lines(tmp_path / "out/records.jsonl")) == titles(5)


def test_a_list_with_its_details(cluster, serve, tmp_path):
    start = serve(listings.shop()).url + "/list"
    (tmp_path / "mine.py").write_text(
        "import yosoi_browser as ys\n"
        "class Facts(ys.Contract):\n"
        "    code: str\n"
        "class Row(ys.Contract):\n"
        "    root = ys.discover()\n"
        "    title: str = ys.Title()\n"
        "    facts: Facts = ys.Follow()\n"
    )
    job = (start, "--contract", "mine.py:Row", "--out", "out")
    code, said = run_command(tmp_path, *job, *cluster.flags)
    assert code == 0, said
    records = lines(tmp_path / "out/records.jsonl")
    assert listings.pairs(it | it["facts"] for it in records) == listings.JOINED


def test_a_killed_worker_and_a_killed_coordinator(cluster, serve, tmp_path):
    server, [doomed] = serve(catalogue(50)), cluster.add_workers()
    job = (server.url, *FIELD, "--out", "out", *cluster.flags)
    process = start_command(tmp_path, *job)
    wait_until(lambda: len(asked(server)) >= 10)
    browser = psutil.Process(doomed.pid).children(recursive=True)
    doomed.kill()
    wait_until(lambda: len(asked(server)) >= 35)
    process.kill()
    process.communicate()
    code, said = run_command(tmp_path, *job, "--fast")
    assert code == 0, said
    assert sorted(record["title"] for record in lines(tmp_path / "out/records.jsonl")) == titles(50)
    assert browser
    wait_until(lambda: all(map(is_gone, browser)))


NO_SUBPROCESSES = (
    "import asyncio as a;"
    " a.SelectorEventLoop._make_subprocess_transport = a.BaseEventLoop._make_subprocess_transport"
)


@pytest.mark.parametrize(
    ("how", "message"),
    [
        ({"env": {"YOSOI_BROWSER_PATH": "/no/such/browser"}}, "/no/such/browser"),
        ({"prelude": "import yosoi_browser; yosoi_browser.__version__ = '0.0'"}, "version 0.0"),
        ({"prelude": NO_SUBPROCESSES}, "its event loop cannot start a browser"),
    ],
)
def test_an_unfit_worker_is_named(cluster, serve, tmp_path, how, message):
    [worker] = cluster.add_workers(**how)
    code, said = run_command(tmp_path, serve(catalogue(1)).url, *cluster.flags)
    worker.kill()
    assert code == 2
    assert "worker tcp://127.0.0.1" in said
    assert message in said


def test_an_unreachable_scheduler(tmp_path):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{closed.getsockname()[1]}"
        impatient = os.environ | {"DASK_DISTRIBUTED__COMM__TIMEOUTS__CONNECT": "0.5s"}
        code, said = run_command(tmp_path, address[6:], "--cluster", address, env=impatient)
    assert (code, len(said.splitlines())) == (2, 1)
    assert f"cannot reach a Dask scheduler at {address}" in said


@pytest.mark.parametrize("end", ["kill", "Ctrl-C"])
def test_local_workers_end_without_a_word(serve, tmp_path, end):
    server = serve(catalogue(200))
    process = start_command(tmp_path, server.url, "--workers", "1")
    wait_until(lambda: len(asked(server)) >= 3)
    if end == "Ctrl-C":  # which a terminal sends to the workers too
        for child in psutil.Process(process.pid).children():
            child.send_signal(signal.SIGINT)
    process.send_signal(signal.SIGINT if end == "Ctrl-C" else signal.SIGKILL)
    said = str(process.communicate())
    assert "Traceback" not in said and "Warning" not in said, said


def test_workers_on_this_machine(serve, tmp_path):
    code, said = run_command(tmp_path, serve(catalogue(4)).url, *FIELD, "--workers", "2")
    assert code == 0, said
    assert "4 records" in said
