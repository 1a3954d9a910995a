"""What a crawl leaves out to save time must not show in any result."""

import pytest

import yosoi_browser as ys
from tests.browser.pages import page, texts
from yosoi_browser.crawler.loaders.thumbnails import Thumbnailer

pytestmark = pytest.mark.anyio

FAR_CORNER = '<div id="far" style="position:fixed;right:0;bottom:0;width:9px;height:9px"></div>'
MEASURE = """new IntersectionObserver(([far]) => far.isIntersecting && show(
    [innerWidth, innerHeight, screen.width, matchMedia("(min-width: 1000px)").matches]
)).observe(document.getElementById("far"))"""


@pytest.mark.parametrize("lean", [False, True])
async def test_pages_see_the_whole_window_before_and_after_a_thumbnail(serve, lean):
    sites = [serve({"/": page(MEASURE, FAR_CORNER)}) for _ in range(2)]
    async with ys.Browser(viewport=(1100, 700)) as browser, browser.tab(lean=lean) as tab:
        for site in (*sites, *sites):
            assert texts(await tab.load(site.url), "#late") == ["1100,700,1100,true"]
            assert (await tab.thumbnail()).startswith(b"\xff\xd8")


async def test_a_thumbnail_shows_what_is_outside_the_drawn_corner(browser, serve):
    site = serve({"/": page(body="<p>Words, row after row</p>" * 30)})
    pictures = []
    for lean in (False, True, False):
        async with browser.tab(lean=lean) as tab:
            await tab.load(site.url)
            pictures.append(await tab.thumbnail())
    assert len(set(pictures)) == 1


async def test_a_thumbnail_of_a_scrolled_page_shows_its_top(browser, serve):
    tall = '<div style="height:3000px;background:linear-gradient(red,blue)"></div><p id="end">'
    site = serve({"/": page(body=tall)})
    async with browser.tab(lean=True) as tab:
        await tab.load(site.url)
        top = await tab.thumbnail()
        await tab.load(f"{site.url}/#end")
        assert await tab.thumbnail() == top


@pytest.mark.parametrize(
    "body",
    [
        '<ul role="none"><li>a</ul><ul><li>b</ul>',
        '<ul><li>a</ul><ul role="menu"><li role="menuitem">b</ul><div><li>c</div>',
        '<a name="top">a</a><a href="/x">b</a>',
        '<h2 role="tab">a</h2><button aria-pressed="true">b</button><button>c</button>',
        "<article hidden>a</article><ol><li><article>b</article></ol>",
    ],
)
async def test_a_lean_capture_has_the_roles_of_the_full_tree(browser, serve, body):
    site, full = serve({"/": page(body=body)}), []

    async def ask(live):
        cdp = await live.context.new_cdp_session(live)
        full.append(ys.AxSnapshot.of(await cdp.send("Accessibility.getFullAXTree")))

    whole = await browser.capture(site.url, hook=ask)
    async with browser.tab(lean=True) as tab:
        lean = await tab.load(site.url)
    assert lean.ax_snapshot.roles == full[0].roles
    assert lean.fingerprint == whole.fingerprint


async def test_remembered_roles_are_those_that_the_page_has(browser, serve):
    bodies = [
        "<header>a</header><input><table><tr><th>b<td>c</table>",
        "<article><header>a</header></article><input><table><tr><th>b<td>c</table>",
        "<header>a</header><input type=range><table><tr><th>b<th>c<tr><td>d<td>e</table>",
        "<section>a</section><table role=grid><tr><td>c</table>",
        "<section aria-label=A>a</section><table><tr><td>c</table>",
    ]
    site = serve({f"/{number}": page(body=body) for number, body in enumerate(bodies)})
    urls = [f"{site.url}/{number}" for number in range(len(bodies))]
    right = {url: (await browser.capture(url)).ax_snapshot.roles for url in urls}
    async with browser.tab(lean=True) as tab:
        for url in sorted(urls * 3):
            assert (await tab.load(url)).ax_snapshot.roles == right[url], url


async def test_a_crawl_photographs_look_alikes_once(browser, serve):
    card = "<main><article><h2>{}</h2><p>Text</p></article></main>"
    table = "<table><tr><td><a href=/one>1</a></table>"
    bodies = {"/one": card.format(1), "/two": card.format(2), "/list": table}
    site = serve({path: page(body=body) for path, body in bodies.items()})
    photographer, taken = Thumbnailer(), []
    async with browser.tab(lean=True) as tab:
        for path in bodies:
            taken.append(bool(await photographer.picture(tab, await tab.load(site.url + path))))
    assert taken == [True, False, True]
