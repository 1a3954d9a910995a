"""What pages do to crawlers."""

import itertools
import socket

import pytest

import yosoi_browser as ys
from tests.browser.pages import page, texts
from tests.servers import Reply

pytestmark = pytest.mark.anyio

LOGIN = "<h1>Sign in</h1><form><input name=u><input type=password><button>Go</button></form>"
ROWS = """const add = n => { for (let i = 0; i < n; i++)
    out.insertAdjacentHTML("beforeend", `<p style="height:90px">${out.children.length}</p>`) };"""


async def test_dialogs_and_popups_are_dismissed(browser, serve):
    script = "alert(1); open('/other'); onbeforeunload = () => 'stay'; show(confirm('?') + '')"
    url = serve({"/": page(script), "/other": page()}).url
    for _ in range(2):
        assert texts(await browser.capture(url), "#late") == ["false"]


@pytest.mark.parametrize(
    "headers",
    [
        {"Content-Type": "application/pdf"},
        {"Content-Type": "application/zip"},
        {"Content-Type": "text/plain"},
        {"Content-Type": "application/json"},
        {"Content-Type": "video/mp4"},
        {"Content-Disposition": "attachment; filename=a.html"},
    ],
)
async def test_a_file_is_recorded_and_not_fetched_whole(browser, serve, headers):
    chunks = itertools.count()
    endless = Reply((b"x" * 4095 + b"\n" for _ in chunks), headers=headers)
    capture = await browser.capture(serve({"/": endless}).url)
    assert (capture.outcome, capture.status, capture.html) == ("not_html", 200, "")
    assert {name.lower() for name in headers} <= dict(capture.headers).keys()
    assert next(chunks) * 4096 < 200_000_000


@pytest.mark.parametrize(
    ("reply", "outcome", "status"),
    [
        (Reply(page(), 404), "http_error", 404),
        (Reply("", 500), "http_error", 500),
        (Reply({"error": 1}, 429), "http_error", 429),
        (Reply("no", 401, {"WWW-Authenticate": 'Basic realm="x"'}), "http_error", 401),
        (Reply("", 204), "not_html", 204),
        (Reply("<title>Just a moment...</title>Checking your browser", 503), "challenge", 503),
        (Reply("", 302, {"Location": "/login?next=/"}), "login_wall", 200),
        (Reply(page(f"out.innerHTML = `{LOGIN}`; document.title = 'Log in'")), "login_wall", 200),
    ],
)
async def test_a_refusal_is_reported_as_what_it_is(browser, serve, reply, outcome, status):
    capture = await browser.capture(serve({"/": reply, "/login": LOGIN}).url)
    assert (capture.outcome, capture.status, capture.ok) == (outcome, status, False)


async def test_no_answer_is_an_error_with_a_reason(browser, serve):
    site = serve(
        {"/": Reply("", 302, {"Location": "/"}), "/loop": "<script>location.reload()</script>"}
    )
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        closed = f"http://127.0.0.1:{unused.getsockname()[1]}/"
        site.routes["/away"] = page(f"location = '{closed}'")
        for url, reason in [
            (closed, "connection_refused"),
            (site.url + "/away", "connection_refused"),
            (site.url, "too_many_redirects"),
            (site.url + "/loop", "too_many_redirects"),
            (site.url.replace("http", "https"), "tls"),
        ]:
            with pytest.raises(ys.CaptureError) as raised:
                await browser.capture(url)
            assert raised.value.reason == reason
            assert "\n" not in str(raised.value)


async def test_a_consent_banner_is_rejected_and_nothing_else_is(browser, serve):
    body = """<section><p>Join our cookie club?</p><button onclick="show('wrong')">Decline</button>
        </section><div style="position:fixed;bottom:0">We use cookies.
        <button onclick="show('accepted')">Accept all</button>
        <button onclick="this.parentNode.remove(); show('rejected')">Reject all</button></div>"""
    capture = await browser.capture(serve({"/": page(body=body)}).url)
    assert texts(capture, "#late") == ["rejected"]


async def test_a_veto_stops_a_redirect_before_it_is_sent(browser, serve):
    site = serve({"/": Reply("", 302, {"Location": "/no"}), "/js": page("location = '/no'")})

    async def veto(url):
        return "off_limits" if url.endswith("/no") else None

    for path in ("/", "/js"):
        with pytest.raises(ys.CaptureError) as raised:
            await browser.capture(site.url + path, veto=veto)
        assert raised.value.reason == "off_limits"
    assert "/no" not in [request.path for request in site.requests]


@pytest.fixture(scope="module")
async def scrolling():
    async with ys.Browser(scroll=True) as shared:
        yield shared


INFINITE = """add(10); let busy; onscroll = () => {
    if (!busy && out.children.length < %d && scrollY + innerHeight > document.body.scrollHeight - 50)
      busy = get("/more?n=" + out.children.length).then(() => { add(%d); busy = null }) }"""
LOAD_MORE = """add(10); out.after(Object.assign(document.createElement("button"), {
    textContent: "Load more", onclick() { sleep(300).then(() => { add(10);
    if (out.children.length == 40) this.remove() }) }}))"""
VIRTUAL = """out.style = "height:300px;overflow:auto";
    out.innerHTML = "<div style='height:1200px;position:relative'></div>";
    (out.onscroll = () => { const first = Math.floor(out.scrollTop / 30);
      out.firstChild.innerHTML = Array.from({length: Math.min(11, 40 - first)}, (_, i) =>
        `<p style="position:absolute;margin:0;top:${(first + i) * 30}px">${first + i}</p>`).join("")
    })()"""


@pytest.mark.parametrize(
    "script", [INFINITE % (40, 10), LOAD_MORE, VIRTUAL], ids=["infinite", "button", "virtual"]
)
async def test_scrolling_gets_every_row_once(scrolling, serve, script):
    capture = await scrolling.capture(serve({"/": page(ROWS + script)}).url)
    assert texts(capture, "#out p") == [str(number) for number in range(40)]
    assert not capture.partial


async def test_scrolling_ends_at_its_cap(scrolling, serve, monkeypatch):
    monkeypatch.setattr("yosoi_browser.browser.steps.scroll.MAX_SCROLL_LOADS", 4)
    capture = await scrolling.capture(serve({"/": page(ROWS + INFINITE % (10**6, 3))}).url)
    assert (capture.stop_reason, capture.partial) == ("scroll_limit", True)
