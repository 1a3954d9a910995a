"""Pages are recorded from a real server, and replayed while that server counts who calls."""

import gzip
import itertools
import json
import logging
import re
import time

import anyio
import pytest
from playwright.async_api import async_playwright

import yosoi_browser as ys
from tests.conftest import CLOSED_NETWORK
from tests.replay.socket_server import SocketServer
from tests.servers import Reply
from yosoi_browser.browser.process.locate import find_browser
from yosoi_browser.errors import CaptureError
from yosoi_browser.page.elements.text import text_of
from yosoi_browser.redaction.redactor import Redactor
from yosoi_browser.replay import Recorder, open_replay
from yosoi_browser.replay.files.har_writing import inline_body, to_har

pytestmark = pytest.mark.anyio

SECRET = "Zq81xKp40vWm77"


def app(script, markup=""):
    return f"""<!doctype html><title>t</title><h1>Test</h1>{markup}<p id=out></p>
    <script type=module>
    const get = (url, how) => fetch(url, how).then((response) => response.text());
    const post = (url, body) => get(url, {{method: "POST", body}});
    const show = (...values) => {{ out.textContent = values.join(" "); out.className = "done" }};
    const first = (source, type = "message") =>
        new Promise((resolve) => source.addEventListener(type, (event) => resolve(event.data)));
    {script}</script>"""


def shown(page):
    return text_of(page.document.root.find(".//*[@id='out']"))


@pytest.fixture(scope="module")
async def reader():
    async with ys.Browser(args=("--site-per-process",), wait_for=".done") as reader:
        yield reader


@pytest.fixture
def record(reader, tmp_path):
    async def record(url, **how):
        tap = Recorder(Redactor()).tap()
        page = await reader.capture(url, tap=tap, **how)
        (tmp_path / "a.har").write_text(json.dumps(to_har(await tap.recording(), inline_body)))
        return page, open_replay(tmp_path / "a.har")

    return record


@pytest.fixture
def round_trip(reader, record, caplog):
    async def round_trip(server, path="/", **how):
        live, replay = await record(server.url + path, **how)
        server.requests.clear()
        replayed = await reader.capture(server.url + path, tap=replay, **how)
        assert server.requests == []
        assert "not in the recording" not in caplog.text
        assert shown(replayed) == shown(live)
        assert replayed.final_url == live.final_url
        assert replayed.fingerprint.to_json() == live.fingerprint.to_json()
        return shown(replayed)

    return round_trip


async def test_requests_with_made_up_parts(serve, round_trip):
    script = """
    const id = () => btoa(crypto.getRandomValues(new BigUint64Array(2)).join("")).slice(0, 24);
    const ask = (operationName, item) => post("/graphql",
        JSON.stringify({operationName, variables: {item}, requestId: id(), sent: Date.now()}));
    const form = (item) => {
        const data = new FormData(); data.set("item", item); return post("/form", data) };
    show(...await Promise.all([ask("Price", 7), ask("Price", 8), ask("Stock", 7), form(7), form(8),
        get(`/item?id=7&_=${id()}&t=${Date.now()}&u=${crypto.randomUUID()}`)]));"""
    server = serve(
        {
            "/": app(script),
            "/graphql": lambda r: "{operationName}{variables[item]}".format(**json.loads(r.body)),
            "/form": lambda r: b"form" + re.search(rb"\r\n\r\n(\d)", r.body)[1],
            "/item": lambda r: "item" + r.query["id"],
        }
    )
    assert await round_trip(server) == "Price7 Price8 Stock7 form7 form8 item7"


async def test_answers_in_turn_and_in_the_order_that_they_came(serve, round_trip):
    script = """
    const seen = [await get("/turn"), await get("/turn"), await get("/turn")];
    await Promise.all(["/slow", "/quick"].map(async (url) => seen.push(await get(url))));
    show(...seen); fetch("/never")"""
    turns = itertools.count()
    routes = {
        "/turn": lambda _: str(next(turns)),
        "/slow": Reply("slow", delay=1),
        "/quick": "quick",
    }
    server = serve({"/": app(script), "/never": "", **routes})
    assert await round_trip(server) == "0 1 2 quick slow"


async def test_the_date_and_random_numbers(serve, round_trip):
    script = """
    const start = Date.now(), early = Math.random();
    await get("/slow");
    while (Date.now() < start + 350) await new Promise((resolve) => setTimeout(resolve, 20));
    show(Date.now(), start, new Date().toISOString(), Date(), early, Math.random(),
        crypto.randomUUID(), new Date(0) instanceof Date, new (class extends Date {})(5).getTime(),
        new Intl.DateTimeFormat("en", {second: "numeric", fractionalSecondDigits: 3}).format())"""
    before = time.time()
    text = await round_trip(serve({"/": app(script), "/slow": Reply("", delay=0.2)}))
    assert before < int(text.split()[0]) / 1000 < time.time()
    assert " true 5 " in text


