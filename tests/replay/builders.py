"""Recordings made by hand, for the tests that need no browser."""

import json

from yosoi_browser.net.exchange import Exchange
from yosoi_browser.net.request import Request
from yosoi_browser.replay.recording import Environment, PageRecording

SITE = "https://shop.test"
CLOCK = 1_700_000_000


def as_bytes(body):
    if isinstance(body, dict | list):
        body = json.dumps(body)
    return body.encode() if isinstance(body, str) else body


def ask(target, body=b"", headers=None, kind="xhr"):
    method = "POST" if body else "GET"
    return Request(
        SITE + target, method, as_bytes(body), headers=tuple((headers or {}).items()), kind=kind
    )


def answer(request, body="", headers=None, status=200):
    request = ask(request) if isinstance(request, str) else request
    kind = "application/json" if isinstance(body, dict | list) else "text/html"
    pairs = tuple(({"content-type": kind} | (headers or {})).items())
    return Exchange(request, "answered", status, "", pairs, as_bytes(body), started_at=CLOCK)


def recording(*exchanges, url=SITE + "/", **environment):
    return PageRecording(Request(url), list(exchanges), Environment(clock=CLOCK, **environment))
