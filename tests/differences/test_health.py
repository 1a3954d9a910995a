"""What a release breaks is named, and what it merely changes passes."""

import json

import pytest

import yosoi_browser as ys
from tests.differences.releases import SHELL, STOCK, release, with_stock
from tests.servers import Reply, Server
from yosoi_browser.redaction.redactor import Redactor
from yosoi_browser.regression.pictures import Photographer

pytestmark = pytest.mark.anyio
HTML = {"Content-Type": "text/html"}
JSON = {"Content-Type": "application/json", "Access-Control-Allow-Origin": "*"}
OTHER_SITE = "`//localhost:${location.port}`"
ASK_ANOTHER_SITE = f"fetch({OTHER_SITE} + '/data').then(r => r.json())"
SHOW_ANOTHER_SITE = ASK_ANOTHER_SITE + ".then(it => note.textContent = it.text, () => 0)"
LOAD_ANOTHER_SITE = (
    f"document.head.append(Object.assign(document.createElement('script'), "
    f"{{src: {OTHER_SITE} + '/chat.js'}}))"
)
SHOW_REVIEWS = """fetch("/api/reviews").then(r => r.json())
    .then(all => note.innerHTML = all.map(() => "<div><button>Helpful</button></div>").join(""))"""
GRAPH = "fetch('/graph', {method: 'POST', body: JSON.stringify({operationName: 'Item'})})"
FIRST_ANSWER = iter([Reply("", 503)])
SOUND = release()

BROKEN = {
    "call /api/stock/{id} answered 500": with_stock(Reply("Busy", 500)),
    "call /api/stock/{id} no longer answers JSON": with_stock(SHELL),
    "call /api/stock/{id} lost the key depot.town, and gained depot.city": with_stock(
        STOCK | {"depot": {"city": "Leeds"}}
    ),
    "call /api/stock/{id} lost the key offers[].code": with_stock(
        STOCK | {"offers": [{"until": "May"}]}
    ),
    "call /api/stock/{id} gives units as string, not number": with_stock(STOCK | {"units": "5"}),
    "stylesheet /shop.css answered 404": release({"/shop.css": None}),
    "stylesheet /shop.css answered with an HTML page": release(
        {"/shop.css": Reply(SHELL, headers=HTML)}
    ),
    "script /app.js answered 503": release({"/app.js": Reply("", 503)}),
    "script /more.js was refused by the browser": release(
        {"/more.js": "1"}, head=f"<script src=/more.js integrity=sha256-{'A' * 43}=></script>"
    ),
    "picture /photo.gif answered 404": release({"/photo.gif": Reply("", 404, delay=0.8)}),
    "picture /photo.gif was refused by the browser": release({"/photo.gif": SHELL}),
    "frame /map answered 404": release(more="<iframe src=/map></iframe>"),
    "uncaught ReferenceError: basket is not defined": release(script="basket.total = 0"),
    "uncaught Error: no basket": release(script="Promise.reject(new Error('no basket'))"),
    "uncaught SyntaxError: Unexpected token ')'": release({"/app.js": "start(1 + )"}),
    'button "Add to basket" is disabled': release(
        form="<input aria-label=Count><fieldset disabled><button>Add to basket</button></fieldset>"
    ),
    'textbox "Count" is read-only': release(
        form="<input aria-label=Count readonly><button>Add to basket</button>"
    ),
    'textbox "Count" is disabled': release(
        form="<input aria-label=Count aria-disabled=true><button>Add to basket</button>"
    ),
    'shows "null in stock"': with_stock(STOCK | {"units": None}),
    'shows "Delivery: $NaN"': release(more="<p>Delivery: $NaN</p>"),
    'shows "Made by [object Object]"': release(script="note.textContent = 'Made by ' + {}"),
    'shows "today and it comes on undefined at the latest"': release(
        script="note.textContent = `Order today and it comes on ${app.day} at the latest`"
    ),
    'shows "a link to /maker/undefined"': release(more="<a href=/maker/undefined>The maker</a>"),
    "the page's prices fell to zero": release(price="<p class=price>$0.00</p>"),
}
PAIRS_THAT_BREAK = {
    "call /graph answered with errors": [
        release({"/graph": answer}, script=GRAPH)
        for answer in ({"data": {"name": "Stool"}}, {"data": None, "errors": [{"message": "No"}]})
    ],
    "/data answered 500": [
        release({"/data": reply}, script=SHOW_ANOTHER_SITE)
        for reply in (Reply({"text": "Hand made"}, headers=JSON), Reply("", 500, JSON))
    ],
    "call /api/item/{id} answered 404": [
        release(answers, script="fetch('/api/item/101'); fetch('/api/item/102')")
        for answers in ({"/api/item/101": {"name": "Stool"}}, {})
    ],
    'button "Add to basket" is disabled': [
        SOUND,
        release(head="<style>button { pointer-events: none }</style>"),
    ],
    "picture /b.gif answered 404": [
        release(more="<img src=/a.gif>"),
        release(more="<img src=/a.gif><img src=/b.gif>"),
    ],
}
PROSE = """<h2>Why NaN is odd</h2><p>The word undefined is one that the law leaves null and void.
    <code>undefined</code><p hidden>NaN</p><p>It prints "undefined".</p><p>NaNoWriMo, /dev/null"""
