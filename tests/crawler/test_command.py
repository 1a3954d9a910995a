"""The command, in a process of its own."""

import signal
import socket

import psutil

from tests.crawler.sites import (
    asked,
    catalogue,
    is_gone,
    lines,
    run_command,
    start_command,
    titles,
    wait_until,
)

FIELD = ("--field", "title=h1.item", "--out", "out", "--concurrency", "2")


def test_kills_and_ctrl_c_lose_and_double_nothing(serve, tmp_path):
    server = serve(catalogue(40))

    def run_until(pages):
        process = start_command(tmp_path, server.url, *FIELD)
        wait_until(lambda: len(set(asked(server))) >= pages)
        return process, psutil.Process(process.pid).children(recursive=True)

    process, first_children = run_until(8)
    process.kill()
    process.communicate()
    process, second_children = run_until(16)
    next(child for child in second_children if "chrom" in child.name().lower()).kill()
    wait_until(lambda: len(set(asked(server))) >= 26)
    process.send_signal(signal.SIGINT)
    assert "the same command resumes" in process.communicate(timeout=60)[1]
    assert process.returncode == 130
    code, said = run_command(tmp_path, server.url, *FIELD)
    assert code == 0, said
    assert "41 pages" in said
    assert "40 records" in said
    assert sorted(record["title"] for record in lines(tmp_path / "out/records.jsonl")) == titles(40)
    wait_until(lambda: all(map(is_gone, first_children + second_children)))


def test_a_refused_connection_is_one_line(tmp_path):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        code, said = run_command(tmp_path, f"127.0.0.1:{closed.getsockname()[1]}", "--retries", "0")
    errors = [line for line in said.splitlines() if not line.startswith("warning")]
    assert (code, len(errors)) == (1, 1)
    assert "refused" in errors[0]


def test_an_example_that_is_not_there_stops_the_command(serve, tmp_path):
    server = serve(catalogue(3))
    code, said = run_command(tmp_path, server.url, "--field", "name", "--example", "name=Absent")
    assert (code, asked(server)) == (2, ["/"])
    assert "example name" in said
