import base64
import random
import time
import uuid

import pytest

from tests.replay.builders import CLOCK, SITE, answer, ask, recording
from yosoi_browser.browser.interception.paused import PausedRequest
from yosoi_browser.net.exchange import Exchange, SocketMessage
from yosoi_browser.net.request import Request
from yosoi_browser.replay.serving.conversation import Conversation
from yosoi_browser.replay.serving.library import Library
from yosoi_browser.replay.serving.playback import Playback, reply_to, with_echoes

A, B = "0b8f6c1e-52d4-4f0a-9c37-6e1d2a9b7c45", "f47ac10b-98cc-4372-a567-0e02b2c3d479"
THEN, NOW = CLOCK * 1000, int(time.time() * 1000)
FORM = {"content-type": "application/x-www-form-urlencoded"}


def playback(*exchanges, url=SITE + "/"):
    return Playback(Library.of(recording(*exchanges)), url, lambda miss: None)


def served(played, request):
    match = played.answer(request)
    return match and with_echoes(match.exchange.body, match.echoes).decode()


def multipart(boundary, item):
    body = f'--{boundary}\r\nContent-Disposition: form-data; name="item"\r\n\r\n{item}\r\n'
    kind = {"content-type": f"multipart/form-data; boundary={boundary}"}
    return ask("/up", f"{body}--{boundary}--\r\n", kind)


@pytest.mark.parametrize(
    ("recorded", "asked"),
    [
        (ask("/a?_=1"), ask("/a?_=2")),
        (ask("/a?x=1&y=2"), ask("/a?y=2&x=1&_=5")),
        (ask("/a?q=a+b"), ask("/a?q=a%20b")),
        (ask(f"/a?id=7&t={THEN}"), ask(f"/a?id=7&t={NOW}")),
        (ask(f"/a?whatever={THEN}"), ask(f"/a?whatever={THEN + 900}")),
        (ask(f"/a.js?{THEN}"), ask(f"/a.js?{NOW}")),
        (ask("/a?r=0.123456789"), ask("/a?r=0.987650001")),
        (ask("/a?cb=k3j9x1"), ask("/a?cb=9zq0m2")),
        (ask("/a", {"item": 7, "requestId": A}), ask("/a", {"requestId": B, "item": 7})),
        (ask("/a", {"item": 7, "id": A}), ask("/a", {"item": 7, "id": B})),
        (ask("/a", {"sent": "2023-11-14T22:13:20Z"}), ask("/a", {"sent": "2023-11-14T22:13:29Z"})),
        (ask("/a", f"item=7&ts={CLOCK}", FORM), ask("/a", f"item=7&ts={NOW // 1000}", FORM)),
        (ask("/a", f"<a><t>{THEN}</t><i>7</i></a>"), ask("/a", f"<a><t>{NOW}</t><i>7</i></a>")),
        (multipart("xx1", 7), multipart("yy2", 7)),
        (ask("/a", headers={"x-request-id": A}), ask("/a", headers={"x-request-id": B})),
        (ask("/a?token=REDACTED_token_1"), ask("/a?token=s3cr3t-value")),
        (ask("/in", {"password": "REDACTED_password_1"}), ask("/in", {"password": "hunter2"})),
    ],
)
def test_a_value_that_the_page_made_up_still_matches(recorded, asked, monkeypatch):
    monkeypatch.setattr(time, "time", lambda: NOW / 1000)  # however long ago it was collected
    assert served(playback(answer(recorded, "yes")), asked) == "yes"


def encoded(text):
    return base64.b64encode(text.encode()).decode()


@pytest.mark.parametrize(
    ("recorded", "asked"),
    [
        (ask("/item/7"), ask("/item/8")),
        (ask(f"/item/{A}"), ask(f"/item/{B}")),
        (ask("/a?id=7&_=1"), ask("/a?id=8&_=2")),
        (ask("/a?id=7"), ask("/a")),
        (ask("/a"), ask("/a?page=2")),
        (ask("/a?v=7"), ask("/a?v=8")),
        (ask("/a?t=7"), ask("/a?t=8")),
        (ask("/a?request_id=1000007"), ask("/a?request_id=1000008")),
        (ask(f"/a?id={A}"), ask(f"/a?id={B}")),
        (ask(f"/a?id={THEN + 7}"), ask(f"/a?id={THEN + 8}")),
        (ask("/a?timestamp=1500000007"), ask("/a?timestamp=1500000008")),
        (ask("/a?day=2023-11-13"), ask("/a?day=2023-11-14")),
        (ask("/a", {"variables": {"id": A}}), ask("/a", {"variables": {"id": B}})),
        (ask("/a", {"id": A}), ask("/a", {"id": B})),
        (ask("/a", {"id": 7, "method": "get"}), ask("/a", {"id": 8, "method": "get"})),
        (
            ask("/a", {"n": encoded("CatalogItem:1007")}),
            ask("/a", {"n": encoded("CatalogItem:1008")}),
        ),
        (ask("/a", {"operationName": "Price"}), ask("/a", {"operationName": "Stock"})),
        (ask("/a", {"ids": [7, 8]}), ask("/a", {"ids": [8, 7]})),
        (ask("/a", headers={"x-item": "7"}), ask("/a", headers={"x-item": "8"})),
        (ask("/a", headers={"range": "bytes=0-9"}), ask("/a")),
        (multipart("xx1", 7), multipart("yy2", 8)),
        (ask("/a?token=REDACTED_token_1"), ask("/a?token=REDACTED_token_2")),
        (ask("/a"), ask("/a", "x")),
    ],
)
def test_another_item_is_a_miss(recorded, asked):
    played = playback(answer(recorded, "yes"))
    assert served(played, asked) is None
    assert len(played.misses) == 1


