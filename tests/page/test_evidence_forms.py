import json
import pickle
from types import SimpleNamespace

import pytest

import yosoi_browser as ys
from yosoi_browser.net.headers import cookie_names, header_pairs
from yosoi_browser.page.accessibility.tree import ax_roles

CDP_REPLY = {
    "nodes": [
        {"nodeId": "1", "role": {"value": "RootWebArea"}, "childIds": ["2", "3"]},
        {"nodeId": "2", "role": {"value": "main"}, "childIds": ["4"]},
        {"nodeId": "3", "role": {"value": "button"}, "ignored": True},
        {"nodeId": "4", "role": {"value": "image"}, "name": {"value": "A cat"}},
    ]
}


@pytest.mark.parametrize(
    "form",
    [
        CDP_REPLY,
        ys.AxSnapshot.of(CDP_REPLY).to_json(),
        '- main:\n  - img "A cat":\n    - /url: x',
        [{"role": "main"}, {"role": "img"}],
        SimpleNamespace(targets=[SimpleNamespace(role="main"), SimpleNamespace(role="image")]),
    ],
)
def test_every_form_gives_the_same_roles(form):
    assert ax_roles(form) == {"main", "image"}


@pytest.mark.parametrize("form", [5, "<html>", {"a": 1}, ["main"], [{"name": "x"}]])
def test_an_unknown_form_of_roles_is_an_error(form):
    with pytest.raises(ys.InputError):
        ax_roles(form)


@pytest.mark.parametrize(
    "form",
    [
        {"Set-Cookie": "a=1; Expires=Wed, 21 Oct 2026 07:28:00 GMT, b=2"},
        {"set-cookie": ["a=1", "b=2"]},
        [(b"Set-Cookie", b"a=1\nb=2")],
        [{"name": "Set-Cookie", "value": "a=1"}, {"name": "Set-Cookie", "value": "b=2"}],
    ],
)
def test_every_cookie_is_named(form):
    assert cookie_names(header_pairs(form)) == {"a", "b"}


@pytest.mark.parametrize("form", ["a: b", 5, ["ab"]])
def test_an_unknown_form_of_headers_is_an_error(form):
    with pytest.raises(ys.InputError):
        header_pairs(form)


def test_a_capture_survives_json_and_pickle():
    capture = ys.PageCapture(
        url="https://a.test/", html="<p>é", ax_snapshot=CDP_REPLY, headers={"A": "b"}, endpoints=[]
    )
    assert ys.PageCapture.from_json(json.loads(json.dumps(capture.to_json()))) == capture
    assert pickle.loads(pickle.dumps(capture)).fingerprint == capture.fingerprint


@pytest.mark.parametrize(
    "damage", [{"version": 2}, {"status": "x"}, {"headers": 1}, {"html": None}]
)
def test_a_damaged_or_newer_capture_is_refused(damage):
    with pytest.raises(ys.StoredFileError):
        ys.PageCapture.from_json({"url": "u", "html": "<p>"} | damage)
