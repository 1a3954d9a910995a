import itertools
import time

import pytest

import yosoi_browser as ys
from tests.browser.pages import NEVER, page, texts
from tests.servers import Reply

pytestmark = pytest.mark.anyio


def slowly(*chunks, pause=0.6):
    for chunk in chunks:
        yield chunk
        time.sleep(pause)


def routes_with(html):
    asked = itertools.count()
    events = {"Content-Type": "text/event-stream"}
    return {
        "/": html,
        "/fast": "the answer",
        "/slow": Reply("the answer", delay=0.6),
        "/slow-body": lambda _: Reply(slowly("the ", "answer")),
        "/job": lambda _: "the answer" if next(asked) >= 2 else "",
        "/lazy.js": Reply('export { default } from "/deeper.js"', delay=0.4),
        "/deeper.js": Reply('export default "the answer"', delay=0.2),
        "/late.js": Reply("show()", delay=0.6),
        "/worker.js": "onmessage = () => setTimeout(() => postMessage('the answer'), 600)",
        "/fetcher.js": "postMessage(''); fetch('/slow').then(r => r.text()).then(postMessage)",
        "/shared.js": "onconnect = e => e.ports[0].postMessage('the answer')",
        "/news": lambda _: Reply(slowly(":\n\n", "data: the answer\n\n"), headers=events),
        "/ticks": lambda _: Reply(slowly(*["data: 1\n\n"] * 600, pause=0.1), headers=events),
        "/unread": Reply("x" * 100, headers={"Cache-Control": "no-store"}),
        "/api/poll": lambda _: NEVER if next(asked) else "",
        "/socket.io/": NEVER,
        "/api/track": Reply("the answer", delay=0.6),
        "/api/listen": Reply("the answer", delay=0.6),
        "/tracker.js": Reply("show()", delay=0.6),
        "/leaver": "<script>fetch('/updates'); location = '/fast'</script>",
        "/updates": NEVER,
    }


