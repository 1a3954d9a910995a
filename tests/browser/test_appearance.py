"""A page is read as a person sees it."""

import json
import pickle

import pytest

import yosoi_browser as ys
from tests.browser.pages import page, texts

pytestmark = pytest.mark.anyio

FAR_DOWN = '<div style="height: 4000px"></div>'
HIDINGS = [
    "display: none",
    "visibility: hidden",
    "font-size: 0",
    "opacity: 0",
    "color: transparent",
    "display: block; content-visibility: hidden",
    "display: inline-block; width: 0; height: 0; overflow: hidden",
    "position: absolute; width: 1px; height: 1px; overflow: hidden; clip: rect(0, 0, 0, 0)",
    "position: absolute; clip-path: inset(50%)",
    "position: absolute; left: -9999px",
    "display: inline-block; transform: scale(0)",
]


@pytest.fixture
def read(browser, serve, tmp_path):
    """The values of `fields` in each record of a page, which must survive being saved."""

    async def values(body, *fields, script="", **how):
        capture = await browser.capture(serve({"/": page(script, body)}).url)
        saved = ys.PageCapture.from_json(json.loads(json.dumps(capture.to_json())))
        found = []
        for number, copy in enumerate([capture, saved, pickle.loads(pickle.dumps(capture))]):
            result = await ys.scrape(copy, list(fields), state_dir=tmp_path / str(number), **how)
            found.append([[v for k, v in it.items() if k[0] != "_"] for it in result.records])
        assert found[0] == found[1] == found[2]
        return found[0]

    return values


@pytest.mark.parametrize("style", HIDINGS)
async def test_what_is_hidden_is_no_part_of_a_text(read, style):
    body = f"<style>.key {{ {style} }}</style><p class=n><span class=key>1</span>912</p>"
    assert await read(body, "shown=.n", "aimed=.key") == [["912", "1"]]


async def test_of_two_messages_the_shown_one_is_read(read):
    body = "<p class=stock hidden>In stock</p><p class=stock>Sold out</p>"
    assert await read(body, "availability", "pinned=.stock") == [["Sold out", "Sold out"]]


async def test_what_a_click_would_unfold_is_read(read):
    body = """<div class=a><details><summary>Weight</summary><p>2 kg</p></details></div>
        <div class=b><p>Colour</p><div role=tabpanel hidden>Green</div></div>"""
    assert await read(body, "a=.a", "b=.b") == [["Weight 2 kg", "Colour Green"]]


async def test_text_that_waits_to_fade_in_is_read(read):
    style = "<style>.later { opacity: 0; transition: opacity 1s }</style>"
    body = f"{style}<div class=a>{FAR_DOWN}<p class=later>Made of oak</p></div>"
    assert await read(body, "a=.a") == [["Made of oak"]]


async def test_what_only_seems_hidden_is_read(read):
    body = """<div class=a><p style="visibility: hidden"><b style="visibility: visible">Oak</b></div>
        <p class=b>A <span style="color: transparent; background: linear-gradient(red, blue) text"
        >bright</span> lamp</p>"""
    assert await read(body, "a=.a", "b=.b") == [["Oak", "A bright lamp"]]


@pytest.mark.parametrize("price", ["1 199€<sup>95</sup>", "<sup>$</sup>1,199<sup>95</sup>"])
async def test_raised_cents_belong_to_their_price(read, price):
    body = f"<meta charset=utf-8><h1>Lamp</h1><p class=price>{price}</p>"
    assert await read(body, "price", "pinned:price=.price") == [[1199.95, 1199.95]]


async def test_hidden_rows_and_badges_are_left_out(read):
    body = """<ul><li hidden><b>Template</b><i>Sale</i></li>
        <li><b>Lamp</b><i>Sale</i></li><li><b>Desk</b><i hidden>Sale</i></li></ul>"""
    rows = await read(body, "name=b", "badge?=i", root="li")
    assert rows == [["Lamp", "Sale"], ["Desk", None]]


async def test_rows_behind_show_more_are_kept(read):
    body = "<ul><li><b>A</b></li><li hidden><b>B</b></li><li hidden><b>C</b></li></ul>"
    assert await read(body, "name=b", root="li") == [["A"], ["B"], ["C"]]


async def test_a_price_struck_out_by_a_style_sheet_is_not_the_price(read):
    body = """<style>.x { text-decoration: line-through }</style>
        <p class=both><span class=x>$40.00</span> <span class=y>$25.00</span></p>"""
    assert await read(body, "price", "pinned:price=.both") == [[25.0, 25.0]]


