import base64
import contextlib
import json
import pickle
import re
import subprocess

import anyio
import psutil
import pytest
from playwright.async_api import async_playwright

import yosoi_browser as ys
from tests.browser.pages import page, texts
from tests.conftest import CLOSED_NETWORK
from tests.servers import Reply
from yosoi_browser.browser.process.locate import find_browser
from yosoi_browser.browser.signing_in.by_hand import sign_in

pytestmark = pytest.mark.anyio


async def test_user_agent_viewport_locale_and_storage_state(serve, tmp_path):
    site = serve(
        {
            "/": page(
                "get('/slow').then(() => show([navigator.language, innerWidth, localStorage.who]))"
            ),
            "/slow": Reply("", delay=0.3),
        }
    )
    state = {
        "cookies": [{"name": "sid", "value": "1", "domain": "127.0.0.1"}],
        "origins": [{"origin": site.url, "localStorage": [{"name": "who", "value": "Ada"}]}],
    }
    (tmp_path / "state.json").write_text(json.dumps(state), "utf-8-sig")
    options = {"user_agent": "Ours/1", "viewport": (500, 400), "locale": "de-DE"}
    async with ys.Browser(storage_state=tmp_path / "state.json", **options) as browser:
        assert texts(await browser.capture(site.url), "#late") == ["de-DE,500,Ada"]
    sent = site.requests[0].headers
    assert (sent["User-Agent"], sent["Cookie"]) == ("Ours/1", "sid=1")


async def test_headers_go_only_to_the_start_origin(serve):
    third = serve({"*": Reply(page(), headers={"Access-Control-Allow-Origin": "*"})})
    away = Reply("", 302, {"Location": third.url + "/landed"})
    script = f"get('/api'); get('{third.url}/api'); get('/away')"
    site = serve(
        {"/": page(script), "/api": Reply("", headers={"Set-Cookie": "b=2"}), "/away": away}
    )
    async with ys.Browser(headers={"X-Key": "mine", "Cookie": "a=1"}) as browser:
        await browser.capture(site.url)
        await browser.capture(site.url + "/away")
    assert {request.headers["X-Key"] for request in site.requests} == {"mine"}
    assert all("a=1" in request.headers["Cookie"] for request in site.requests)
    assert {"/api", "/landed"} <= {request.path for request in third.requests}
    assert {request.headers["X-Key"] for request in third.requests} == {None}
    assert not any("a=1" in request.headers.get("Cookie", "") for request in third.requests)


async def test_a_proxy_with_a_password_carries_the_page(serve):
    wanted = "Basic " + base64.b64encode(b"me:p@ss-word-1").decode()

    def relay(request):
        if request.headers["Proxy-Authorization"] != wanted:
            return Reply("", 407, {"Proxy-Authenticate": 'Basic realm="x"'})
        return page("show()")

    site, proxy = serve({}), serve(relay)
    async with ys.Browser(proxy=proxy.url.replace("//", "//me:p%40ss-word-1@")) as browser:
        assert texts(await browser.capture(site.url), "#late") == ["the answer"]
        assert "word-1" not in repr(browser)
    assert site.requests == []


async def test_a_hook_may_click_and_navigate(browser, serve):
    form = '<form action="/found" style="margin:500px 0 0 900px"><input name="q"><button>Go</button></form>'
    site = serve({"/": page(body=form), "/found": page("setTimeout(show, 900, location.search)")})

    async def search(live):
        await live.fill("input", "tea")
        await live.click("button")

    assert texts(await browser.capture(site.url, hook=search), "#late") == ["?q=tea"]

    async def broken(_):
        raise KeyError("oops")

    with pytest.raises(ys.CaptureError, match="KeyError") as raised:
        await browser.capture(site.url, hook=broken)
    assert raised.value.reason == "hook_failed"


async def test_a_held_tab_acts_and_moves(browser, serve):
    script = "(onpopstate = () => get('/api' + location.pathname).then(show))()"
    routes = {"/a": page(script), "/api/a": "first", "/api/b": Reply("second", delay=0.3)}
    site = serve(routes)
    async with browser.tab() as tab:
        await tab.load(site.url + "/a")
        moved = await tab.move(site.url + "/b", via=site.url + "/none")
        acted = await tab.act(lambda live: live.evaluate("void setTimeout(show, 900, 'third')"))
    assert (texts(moved, "#late"), moved.tier, moved.headers) == (["second"], "in_app", None)
    assert moved.endpoints == (site.url + "/api/b",)
    assert texts(acted, "#late") == ["third"]


async def test_images_are_loaded_only_for_a_screenshot(serve):
    picture = Reply(
        '<svg xmlns="http://www.w3.org/2000/svg"/>', headers={"Content-Type": "image/svg+xml"}
    )
    site = serve({"/": page(body='<img src="/a.svg">'), "/a.svg": picture})
    async with ys.Browser() as browser:
        assert (await browser.capture(site.url)).screenshot is None
        assert "/a.svg" not in [request.path for request in site.requests]
        assert (await browser.capture(site.url, screenshot=True)).screenshot[1:4] == b"PNG"
        assert "/a.svg" in [request.path for request in site.requests]


