"""Steps: how they are written, what their targets mean, and that they are recorded."""

from urllib.parse import parse_qsl

import pytest

import yosoi_browser as ys
from tests.browser.pages import page, texts
from tests.commands import run
from tests.servers import Reply
from yosoi_browser.browser.steps.targets import Control, matching, options_named
from yosoi_browser.net.request import Request

pytestmark = pytest.mark.anyio

CONTROLS = """<form action=/found><input name=q placeholder=Search><button>Search</button>
<table><tr><td>Town<td><select name=town><option>Oslo<option value=7>São Paulo</select></table>
</form>
<button role=tab onclick="get('/slow').then(show)">Reviews (12)</button> <h2>Reviews</h2>
<button onclick="show('one')">Open</button><button onclick="show('two')">Open</button>
<button hidden>Close</button><button aria-label=Close onclick="show('closed')">x</button>
<a href=/found?q=linked target=_blank>Manual</a> <a href=/found?q=linked>Manual</a>
<div id=plain>Plain text</div> <div id=host></div> <iframe src=/frame></iframe>
<div role=combobox aria-label=Size onclick="sizes.hidden = false">S</div>
<ul id=sizes hidden><li role=option onclick="show('large')">Large</ul><button disabled>Buy</button>
"""
SCRIPT = """plain.addEventListener("click", () => show("plain"));
const root = host.attachShadow({mode: "closed"});
root.innerHTML = "<button>In the shade</button>";
root.firstChild.onclick = () => show("shade");
window.tell = show;"""
ROUTES = {
    "/": page(SCRIPT, CONTROLS),
    "/slow": Reply("five stars", delay=0.3),
    "/frame": "<button onclick=\"parent.tell('framed')\">Framed</button>",
    "/found": lambda request: Reply(
        f"<b id=late>{' '.join(request.query.values())}</b>", delay=0.2
    ),
}


def with_steps(url, *steps):
    return ys.BrowserOptions(steps=steps).request_of(url)


@pytest.mark.parametrize(
    ("text", "step"),
    [
        ("Click  'Add to cart' ", ys.click("Add to cart")),
        ("fill css:input[name=q]=a=b", ys.fill("css:input[name=q]", "a=b")),
        ('fill "x=y" = "two words"', ys.fill("x=y", "two words")),
        ("fill What's new?=it's", ys.fill("What's new?", "it's")),
        ("fill Search=", ys.fill("Search", "")),
        ("goto /a?b=c", ys.goto("/a?b=c")),
    ],
)
def test_how_a_step_is_written(text, step):
    request = with_steps("http://a.test/", text)
    assert request.steps == (step,)
    assert Request.from_json(request.url, request.to_json()) == request


@pytest.mark.parametrize("step", ["", "poke x", "click", "click css:", "fill x", "fill x=env:", 5])
def test_a_bad_step_is_refused(step):
    with pytest.raises(ys.InputError, match=r"step|env:NAME"):
        ys.BrowserOptions(steps=[step])


@pytest.mark.parametrize(
    ("steps", "shown"),
    [
        (["click reviews", "wait five stars"], "five stars"),
        (["fill Search=tea pot", "press enter"], "tea pot Oslo"),
        (["fill Search=tea", "select Town=são paulo", "click Search"], "tea 7"),
        (["select Size=Large"], "large"),
        (["click Close"], "closed"),
        (["click Manual"], "linked"),
        (["click Plain text"], "plain"),
        (["click In the shade"], "shade"),
        (["click Framed"], "framed"),
        (["goto found?q=there", "goto /", "click css:h2 + button"], "one"),
    ],
)
async def test_steps_act_and_the_page_settles(browser, serve, steps, shown):
    capture = await browser.capture(with_steps(serve(ROUTES).url, *steps))
    assert texts(capture, "#late") == [shown]


@pytest.mark.parametrize(
    ("step", "message"),
    [
        ("click Revews", r"'click Revews' failed on .*the nearest are tab 'Reviews \(12\)'"),
        ("click Open", r"2 controls fit; name one of button 'Open' \(css:body>button:nth"),
        ("click Buy", "the button 'Buy' is disabled"),
        ("select Town=Rome", "no single option reads 'Rome'; the nearest are option"),
        ("press Entr", 'Unknown key: "Entr"'),
        ("click css:a[", "while parsing|not a valid"),
    ],
)
async def test_a_step_that_cannot_be_taken_says_why(browser, serve, step, message):
    with pytest.raises(ys.CaptureError, match=message) as raised:
        await browser.capture(with_steps(serve(ROUTES).url, step))
    assert raised.value.reason == "step_failed"


async def test_hovering_opens_a_menu(browser, serve):
    menu = """<style>li ul {display: none} li:hover ul {display: block}</style>
        <ul><li><a href=/all>Shop</a><ul><li><button onclick="show('sale')">Sale</button></ul></ul>"""
    request = with_steps(serve({"/": page(body=menu)}).url, ys.hover("Shop"), "click Sale")
    assert texts(await browser.capture(request), "#late") == ["sale"]