def test_a_value_that_the_site_supplied_is_never_taken_for_a_random_one():
    played = playback(answer("/list", [A]), answer(f"/a?thing={A}", "seven"))
    assert served(played, ask(f"/a?thing={B}")) is None
    played = playback(answer(f"/a?thing={A}", "seven"), url=f"{SITE}/#/thing/{B}")
    assert served(played, ask(f"/a?thing={B}")) is None


def test_an_item_under_a_secrets_name_is_not_taken_for_a_secret():
    recorded = answer("/a?session_id=REDACTED_sessionid_1", "seven")
    asked = ask("/a?session_id=abc128")
    assert served(playback(recorded, url=f"{SITE}/#/sessions/abc128"), asked) is None
    assert served(playback(recorded, url=f"{SITE}/?session_id=abc128"), asked) == "seven"


def test_items_are_kept_apart_among_any_noise():
    rng = random.Random(7)

    def request(item):
        noise = {
            "ts": THEN + rng.randrange(9000),
            "requestId": str(uuid.UUID(int=rng.getrandbits(128))),
        }
        return ask(f"/graphql?_={rng.random()}", {"variables": {"id": item}} | noise)

    played = playback(*(answer(request(item), f"item {item}") for item in range(0, 60, 2)))
    for item in rng.choices(range(60), k=200):
        assert served(played, request(item)) == (None if item % 2 else f"item {item}")


def test_one_url_answers_in_turn_and_then_repeats_its_last():
    played = playback(*(answer(f"/job?_={n}", state) for n, state in enumerate(["a", "b", "c"])))
    assert [served(played, ask(f"/job?_={n + 50}")) for n in range(5)] == list("abccc")


def test_answers_repeat_the_ids_of_this_visit():
    call = {"jsonrpc": "2.0", "method": "price", "params": [7]}
    played = playback(
        answer(ask("/rpc", call | {"id": 1}), {"id": 1, "result": 1}),
        answer("/p?callback=jQuery123_456", "jQuery123_456(7)"),
    )
    assert served(played, ask("/rpc", call | {"id": 25})) == '{"id": 25, "result": 1}'
    assert served(played, ask("/p?callback=jQuery9_9")) == "jQuery9_9(7)"
    assert served(played, ask("/rpc", call | {"id": 1, "params": [8]})) is None


def test_a_miss_names_the_nearest_request_and_the_difference():
    played = playback(answer("/api/items?id=7&_=1"), answer("/api/users/7"), answer("/logo"))
    played.answer(ask("/api/items?id=8&_=2&token=s3cr3t-value"))
    played.answer(ask("/api/users/8"))
    by_query, by_path = map(str, played.misses)
    assert f"nearest is GET {SITE}/api/items?id=7&_=1 (query id is '8', recorded '7'" in by_query
    assert "s3cr3t" not in by_query
    assert "path is /api/users/8, recorded /api/users/7" in by_path


def test_a_cookie_lives_as_long_as_it_did():
    cookie = {"set-cookie": "a=b; Expires=Tue, 14 Nov 2023 23:13:20 GMT; Path=/"}
    sent = {"url": SITE, "method": "GET", "headers": {}}
    paused = PausedRequest(
        {"requestId": "1", "frameId": "1", "resourceType": "XHR", "request": sent}
    )
    _, reply = reply_to(paused, playback(answer("/", "", cookie)).answer(ask("/")))
    assert {"name": "set-cookie", "value": "a=b; Max-Age=3600; Path=/"} in reply["responseHeaders"]


def test_a_socket_answers_only_what_it_was_asked():
    said = [(False, "hello"), (True, '{"item":7}'), (False, "seven")]
    socket = Exchange(Request("wss://shop.test/live", kind="websocket"), status=101)
    socket.messages = [SocketMessage(*message) for message in said]
    played = playback(socket)
    conversation = Conversation.at(played, "wss://shop.test/live")
    assert [message.data for message in conversation.released()] == ["hello"]
    assert conversation.hear('{"item":8}') == []
    assert "body item is '8', recorded '7'" in str(played.misses[0])
    for _ in range(2):
        assert [message.data for message in conversation.hear('{"item": 7}')] == ["seven"]