async def test_redirects_with_cookies_and_a_page_that_leaves_at_once(serve, round_trip):
    def gate(request):
        if "step=two" in request.headers.get("Cookie", ""):
            script = """const moved = await fetch("/old");
            show(document.cookie, moved.url.slice(-4), await moved.text())"""
            return Reply(
                app(script), headers=[("Set-Cookie", f"{name}={SECRET}; HttpOnly") for name in "ab"]
            )
        return Reply("", 302, {"Location": "/login"})

    routes = {
        "/": "<script>fetch('/go').then(r => r.text()).then(to => location.replace(to))</script>",
        "/go": "/gate",
        "/gate": gate,
        "/login": Reply("", 303, {"Location": "/gate", "Set-Cookie": "step=two"}),
        "/old": Reply("", 307, {"Location": "/new"}),
        "/new": "moved",
    }
    assert await round_trip(serve(routes)) == "step=two /new moved"


async def test_workers_frames_other_origins_and_the_cache(serve, round_trip):
    server = serve({})
    other = server.url.replace("127.0.0.1", "localhost")
    script = f"""
    const shared = new SharedWorker(URL.createObjectURL(new Blob([await get("/shared.js")]))).port;
    shared.start();
    const framed = first(window);
    document.body.append(Object.assign(document.createElement("iframe"), {{src: "{other}/frame"}}));
    show(...await Promise.all([first(new Worker("/worker.js")), first(shared), framed]),
        await get("/cached"), await get("/cached"), await get("{other}/cors", {{method: "PUT"}}))"""
    read = f"fetch('{server.url}/data?%s').then(r => r.text())"
    allow = {f"Access-Control-Allow-{name}": "*" for name in ("Origin", "Methods")}
    server.routes |= {
        "/": app(script),
        "/worker.js": read % "worker" + ".then(postMessage)",
        "/shared.js": f"onconnect = (e) => {read % 'shared'}.then(t => e.ports[0].postMessage(t))",
        "/frame": "<iframe src=/inner></iframe>",
        "/inner": f"<script>{read % 'frame'}.then(t => top.postMessage(t, '*'))</script>",
        "/data": lambda request: Reply(request.target.partition("?")[2], headers=allow),
        "/cached": Reply("cached", headers={"Cache-Control": "max-age=600"}),
        "/cors": Reply("cors", headers=allow),
    }
    assert await round_trip(server) == "worker shared frame cached cached cors"


async def test_a_page_in_another_encoding(serve, round_trip):
    page = app("show(document.querySelector('b').textContent)", "<b>café</b>").encode("latin-1")
    server = serve({"/": Reply(page, headers={"Content-Type": "text/html; charset=iso-8859-1"})})
    assert await round_trip(server) == "café"


async def test_bodies_of_unknown_length_however_they_are_read(serve, round_trip):
    script = """
    const xhr = (responseType) => new Promise((resolve) => {
        const call = Object.assign(new XMLHttpRequest(), {responseType});
        call.onload = () => resolve(new Response(call.response).text());
        call.open("GET", `/text?${responseType}`); call.send();
    });
    const sync = new XMLHttpRequest(); sync.open("GET", "/text?sync", false); sync.send();
    const blob = await (await fetch("/text?fetched", {cache: "no-store"})).blob();
    show(sync.response, await blob.text(), await get("/text"),
        ...await Promise.all(["text", "blob", "arraybuffer"].map(xhr)))"""
    headers = {"Content-Type": "text/plain; charset=utf-8", "Content-Encoding": "gzip"}
    routes = {"/text": lambda _: Reply(iter([gzip.compress("é".encode())]), headers=headers)}
    assert await round_trip(serve({"/": app(script), **routes})) == "é é é é é é"


async def test_event_streams_stay_open(serve, round_trip):
    def stream(_):
        def chunks():
            yield "retry: 10\ndata: one\n\n"
            yield "event: price\ndata: two\n\n"
            server.stopping.wait()

        return Reply(chunks(), headers={"Content-Type": "text/event-stream"})

    script = """
    const source = new EventSource("/events"), seen = [];
    source.onmessage = (event) => seen.push(event.data);
    source.onerror = () => seen.push("error");
    seen.push(await first(source, "price"));
    const reader = (await fetch("/events?fetched")).body
        .pipeThrough(new TextDecoderStream()).getReader();
    for (let text = ""; !text.includes("two"); ) text += (await reader.read()).value;
    seen.push(await Promise.race([reader.read(), new Promise((r) => setTimeout(r, 150, "open"))]));
    show(...seen, source.readyState)"""
    server = serve({"/": app(script), "/events": stream})
    assert await round_trip(server) == "one two open 1"