HARMLESS = {
    "new content": [SOUND, release(title="Birch shelf", price="<p class=price>$9.00 or $0</p>")],
    "prose": [SOUND, release(more=PROSE)],
    "prose from a call": [
        SOUND,
        release(
            {"/api/note": {"text": "Its colour is rather undefined in dim light"}},
            script="fetch('/api/note').then(r => r.json()).then(it => note.append(it.text))",
        ),
    ],
    "other values": [
        SOUND,
        with_stock({"new": 1, "units": 2.5, "depot": None, "offers": [], "by_day": {"x y": 1}}),
    ],
    "JSON that is served as text": [SOUND, with_stock(json.dumps(STOCK))],
    "a key that only some items had": [SOUND, with_stock(STOCK | {"offers": [{"code": "C"}]})],
    "a caught error": [SOUND, release(script="try { x.y } catch (error) { console.error(error) }")],
    "a new disabled control": [SOUND, release(more="<button disabled>Gift wrap</button>")],
    "one item of a list is sold out": [
        release(more=f"<ul><li><button>Buy</button><li><button {state}>Buy</button></ul>")
        for state in ("", "disabled")
    ],
    "a call that gets through at the second try": [
        SOUND,
        release(
            {"/api/once": lambda _: next(FIRST_ANSWER, {"ok": True})},
            script="fetch('/api/once').then(() => fetch('/api/once'))",
        ),
    ],
    "a call that the page calls off": [
        SOUND,
        release(script="fetch('/slow', {signal: AbortSignal.abort()})"),
    ],
    "a third party's beacon": [
        release({"/data": reply}, script=f"{ASK_ANOTHER_SITE}; new Image().src = {OTHER_SITE}")
        for reply in (Reply({"status": "queued"}, headers=JSON), Reply({}, 503))
    ],
    "a third party's beacon is gone": [
        release({"/data": Reply({"status": "queued"}, headers=JSON)}, script=ASK_ANOTHER_SITE),
        SOUND,
    ],
    "an empty array, whose rows had buttons": [
        release({"/api/reviews": reviews}, script=SHOW_REVIEWS)
        for reviews in ([{"by": "Ann"}, {"by": "Bob"}], [])
    ],
    "a third party's script fails": [SOUND, release(script=LOAD_ANOTHER_SITE)],
    "a third party's script throws": [
        SOUND,
        release({"/chat.js": "chat.open()"}, script=LOAD_ANOTHER_SITE),
    ],
    "broken already, and built anew": [
        release(
            head=f"<link rel=stylesheet href=/print.{build}.css>",
            script=f"const {name} = 1; {name}()",
            more=f"<p>{count} of undefined</p><button disabled>Compare</button>",
        )
        for build, name, count in (("Bx81kQ2a", "e", 3), ("9f3c77d0", "t", 4))
    ],
}


@pytest.fixture(scope="module")
async def capture():
    """Gives the capture of a release. Each is loaded once."""
    taken = {}

    async def captured(routes):
        if id(routes) not in taken:
            server.routes = routes
            taken[id(routes)] = await browser.capture(f"{server.url}/stool")
        return taken[id(routes)]

    with Server({}) as server:
        async with ys.Browser(images=True) as browser:
            yield captured


async def compared(capture, old, new, **options):
    return await ys.compare(await capture(old), await capture(new), strict=True, **options)


@pytest.mark.parametrize("cause", BROKEN)
async def test_a_broken_release_names_its_cause_first(capture, cause):
    result = await compared(capture, SOUND, BROKEN[cause])
    assert result.faults()[:1] == [cause] and not result.ok
    assert (await compared(capture, BROKEN[cause], BROKEN[cause])).ok


@pytest.mark.parametrize("cause", PAIRS_THAT_BREAK)
async def test_a_release_is_held_to_what_worked_before(capture, cause):
    [fault] = (await compared(capture, *PAIRS_THAT_BREAK[cause])).faults()
    assert fault.endswith(cause)


@pytest.mark.parametrize("name", HARMLESS)
async def test_a_harmless_release_passes(capture, name):
    result = await compared(capture, *HARMLESS[name])
    assert result.faults() == [] and result.ok


async def test_a_third_partys_call_is_lost_if_the_page_showed_its_answer(capture):
    shown, _ = PAIRS_THAT_BREAK["/data answered 500"]
    [lost] = (await compared(capture, shown, SOUND)).lost()
    assert lost.startswith("call localhost:")


async def test_a_picture_has_its_secrets_painted_over(serve):
    key = "Zq81xKp40vWm77abc"
    html = f"<meta name=csrf-token content={key}><p>Key {key}<p>Member ACC-17<p>Open today"
    covered = """[...document.querySelectorAll("p")].map(p => p.getBoundingClientRect())
        .map(box => document.elementFromPoint(box.left + 9, box.top + 9).localName !== "p")"""
    async with ys.Browser() as browser, browser.tab() as tab:
        await Photographer(Redactor(), [r"ACC-\d+"]).take(
            tab, await tab.load(serve({"/": html}).url)
        )
        assert await tab.evaluate(covered) == [True, True, False]


async def test_ignore_covers_health(capture):
    broken = BROKEN["stylesheet /shop.css answered 404"]
    assert (await compared(capture, SOUND, broken, ignore="stylesheet *.css")).ok


async def test_health_is_stored_without_values_or_secrets(capture):
    secret = "sk_live_51Hx9QmZ81kQ2aB7"
    page = await capture(
        release(script=f"throw Error('no /pay?api_key=' + '{secret[:8]}' + '{secret[8:]}')")
    )
    stored = page.to_json()
    assert page.health.errors == ("Error: no /pay?api_key=REDACTED",)
    assert page.health.answers["/api/stock/{id}"]["$.offers[].until"] == "missing|string"
    assert "Leeds" not in json.dumps(stored["health"]) and "2024" not in json.dumps(
        stored["health"]
    )
    assert ys.PageCapture.from_json(stored).health == page.health
    with pytest.raises(ys.StoredFileError, match="health is damaged"):
        ys.PageCapture.from_json(stored | {"health": {"errors": 3}})
