"""A user's own Playwright test records its traffic once, and replays it afterwards."""

import os
import subprocess
import sys

from tests.servers import Reply

CONFTEST = """
import pytest
from tests.conftest import CLOSED_NETWORK

@pytest.fixture(scope="session")
def browser_type_launch_args():
    return {"args": [CLOSED_NETWORK]}  # and no browser, which the plugin has to find
"""
TESTS = """
import os, pytest

@pytest.mark.yosoi_recording(scrub="member-[0-9]+")
def test_account(recorded_page):
    recorded_page.goto(os.environ["SITE"])
    recorded_page.fill("input", os.environ.get("WORD", "any other"))
    recorded_page.click("button")
    assert recorded_page.inner_text("#orders") == "3 orders"

def test_broken(recorded_page):
    recorded_page.goto(os.environ["SITE"])
    assert recorded_page.title() == "Another"
"""
COOKIE = "sid=9f8e7d6c5b4a39281706aa"
ACCOUNT = """<p>member-4711</p><script>fetch(`/orders?t=${Date.now()}`).then(it => it.text())
    .then(text => document.body.innerHTML = `<p id=orders>${text}</p>`)</script>"""


def test_a_test_is_recorded_when_it_passes_and_replayed_offline(serve, tmp_path, request):
    site = serve(
        {
            "/": "<form method=post action=/in><input type=password name=password><button>In",
            "/in": Reply("", 302, {"Location": "/account", "Set-Cookie": COOKIE}),
            "/account": ACCOUNT,
            "/orders": lambda asked: "3 orders" if asked.headers["Cookie"] == COOKIE else None,
        }
    )
    (tmp_path / "conftest.py").write_text(CONFTEST)
    (tmp_path / "test_shop.py").write_text(TESTS)

    def run(*flags, **variables):
        variables |= {"SITE": site.url, "PYTHONPATH": str(request.config.rootpath)}
        command = [sys.executable, "-m", "pytest", "-q", "--strict-markers", *flags]
        return subprocess.run(
            command, cwd=tmp_path, env=os.environ | variables, capture_output=True, text=True
        ).stdout

    assert "1 failed, 1 passed" in run(WORD="tiger-lily-7")
    (written,) = (tmp_path / "recordings/test_shop").iterdir()
    assert written.name == "test_account.har"
    assert not any(secret in written.read_text() for secret in ("tiger", COOKIE, "4711"))
    site.requests.clear()
    replayed = run("--yosoi-record-mode=none")
    assert "1 passed" in replayed and "test_broken.har is missing" in replayed
    assert site.requests == []