async def test_rows_of_one_markup_may_differ_in_what_is_struck_out(read):
    body = """<style>p:has(b) span { text-decoration: line-through }</style>
        <ul><li><p><span>$9</span></p></li><li><p><span>$40</span> <b>$25</b></p></li></ul>"""
    assert await read(body, "price=p", root="li") == [[9.0], [25.0]]


async def test_generated_text_is_text_and_an_icon_is_not(read):
    body = r"""<style>.down::before { content: "-" } .unit::after { content: " kg" }
        .icon::before { content: "\f07a" } .arrow::after { content: "\2192" }</style>
        <p><span class=down>3.5</span></p><p class=unit>2</p><p class="icon arrow">Buy</p>"""
    fields = ("change:float=.down", "node=.down::text", "weight=.unit", "button=.icon")
    assert await read(body, *fields) == [[-3.5, "-3.5", "2 kg", "Buy"]]


async def test_a_form_is_read_as_it_is_now(read):
    body = """<input id=a value=1><input id=b type=checkbox value=Gift><textarea id=c>old</textarea>
        <select id=d><option selected>Small<option>Large</select>"""
    script = 'a.value = 7; b.checked = true; c.value = "new"; d.selectedIndex = 1'
    fields = ("a=#a", "b=#b:checked::attr(value)", "c=#c", "d=#d", "e=option[selected]")
    assert await read(body, *fields, script=script) == [["7", "Gift", "new", "Large", "Large"]]


async def test_what_was_typed_as_a_password_is_not_captured(browser, serve):
    script = 'a.value = b.value = ["hunter", "two"].join("")'
    body = "<input id=a type=password><input id=b autocomplete=current-password>"
    capture = await browser.capture(serve({"/": page(script, body)}).url)
    assert "huntertwo" not in capture.source.html + json.dumps(capture.to_json())


@pytest.mark.parametrize(
    "image",
    [
        '<img src="data:image/gif;base64,R0lGOD" data-src="/real.jpg">',
        '<img src="/blank.gif" data-lazy-src="/real.jpg">',
        '<img src="/small.jpg" srcset="/real.jpg 1200w, /small.jpg 300w">',
        '<picture><source srcset="/half.jpg 1x, /real.jpg 2x"><img src="/placeholder.png"></picture>',
        f"""{FAR_DOWN}<img id=a src="/spacer.gif"><script>new IntersectionObserver(([it]) =>
            it.isIntersecting && (a.src = "/real.jpg")).observe(a)</script>""",
    ],
    ids=["data-src", "data-lazy-src", "srcset", "picture", "script"],
)
async def test_an_image_is_its_real_address(read, image):
    [[address]] = await read(image, "image:url=img")
    assert address.endswith("/real.jpg")


async def test_a_gallery_of_two_gives_its_hidden_slide(read):
    body = "<p class=slides><img src=/a.jpg><img src=/b.jpg hidden></p>"
    [[photos]] = await read(body, "photos:list[url]=.slides img")
    assert [address[-5:] for address in photos] == ["a.jpg", "b.jpg"]


async def test_a_placeholder_is_no_image(read):
    body = '<img src="data:image/gif;base64,R0lGOD">'
    assert await read(body, "title=h1", "image:url?=img") == [["A page", None]]


BY_FRAMES = """const count = (start => function step(now) {
  const done = Math.min(1, (now - (start ??= now)) / 3000);
  n.textContent = Math.round(4800 * (1 - (1 - done) ** 3));
  if (done < 1) requestAnimationFrame(step);
})(), go = () => requestAnimationFrame(count);"""
BY_STEPS = """const go = () => { const timer = setInterval(() =>
  (n.textContent = +n.textContent + 16) == 4800 && clearInterval(timer), 20) };"""
WHEN_SEEN = """new IntersectionObserver(([it], watcher) =>
  it.isIntersecting && (watcher.disconnect(), go())).observe(n)"""
WHEN_SCROLLED = (
    "onscroll = () => n.getBoundingClientRect().top < innerHeight && go(onscroll = null)"
)


@pytest.mark.parametrize("counting", [BY_FRAMES, BY_STEPS], ids=["frames", "steps"])
@pytest.mark.parametrize("start", ["go()", WHEN_SEEN, WHEN_SCROLLED], ids=["now", "seen", "scroll"])
async def test_a_figure_that_counts_up_is_read_at_its_end(browser, serve, counting, start):
    body = f"{FAR_DOWN}<p><span id=n class=counter>0</span> customers</p>"
    capture = await browser.capture(serve({"/": page(counting + start, body)}).url)
    assert (texts(capture, "#n"), capture.partial) == (["4800"], False)


