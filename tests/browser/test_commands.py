import json
import sys

import pytest

import yosoi_browser as ys
from tests.browser.pages import page
from tests.commands import run
from yosoi_browser.browser.process import locate


def test_capture_gives_the_evidence_and_reads_it_back(serve, tmp_path):
    site = serve({"/": page("get('/api/7?q=1').then(show)"), "/api/7": "late"})
    done = run("capture", site.url[7:], "--json", "--screenshot", "a.png", cwd=tmp_path)
    [evidence] = done.records
    assert (evidence["status"], evidence["endpoints"]) == (200, [site.url + "/api/7"])
    assert '<b id="late">late</b>' in evidence["html"]
    assert "ax:heading" in evidence["fingerprint"]["ax_spine"]
    assert (tmp_path / "a.png").read_bytes()[1:4] == b"PNG"
    (tmp_path / "a.json").write_text(json.dumps(evidence))
    assert run("capture", "a.json", "--json", cwd=tmp_path).records == [evidence]


def test_capture_of_an_error_page_exits_with_1(serve, tmp_path):
    done = run("capture", serve({}).url, "-o", "a.json", cwd=tmp_path, expect=1)
    assert "http_error" in done.stderr
    assert json.loads((tmp_path / "a.json").read_text())["status"] == 404


@pytest.mark.parametrize("command", [["doctor"], ["capture", "127.0.0.1:9"]])
def test_a_missing_browser_is_one_line(tmp_path, monkeypatch, command):
    monkeypatch.setenv("YOSOI_BROWSER_PATH", str(tmp_path / "none"))
    [line] = run(*command, cwd=tmp_path, expect=2).stderr.splitlines()
    assert "YOSOI_BROWSER_PATH" in line


def test_doctor_names_the_browser(tmp_path):
    assert str(locate.find_browser().path) in run("doctor", cwd=tmp_path).stdout


def test_the_order_in_which_browsers_are_found(tmp_path, monkeypatch):
    def install(name):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.touch(0o755)
        return path

    monkeypatch.delenv("YOSOI_BROWSER_PATH", raising=False)
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.setenv("PLAYWRIGHT_BROWSERS_PATH", str(tmp_path))
    monkeypatch.setattr(locate, "APPLICATIONS", ())
    monkeypatch.setattr(locate, "_install_command", lambda _: [sys.executable, "-c", "exit(1)"])
    with pytest.raises(ys.BrowserUnavailableError, match="apt-get install chromium-headless-shell"):
        locate.find_browser()
    for name in [
        *("microsoft-edge", "google-chrome", "chromium", "chromium-headless-shell"),
        "chromium_headless_shell-999/linux/headless_shell",
        "chromium_headless_shell-1200/linux/headless_shell",
    ]:
        assert install(name) == locate.find_browser().path
    assert locate.find_browser(headed=True).path.name == "chromium"
    monkeypatch.setenv("YOSOI_BROWSER_PATH", str(install("mine")))
    assert locate.find_browser().path.name == "mine"
