"""Pipes that close or know few characters, and what differs on Windows."""

import os
import subprocess
import sys

import pytest

from tests.crawler.sites import catalogue, item, lines
from yosoi_browser.api.inputs.pages import page_sources
from yosoi_browser.browser.options import BrowserOptions
from yosoi_browser.browser.process.launch import given_flags
from yosoi_browser.store.files import write_atomic


def run_with(folder, *arguments, closed=None, **variables):
    reading, writing = os.pipe()
    os.close(reading)
    streams = {
        name: writing if name == closed else subprocess.PIPE for name in ("stdout", "stderr")
    }
    command = [sys.executable, "-m", "yosoi_browser", *arguments]
    try:
        return subprocess.run(
            command, cwd=folder, env=os.environ | variables, timeout=180, **streams
        )
    finally:
        os.close(writing)


def test_a_closed_stderr_does_not_end_a_crawl(serve, tmp_path):
    routes = catalogue(6)
    del routes["/item/0"]  # its failure is a message
    done = run_with(tmp_path, "crawl", serve(routes).url, "-o", "out", closed="stderr")
    assert (done.returncode, len(lines(tmp_path / "out/pages.jsonl"))) == (1, 7)


def test_a_closed_stderr_keeps_the_exit_code_of_bad_input(tmp_path):
    assert run_with(tmp_path, "crawl", "--no-such-flag", closed="stderr").returncode == 2


def test_a_closed_stdout_ends_quietly(tmp_path):
    done = run_with(tmp_path, "--version", closed="stdout")
    assert (done.returncode, done.stderr) == (0, b"")


def test_scrape_ends_quietly_when_nobody_reads_its_records(tmp_path):
    (tmp_path / "a.html").write_text(item(1))
    done = run_with(tmp_path, "scrape", "a.html", "--field", "title", closed="stdout")
    assert done.returncode == 0 and b"error" not in done.stderr.lower()


def test_a_pipe_that_lacks_a_character_gets_its_escape(serve, tmp_path):
    site = serve({"/": item(1).replace("Site", "日")})
    done = run_with(tmp_path, "capture", site.url, PYTHONIOENCODING="cp1252")
    assert done.returncode == 0 and rb"\u65e5" in done.stdout


def test_browser_flags_keep_their_backslashes_on_windows(monkeypatch):
    monkeypatch.setenv("YOSOI_BROWSER_ARGS", r'--a=C:\Temp\cache --b="C:\My Files\" --c=#1')
    monkeypatch.setattr(sys, "platform", "win32")
    assert given_flags(BrowserOptions()) == [r"--a=C:\Temp\cache", "--b=C:\\My Files\\", "--c=#1"]


def test_a_pattern_of_saved_pages_needs_no_shell(tmp_path):
    files = [tmp_path / "a.html", tmp_path / "b.html"]
    for file in files:
        file.write_text(item(1))
    assert page_sources(str(tmp_path / "*.html")) == files


def test_a_file_that_cannot_be_replaced_is_named_and_not_its_draft(tmp_path):
    (tmp_path / "held").mkdir()
    with pytest.raises(OSError) as raised:
        write_atomic(tmp_path / "held", "text")
    assert raised.value.filename == str(tmp_path / "held")