@pytest.mark.parametrize(("style", "outcome"), [("none", "ok"), ("block", "not_found")])
async def test_only_a_notice_that_is_shown_counts(browser, serve, style, outcome):
    html = f"""<!doctype html><style>.error {{ display: {style} }}</style><main></main><script>
        document.body.firstChild.innerHTML = "<h1 class=error>Page not found</h1><p>Lamps</p>"
        </script>"""
    assert (await browser.capture(serve({"/": html}).url)).outcome == outcome


async def test_the_browser_has_a_mouse(browser, serve):
    script = 'show(matchMedia("(hover: hover) and (pointer: fine) and (any-hover: hover)").matches)'
    capture = await browser.capture(serve({"/": page(script)}).url)
    assert texts(capture, "#late") == ["true"]


async def test_appearance_is_not_in_the_html_or_the_fingerprint(browser, serve):
    body = '<p class=n yosoi-hidden="none"><span hidden>1</span>912</p>'
    capture = await browser.capture(serve({"/": page("", body)}).url)
    assert texts(capture, ".n") == ["912"]
    assert "yosoi-hidden" not in capture.html
    plain = capture.without_appearance()
    assert texts(plain, ".n") == ["1912"]
    assert plain.fingerprint == capture.fingerprint


@pytest.mark.parametrize("marks", [[[1]], [[1e999, {}]], [[1, {"a b": ""}]], [[1, {"text": 3}]], 7])
def test_a_damaged_appearance_is_said(marks):
    with pytest.raises(ys.StoredFileError, match="damaged"):
        ys.PageCapture.from_json({"url": "http://127.0.0.1/", "html": "<p>", "appearance": marks})


@pytest.mark.parametrize(
    ("style", "markup", "text"),
    [
        ("display: grid", "<span>2024-03-05</span><span>10:30</span>", "2024-03-05 10:30"),
        ("display: flex; gap: 8px", "<b>red</b><i></i><b><u>large</u></b>", "red large"),
        (
            "",
            "Ann Lee<small style='display: block'>Leeds</small>since May",
            "Ann Lee Leeds since May",
        ),
        ("", "<span style='padding: 6px'>code 200</span><span>took 3</span>", "code 200 took 3"),
        ("display: flex", "<b>Light</b><b>house</b>", "Lighthouse"),
        ("width: 1px; word-break: break-all", "<b>Light</b><i>house</i>", "Lighthouse"),
        ("", "<b style='float: left; margin-right: 8px'>T</b>he tide", "The tide"),
    ],
)
async def test_words_that_only_a_style_sets_apart(read, style, markup, text):
    assert await read(f"<div class=n style='{style}'>{markup}</div>", "shown=.n") == [[text]]


async def test_a_basket_in_a_drawer_is_not_the_pages_record(read):
    lines = "".join(
        f"<label for={name}>Quantity for {name}</label><input id={name} value=1>"
        for name in ("cups", "plates", "spoons")
    )
    product = (
        "<main><h1>Blue kettle</h1><p class=price>$34.50</p><button>Add to cart</button></main>"
    )
    body = f"{product}<div class=cart-drawer>{lines}</div>"
    assert await read(body, "price") == [[34.5]]


async def test_stars_and_raised_text_that_only_a_style_draws(read):
    style = """<style>i { color: #ccc } .a i:nth-child(-n+3) { color: orange }
        .b { position: relative; display: inline-block; color: #ccc }
        .b b { position: absolute; left: 0; width: 70%; overflow: hidden; color: gold; font: inherit }
        .c { background: linear-gradient(90deg, gold 40%, #ccc 0); background-clip: text }
        .up { vertical-align: super }</style>"""
    five = "<i>★</i>" * 5
    body = f"""{style}<p class=a>{five}</p><p class=b>★★★★★<b>★★★★★</b></p><p class=c>★★★★★</p>
        <p class=d>{five}</p><p class=e>★★★★★</p><p class=f>10<span class=up>6</span></p>"""
    fields = [f"{name}?:rating=.{name}" for name in "abcde"]
    assert await read(body, *fields, "f=.f") == [[3, 3.5, None, None, 5, "10⁶"]]