async def test_rows_that_a_step_hides_are_left_out_and_a_tab_is_not(browser, serve):
    body = """<input id=q aria-label=Filter><ul><li>tea<li>teapot<li>mug<li>cup</ul>
        <div class=panel id=one>One</div><div class=panel>Two</div>"""
    script = """q.onkeyup = () => { one.hidden = true;
        for (const row of document.querySelectorAll("li")) row.hidden = !row.innerText.includes(q.value) }"""
    capture = await browser.capture(
        with_steps(serve({"/": page(script, body)}).url, "fill Filter=tea")
    )
    assert (texts(capture, "li"), len(texts(capture, ".panel"))) == (["tea", "teapot"], 2)


THREAD = """const reply = (name) => `<div><b>${name}</b>` + (name.length < 3
      ? `<button onclick="toggle(this, '${name}')"><span>Replies</span>${name == "b" ? " (2)" : ""}</button>` : "") + "</div>";
    async function toggle(button, name) {
      await get("/");
      if (button.nextSibling) button.nextSibling.remove();
      else button.insertAdjacentHTML("afterend", reply(name + "x"));
    }
    out.innerHTML = reply("a") + reply("b") + "<a href=/away>Away</a>";"""


async def test_click_all_clicks_each_once_and_what_that_brings(browser, serve, caplog):
    url = serve({"/": page(THREAD), "/away": page()}).url
    capture = await browser.capture(with_steps(url, "click-all replies", ys.click_all("Repies")))
    assert texts(capture, "b") == ["a", "ax", "axx", "b", "bx", "bxx"]
    assert "'click-all Repies' found nothing" in caplog.text
    with pytest.raises(ys.CaptureError, match="the link 'Away' leads to another page"):
        await browser.capture(with_steps(url, "click-all Away"))


async def test_an_error_page_is_not_blamed_on_the_step(browser, serve):
    capture = await browser.capture(with_steps(serve({}).url, "click Reviews"))
    assert (capture.outcome, capture.status) == ("http_error", 404)


def test_a_secret_value_is_recorded_by_name_and_replays_without_it(serve, tmp_path, monkeypatch):
    form = """<form method=post action=/in><label>Member <input type=email name=who></label>
        <input type=password name=pin aria-label=Word><button>Go</button></form>"""

    def greet(request):
        return f"<h1>Welcome</h1><p>{dict(parse_qsl(request.body.decode()))['who']}</p>"

    site = serve({"/": page(body=form), "/in": greet})
    steps = ("fill Member=env:MEMBER", "fill Word=tiger-lily", "click Go")
    command = ["record", site.url, "--session=s", "--field=title=h1", "--field=who=p"]
    command += [f"--step={step}" for step in steps]
    assert "env:MEMBER, which is not set" in run(*command, cwd=tmp_path, expect=2).stderr
    monkeypatch.setenv("MEMBER", "ada.byron@example.test")
    run(*command, cwd=tmp_path)
    written = b"".join(path.read_bytes() for path in tmp_path.rglob("*") if path.is_file())
    assert b"env:MEMBER" in written and b"byron" not in written and b"tiger" not in written
    monkeypatch.delenv("MEMBER")
    site.requests.clear()
    run("check", "s", cwd=tmp_path)
    assert site.requests == []


async def test_a_crawl_takes_steps_on_its_start_pages_only(serve, tmp_path):
    reveal = "<button onclick=\"show('<a href=/next>on</a>')\">Enter</button>"
    site = serve({"/": page(body=reveal), "/next": "<h1>Next</h1>"})
    records = await ys.crawl(site.url, "title=h1", steps="click Enter", state_dir=tmp_path)
    assert records.ok and [record["title"] for record in records] == ["A page", "Next"]


def names_clicked(target, *names):
    controls = [Control("button", "button", [name], lines=name.split("\n")) for name in names]
    return [control.names[0] for control in matching(controls, "click", target)]


@pytest.mark.parametrize(
    ("wanted", "others", "spellings"),
    [
        ("10", ["10.5", "10 ½", "-10", "<10", "10+", "10 20", "$10", "10%"], ["10 (3)"]),
        ("A+", ["A-", "A", "A++"], ["a+ [12]"]),
        ("Blue", ["Light blue", "Blue steel", "Blue (light)"], ["BLUE", "Blue (+$5.00)"]),
        ("C++", ["C#", "C"], ["c++"]),
        ("In stock", ["Not in stock"], ["In-stock", "In stock »", "In stock (1,204)"]),
    ],
)
def test_only_the_named_option_is_taken(wanted, others, spellings):
    options = [(label, "") for label in others]
    assert (names_clicked(wanted, *others), options_named(options, wanted)) == ([], [])
    for label in spellings:
        assert names_clicked(wanted, *others, label) == [label]
        assert options_named([*options, (label, "")], wanted) == [len(options)]


def test_a_count_or_another_line_may_follow_a_name():
    assert names_clicked("Reviews", "Reviews 12") == ["Reviews 12"]
    assert names_clicked("Kettle", "Kettle\n$20", "Kettle lid\n$5") == ["Kettle\n$20"]


def test_an_options_id_is_not_taken_for_its_size():
    assert options_named([("9", "9"), ("10.5", "10")], "10") == []
    assert options_named([("Oslo", "10"), ("50 a page", "50")], "50") == [1]