async def test_websocket_messages_and_no_connection(serve, round_trip):
    with SocketServer("hello", lambda text: f"price-{json.loads(text)['item']}") as sockets:
        script = f"""
        const socket = new WebSocket("{sockets.url}?token={SECRET}"), seen = [await first(socket)];
        for (const item of [7, 8]) {{
            socket.send(JSON.stringify({{item, at: Date.now()}}));
            seen.push(await first(socket));
        }}
        show(...seen)"""
        assert await round_trip(serve({"/": app(script)})) == "hello price-7 price-8"
        assert sockets.connections == 1


async def test_what_comes_after_the_page_was_read_is_not_recorded(serve, reader):
    with SocketServer("early", lambda text: "late") as sockets:
        script = f"""const socket = new WebSocket("{sockets.url}");
        window.more = () => (socket.send("?"), Promise.all([first(socket), get("/poll")]));
        show(await first(socket), await get("/poll"))"""
        server, tap = serve({"/": app(script), "/poll": "again"}), Recorder(Redactor()).tap()
        async with reader.tab(tap=tap) as tab:
            await tab.load(server.url)
            await tab.page.evaluate("more()")
    exchanges = (await tap.recording()).exchanges
    assert [message.data for item in exchanges for message in item.messages] == ["early"]
    assert sum(item.body == b"again" for item in exchanges) == 1


async def test_a_logged_in_flow_replays_without_its_secrets(serve, round_trip, tmp_path):
    script = """
    await new Promise((resolve) => (login.onclick = resolve));
    const csrf = document.querySelector("meta[name=csrf-token]").content;
    const {token} = JSON.parse(await post("/login",
        new URLSearchParams({csrf, password: word.value})));
    show(await get(`/me/${token}?access_token=${token}`,
        {headers: {Authorization: `Bearer ${token}`}}))"""
    markup = (
        f"<meta name=csrf-token content=c{SECRET}><input id=word type=password><button id=login>"
    )
    routes = {
        "/": app(script, markup + "Go</button>"),
        "/login": Reply({"token": f"t{SECRET}"}, headers={"Set-Cookie": f"sid=s{SECRET}"}),
        f"/me/t{SECRET}": "Ann",
    }

    async def log_in(page):
        await page.fill("#word", f"p{SECRET}")
        await page.click("#login")

    assert await round_trip(serve(routes), hook=log_in) == "Ann"
    assert SECRET not in (tmp_path / "a.har").read_text()


async def test_a_miss_stays_in_and_names_the_nearest(serve, reader, record, caplog):
    script = "show(await get(`/api?id=${location.hash.slice(2)}`).catch(() => 'failed'))"
    server = serve({"/": app(script), "/api": lambda request: request.query["id"]})
    _, replay = await record(server.url + "/#/7")
    server.requests.clear()
    with caplog.at_level(logging.WARNING):
        assert shown(await reader.capture(server.url + "/#/8", tap=replay)) == "failed"
    assert "/api?id=7 (query id is '8', recorded '7')" in caplog.text
    with pytest.raises(CaptureError, match=r"nearest is GET .*path is /other") as raised:
        await reader.capture(server.url + "/other", tap=replay)
    assert raised.value.reason == "not_recorded"
    assert server.requests == []


async def test_pages_at_once_each_get_their_own_traffic(serve, reader):
    server = serve({"*": app("show(1)", "<iframe src=/frame></iframe>"), "/frame": "frame"})
    taps = {f"{server.url}/{number}": Recorder(Redactor()).tap() for number in range(4)}
    async with anyio.create_task_group() as tasks:
        for url, tap in [*taps.items(), (server.url + "/untapped", None)]:
            tasks.start_soon(lambda url=url, tap=tap: reader.capture(url, tap=tap))
    for url, tap in taps.items():
        recorded = [item.request.url for item in (await tap.recording()).exchanges]
        assert [one for one in recorded if "favicon" not in one] == [url, server.url + "/frame"]


async def test_the_hars_that_playwright_writes(serve, reader, tmp_path):
    script = """show(await get(`/api?_=${Date.now()}`),
        await post("/api", JSON.stringify({item: 7, at: Date.now(), r: crypto.randomUUID()})))"""
    server = serve({"/": Reply("", 302, {"Location": "/app"}), "/app": app(script), "/api": "é"})
    ways = {"embed.har": "embed", "attach.har": "attach", "all.zip": "attach"}
    async with async_playwright() as playwright:
        other = await playwright.chromium.launch(
            executable_path=find_browser().path, args=[CLOSED_NETWORK]
        )
        for name, content in ways.items():
            page = await other.new_page(record_har_path=tmp_path / name, record_har_content=content)
            await page.goto(server.url)
            await page.wait_for_selector(".done")
            await page.context.close()
    server.requests.clear()
    for name in ways:
        assert shown(await reader.capture(server.url, tap=open_replay(tmp_path / name))) == "é é"
    assert server.requests == []