LATE = {
    "chained requests": "get('/fast').then(() => get('/slow')).then(() => get('/slow')).then(show)",
    "paged requests": "(async () => { for (let n = 0; n < 15; n++) await get('/fast?n=' + n); show() })()",
    "XMLHttpRequest": "const x = new XMLHttpRequest; x.open('GET', '/slow'); x.onload = () => show(); x.send()",
    "call named like analytics": "get('/api/track?id=1').then(show)",
    "call named like a channel": "get('/api/listen').then(() => get('/api/listen')).then(show)",
    "script named like analytics": "out.after(Object.assign(document.createElement('script'), {src: '/tracker.js'}))",
    "slow body": "get('/slow-body').then(show)",
    "streamed body": "fetch('/slow-body').then(async r => { const it = r.body.getReader(); while (!(await it.read()).done); show() })",
    "lazy import": "import('/lazy.js').then(module => show(module.default))",
    "import after a timer": "sleep(1500).then(() => import('/lazy.js')).then(it => show(it.default))",
    "added script": "document.head.append(Object.assign(document.createElement('script'), {src: '/late.js'}))",
    "long timer": "setTimeout(show, 4000)",
    "timer as text": "setTimeout('show()', 1200)",
    "chained timers": "(async () => { for (let n = 0; n < 12; n++) await sleep(200); show() })()",
    "timers and requests": "sleep(3000).then(() => get('/fast')).then(() => sleep(3000)).then(() => show())",
    "countdown": "let n = 6; const id = setInterval(() => { out.textContent = n; if (!--n) { clearInterval(id); show() } }, 500)",
    "watching the clock": "const t = Date.now(); (function f() { new Date() - t > 2000 ? show() : setTimeout(f, 100) })()",
    "job that is polled": "(async () => { let text; while (!(text = await get('/job'))) await sleep(700); show(text) })()",
    "request with a time-out": "Promise.race([get('/slow'), sleep(4500).then(() => 'timed out')]).then(show)",
    "animation frames": "let n = 12; (function f() { --n ? requestAnimationFrame(f) : show() })()",
    "idle callback": "requestIdleCallback(() => show())",
    "sliced work": "let n = 40; const {port1, port2} = new MessageChannel; port1.onmessage = () => { const t = performance.now(); while (performance.now() - t < 5); --n ? port2.postMessage(0) : show() }; port2.postMessage(0)",
    "coming into view": "new IntersectionObserver((_, it) => { it.disconnect(); get('/slow').then(show) }).observe(out)",
    "end of an animation": "out.animate({opacity: [0, 1]}, 2000).onfinish = () => show()",
    "worker": "const w = new Worker('/worker.js'); w.onmessage = e => show(e.data); w.postMessage(0)",
    "request of a worker": "new Worker('/fetcher.js').onmessage = e => e.data && show(e.data)",
    "shared worker": "new SharedWorker('/shared.js').port.onmessage = e => show(e.data)",
    "image": "Object.assign(new Image, {onload: () => show(), src: '/picture'})",
    "database": "indexedDB.open('a').onsuccess = () => show()",
    "after the load event": "onload = () => get('/slow').then(show)",
    "beside a ticker": "setInterval(() => document.title = Math.random(), 20); sleep(2500).then(() => get('/slow')).then(show)",
}  # fmt: skip
BEHIND_A_PLACEHOLDER = {
    "event stream": ("new EventSource('/news').onmessage = e => show(e.data)", "Loading…"),
    "very long timer": (
        "setTimeout(show, 12000)",
        '<div class="spinner" style="height:9px"></div>',
    ),
}
ENDLESS = {
    "polling": "setInterval(() => get('/fast?t=' + Date.now()), 30)",
    "polling in a loop": "(async () => { for (;;) { await get('/fast'); await sleep(100) } })()",
    "polling without a pause": "(async () => { for (let n = 0; ; n++) await get('/fast?since=' + n) })()",
    "long poll": "get('/api/poll').then(() => get('/api/poll'))",
    "socket by polling": "get('/socket.io/?transport=polling')",
    "beacon": "navigator.sendBeacon('/updates')",
    "event stream": "new EventSource('/ticks').onmessage = () => document.title = Math.random()",
    "unread answer": "fetch('/unread')",
    "clock": "setInterval(() => late.title = out.nextSibling.data = new Date().toISOString(), 10)",
    "animation": "(function f(t) { out.style.opacity = Math.sin(t); requestAnimationFrame(f) })(1)",
    "carousel": "let n = 0; setInterval(() => document.querySelector('h1').innerHTML = `<i>${n++ % 3}</i>`, 200)",
    "session time-out": "setTimeout(() => show('signed out'), 60000)",
    "reloading": "setTimeout(() => location.reload(), 3000)",
    "moving on later": "out.after('words '.repeat(100)); setTimeout(() => location = '/fast', 5000)",
    "frame that moves on": "out.before(Object.assign(document.createElement('iframe'), {src: '/leaver'}))",
}  # fmt: skip


@pytest.mark.parametrize("name", LATE)
async def test_late_content_is_waited_for(browser, serve, name):
    capture = await browser.capture(serve(routes_with(page(LATE[name]))).url)
    assert texts(capture, "#late") == ["the answer"]
    assert (capture.stop_reason, capture.partial) == ("settled", False)


@pytest.mark.parametrize("name", ["coming into view", "animation frames"])
async def test_a_busy_page_in_the_same_process_hides_nothing(serve, name):
    hog = """const {port1, port2} = new MessageChannel; port2.postMessage(0); port1.onmessage = () => {
        for (const t = Date.now(); Date.now() - t < 300;); port2.postMessage(0) }; 0"""
    site = serve(routes_with(page(LATE[name])))
    async with ys.Browser(concurrency=2, args=("--process-per-site",)) as own, own.tab() as busy:
        await busy.load(site.url + "/fast")
        await busy.page.evaluate(hog)
        assert texts(await own.capture(site.url), "#late") == ["the answer"]


@pytest.mark.parametrize("name", BEHIND_A_PLACEHOLDER)
async def test_a_placeholder_is_waited_out(browser, serve, name):
    script, waiting = BEHIND_A_PLACEHOLDER[name]
    capture = await browser.capture(serve(routes_with(page(script, waiting=waiting))).url)
    assert texts(capture, "#late") == ["the answer"]


@pytest.mark.parametrize("name", ENDLESS)
async def test_what_never_ends_is_not_waited_for(browser, serve, name):
    capture = await browser.capture(serve(routes_with(page("show();" + ENDLESS[name]))).url)
    assert texts(capture, "#late") == ["the answer"]
    assert (capture.stop_reason, capture.partial) == ("settled", False)