async def test_a_page_that_the_user_has_open(serve):
    script = """get('/slow').then(show);
        host.attachShadow({mode: 'closed'}).innerHTML = '<button>Inside</button>'"""
    site = serve({"/": page(script, body="<p id=host></p>"), "/slow": Reply("late", delay=1.2)})
    async with async_playwright() as playwright, ys.Browser() as browser:
        theirs = await playwright.chromium.launch(
            executable_path=find_browser().path, args=[CLOSED_NETWORK]
        )
        live = await theirs.new_page()
        await live.goto(site.url)
        capture = await browser.capture_page(live)
        assert await live.title() == "A page"
    assert texts(capture, "#late, #host button") == ["Inside", "late"]
    assert {"heading", "button"} <= capture.ax_snapshot.roles
    assert capture.endpoints == (site.url + "/slow",)
    assert "hdr:content-type" in capture.fingerprint.network


@pytest.fixture
def running_browser(tmp_path):
    """The address of a browser that someone else started."""
    flags = ["--headless", "--no-sandbox", "--remote-debugging-port=0", CLOSED_NETWORK]
    command = [find_browser().path, *flags, f"--user-data-dir={tmp_path}", "about:blank"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        yield next(line.split()[-1] for line in process.stderr if "DevTools listening" in line)
        family = [psutil.Process(process.pid), *psutil.Process(process.pid).children(True)]
        for member in family:
            with contextlib.suppress(psutil.NoSuchProcess):
                member.kill()


async def test_attaching_leaves_the_browser_running(running_browser, serve):
    site = serve({"/": page("setTimeout(show, 900)")})
    for _ in range(2):
        async with ys.Browser(cdp_url=running_browser) as browser:
            capture = await browser.capture(site.url)
        assert texts(capture, "#late") == ["the answer"]
        assert "heading" in capture.ax_snapshot.roles


async def test_signing_in_gives_the_state_when_the_window_closes(running_browser, serve):
    script = "localStorage.who = sessionStorage.who = 'Ada'; setTimeout(fetch, 1500, '/done')"
    site = serve({"/": Reply(page(script), headers={"Set-Cookie": "sid=1"})})

    async def close_the_window():
        while "/done" not in [request.path for request in site.requests]:
            await anyio.sleep(0.05)
        async with async_playwright() as playwright:
            cdp = await (
                await playwright.chromium.connect_over_cdp(running_browser)
            ).new_browser_cdp_session()
            for target in (await cdp.send("Target.getTargets"))["targetInfos"]:
                if target["url"].startswith(site.url):
                    await cdp.send("Target.closeTarget", {"targetId": target["targetId"]})

    async with anyio.create_task_group() as tasks:
        options = ys.BrowserOptions(cdp_url=running_browser, locale="en")
        state = await sign_in(site.url, options, lambda: tasks.start_soon(close_the_window))
    assert [cookie["name"] for cookie in state["cookies"]] == ["sid"]
    for area in ("localStorage", "sessionStorage"):
        assert state["origins"][0][area] == [{"name": "who", "value": "Ada"}]


async def test_planted_secrets_are_in_no_output(serve, caplog):
    caplog.set_level("DEBUG", "yosoi_browser")
    jwt = "eyJhbGciOiJIUzI1NiJ9.eyJzdWIiOiJQTEFOVEVEIn0.PLANTEDsignature"
    body = f"""<meta name="csrf-token" content="PLANTED-meta-1"><a href="/x?access_token=PLANTED2">x</a>
        <input type=password value="PLANTED pass"><input type=hidden name=_csrf value=PLANTED-4>
        <a href="/view/7K2oozrKhxe0KFlgQnVSWV">stays</a><a href="/in/{jwt}">in</a>
        <h2>PLANTED-cookie-5 PLANTED-header-6 PLANTED-late-7</h2>"""
    script = """fetch('/api/PLAN' + 'TEDa1b2c3d4e5f6g7/me?key=PLANTED-query-8',
        {headers: {Authorization: 'Bearer PLANTED-bearer-9'}})"""
    headers = {"Set-Cookie": "session=PLANTED-cookie-5; HttpOnly", "X-Auth-Token": "PLANTED10"}
    late = Reply("", headers={"Set-Cookie": "sid=PLANTED-late-7; HttpOnly; Path=/"})
    site = serve({"/": Reply(page(script, body=body), headers=headers), "*": late})
    url = site.url.replace("//", "//me:PLANTED-user-11@") + "/?token=PLANTED12"
    async with ys.Browser(headers={"Authorization": "Token PLANTED-header-6"}) as browser:
        capture = await browser.capture(url)
        with pytest.raises(ys.CaptureError) as raised:
            await browser.capture(url.replace("http", "https"))
    shown = [
        json.dumps(capture.to_json()),
        repr(capture),
        repr(browser),
        caplog.text,
        str(raised.value),
    ]
    assert re.findall(r".{0,30}PLANTED.{0,20}", "\n".join(shown)) == []
    assert "/view/7K2oozrKhxe0KFlgQnVSWV" in capture.html
    assert f"{site.url}/x?access_token=PLANTED2" in pickle.loads(pickle.dumps(capture)).links


@pytest.mark.parametrize(
    "options",
    [
        *({"timeout": 0}, {"concurrency": 0}, {"wait_for": "a[["}, {"proxy": "ftp://u:secret@x"}),
        *({"storage_state": "none.json"}, {"storage_state": {"cookies": [1]}}, {"locale": "?"}),
        *({"headers": {"A": "b\nC: d"}}, {"viewport": (0, 1)}, {"time_out": 1}),
    ],
)
def test_bad_options_are_refused_before_anything_starts(options):
    with pytest.raises(ys.InputError, match="; ") as raised:
        ys.Browser(**options)
    assert "secret" not in str(raised.value)