async def test_a_page_that_may_run_no_script_is_read_to_its_end(browser, serve):
    body = slowly(" " * 2000, '<p id="late">the answer</p>', pause=0.3)
    site = serve({"/": Reply(body, headers={"Content-Security-Policy": "sandbox"})})
    capture = await browser.capture(site.url)
    assert (texts(capture, "#late"), capture.stop_reason) == (["the answer"], "settled")


async def test_rows_that_a_timer_adds_are_all_there(browser, serve):
    script = "const id = setInterval(() => out.appendChild(document.createElement('p')).parentNode.children.length == 30 && clearInterval(id), 400)"
    capture = await browser.capture(serve({"/": page(script)}).url)
    assert len(texts(capture, "#out p")) == 30
    assert not capture.partial


async def test_a_feed_that_grows_for_ever_is_marked_partial(browser, serve):
    script = "setInterval(() => out.append(document.createElement('p')), 500)"
    capture = await browser.capture(serve({"/": page(script)}).url)
    assert (capture.stop_reason, capture.partial) == ("still_changing", True)


async def test_a_call_that_is_named_like_analytics_and_brings_data_counts(browser, serve):
    script = "get('/api/drinks/rum'); fetch('/api/track', {method: 'POST'})"
    site = serve({"/": page(script), "/api/drinks/rum": {"price": 20}, "/api/track": {"ok": 1}})
    capture = await browser.capture(site.url)
    assert [*capture.endpoints] == [site.url + "/api/drinks/rum"]
    assert [response.data for response in capture.responses] == [{"price": 20}]


async def test_an_unanswered_request_is_given_up_and_said_so(browser, serve):
    capture = await browser.capture(serve(routes_with(page("show(); get('/updates')"))).url)
    assert (capture.stop_reason, capture.partial) == ("request_pending", True)


@pytest.mark.parametrize(
    ("script", "reason"),
    [
        ("get('/broken')", "request_failed"),
        ("fetch('/broken', {cache: 'no-store'})", "request_failed"),
        ("import('/broken').catch(() => {})", "request_failed"),
        ("get('/dropped').catch(() => {})", "request_failed"),
        ("get('/flaky').then(() => get('/flaky'))", "settled"),
        ("get('/absent')", "settled"),
        ("get('/poll')", "request_failed"),
        ("get('/sockjs/1/xhr')", "settled"),
    ],
)
async def test_a_request_that_the_server_failed_is_said_so(browser, serve, script, reason):
    def drop(_):
        raise ConnectionError

    flaky = [Reply("", 503), "the answer"]
    routes = {"/broken": Reply("no", 500), "/poll": Reply("", 504), "/dropped": drop}
    routes["/sockjs/1/xhr"] = Reply("", 504)
    routes |= {"/flaky": lambda _: flaky.pop(0), "/": page(f"show(); {script}"), "/next": page()}
    url = serve(routes).url
    capture = await browser.capture(url)
    assert (capture.stop_reason, capture.partial) == (reason, reason != "settled")
    assert (await browser.capture(f"{url}/next")).stop_reason == "settled"


async def test_a_placeholder_that_stays_is_said_so(browser, serve):
    capture = await browser.capture(serve({"/": page(waiting="Loading...")}).url)
    assert (capture.stop_reason, capture.partial) == ("placeholder", True)


async def test_required_fields_are_waited_for_briefly(browser, serve):
    url = serve({"/": page("setTimeout(show, 9000); setInterval(() => {}, 60000)")}).url
    capture = await browser.capture(url, ready=lambda it: bool(texts(it, "#late")))
    assert texts(capture, "#late") == ["the answer"]
    capture = await browser.capture(url, ready=lambda _: False)
    assert (capture.stop_reason, capture.partial) == ("fields_missing", True)


async def test_wait_for_lasts_until_the_deadline(serve):
    site = serve({"/": page("setTimeout(show, 9000)"), "/never": page()})
    async with ys.Browser(wait_for="#late", timeout=4) as browser:
        assert texts(await browser.capture(site.url), "#late") == ["the answer"]
        capture = await browser.capture(site.url + "/never")
    assert (capture.stop_reason, capture.partial) == ("deadline", True)
