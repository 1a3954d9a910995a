"""Lists that keep only the rows in view. Each row must come out once, with its own cells."""

import pytest

import yosoi_browser as ys
from tests.browser.pages import page, texts
from yosoi_browser.net.request import Request
from yosoi_browser.net.steps import Step
from yosoi_browser.page.elements.text import text_of

pytestmark = pytest.mark.anyio

# `virtual` shows `count` rows in `box`. `fill(row, number)` writes one, and `how` says what
# becomes of the elements: rebuilt at each scroll, refilled in order, or moved from top to bottom.
VIRTUAL = """
function virtual(box, count, height, fill, how) {
  box.style.overflow = "auto";
  box.innerHTML = `<div style="height:${count * height}px;position:relative"></div>`;
  const list = box.firstChild, size = Math.ceil(box.clientHeight / height) + 1;
  const draw = (all) => {
    const first = Math.min(Math.floor(box.scrollTop / height), count - size);
    if (how == "rebuilt") list.innerHTML = "";
    while (list.children.length < size) list.append(document.createElement("section"));
    for (let number = first; number < first + size; number++) {
      const row = list.children[how == "moved" ? number % size : number - first];
      if (row.number === number && !all) continue;
      row.number = number;
      row.style = `position:absolute;width:90%;height:${height}px;top:${number * height}px`;
      fill(row, number);
    }
  };
  box.onscroll = () => draw(false);
  draw(true);
  return draw;
}
const cells = (tag) => (row, n) => row.innerHTML =
  [`name ${n}`, n % 3 ? "open" : "closed", `${n * 7} kg`].map(it => `<${tag}>${it}</${tag}> `).join("");
out.style.height = "300px";
"""


@pytest.fixture(scope="module")
async def scrolling():
    async with ys.Browser(scroll=True) as shared:
        yield shared


def cells(number):
    return [f"name {number}", "open" if number % 3 else "closed", f"{number * 7} kg"]


def rows_of(capture, selector):
    rows = capture.document.root.cssselect(selector)
    return sorted([text_of(cell) for cell in row] for row in rows)


@pytest.mark.parametrize("tag", ["span", "div"], ids=["grid", "cards"])
@pytest.mark.parametrize("how", ["rebuilt", "refilled", "moved"])
async def test_no_row_holds_another_rows_cells(scrolling, serve, how, tag):
    script = VIRTUAL + f"virtual(out, 22, 60, cells('{tag}'), '{how}')"
    capture = await scrolling.capture(serve({"/": page(script)}).url)
    assert rows_of(capture, "#out section") == sorted(map(cells, range(22)))
    assert not capture.partial


@pytest.mark.parametrize("how", ["rebuilt", "moved"])
async def test_a_virtual_list_within_each_row_of_another(scrolling, serve, how):
    script = f"""virtual(out, 6, 150, (group, number) => {{
        group.owner = number;
        if (group.draw) return group.draw(true);
        group.innerHTML = "<div style='height:120px'></div>";
        const fill = (row, n) => row.textContent = `${{group.owner}}.${{n}}`;
        group.draw = virtual(group.firstChild, 8, 30, fill, "refilled") }}, "{how}")"""
    capture = await scrolling.capture(serve({"/": page(VIRTUAL + script)}).url)
    groups = rows_of(capture, "#out section > div > div")
    assert groups == [[f"{group}.{row}" for row in range(8)] for group in range(6)]


async def test_rows_with_the_same_text_are_each_kept(scrolling, serve):
    script = VIRTUAL + "virtual(out, 30, 30, (row, n) => row.textContent = n % 2, 'refilled')"
    capture = await scrolling.capture(serve({"/": page(script)}).url)
    assert texts(capture, "#out section") == ["0", "1"] * 15


async def test_rows_that_a_panel_has_scrolled_far_away_are_not_hidden(scrolling, serve):
    rows = "".join(f"<p style='position:absolute;top:{n * 100}px'>{n}</p>" for n in range(30))
    aside = "<p style='position:absolute;left:-9999px'>Skip</p>"
    panel = f"<div style='position:relative;height:300px;overflow:auto'>{rows}{aside}</div>"
    capture = await scrolling.capture(serve({"/": panel}).url)
    assert text_of(capture.source.root).split() == [str(n) for n in range(30)]


SHIFTED = """out.innerHTML = "<div style='height:3000px'></div>";
    (onscroll = () => { const first = Math.min(Math.floor(scrollY / 100), 21);
      out.firstChild.innerHTML = `<div style="transform:translateY(${first * 100}px)">` + Array.from(
        {length: 9}, (_, i) => `<p style="height:100px;margin:0">${first + i}</p>`).join("") })()"""
EMPTIED = """out.innerHTML = "<div style='height:100px'></div>".repeat(30);
    (onscroll = () => [...out.children].forEach((row, n) => {
      const html = Math.abs(row.getBoundingClientRect().top - 350) < 500 ? `<p>${n}</p>` : "";
      if (row.innerHTML != html) row.innerHTML = html }))()"""
TRIMMED = """let count = 0;
    const add = () => out.insertAdjacentHTML("beforeend", `<p style="height:150px">${count++}</p>`);
    while (count < 12) add();
    onscroll = () => { if (count < 30 && scrollY + innerHeight > document.body.scrollHeight - 50)
      for (const _ of [1, 2, 3]) { add(); out.firstChild.remove() } }"""


@pytest.mark.parametrize("script", [SHIFTED, EMPTIED, TRIMMED], ids=["shift", "empty", "trim"])
async def test_lists_that_the_window_scrolls(scrolling, serve, script):
    capture = await scrolling.capture(serve({"/": page(script)}).url)
    assert texts(capture, "#out p") == [str(number) for number in range(30)]


async def test_rows_that_load_more_replaces_stay_under_their_heading(scrolling, serve):
    script = """let count = 0;
        (more.onclick = () => {
          const row = () => `<tr><td>${count}<td>${count++ * 2}`;
          out.innerHTML = "<table><tr><th>Number<th>Double" + row() + row() + row();
          more.disabled = count == 9 })()"""
    url = serve({"/": page(script, "<button id=more>Load more</button>")}).url
    capture = await scrolling.capture(url)
    assert texts(capture, "tr > :first-child") == ["Number", *map(str, range(9))]


async def test_a_banner_that_closes_is_no_row(scrolling, serve):
    body = "<main><div id=banner>Sale</div><div class=long style='height:3000px'>Text</div></main>"
    script = "onscroll = () => scrollY > 900 && document.getElementById('banner')?.remove()"
    capture = await scrolling.capture(serve({"/": page(script, body)}).url)
    assert texts(capture, "main div") == ["Text"]


async def test_rows_of_a_list_that_was_replaced_are_not_kept(browser, serve):
    script = """let kind = "old";
        const draw = virtual(out, 30, 30, (row, n) => row.textContent = kind + n, "refilled");
        other.onclick = () => { kind = "new"; out.scrollTop = 0; draw(true) }"""
    url = serve({"/": page(VIRTUAL + script, "<button id=other>Other</button>")}).url
    async with browser.tab() as tab:
        await tab.load(Request(url, steps=(Step("scroll"),)))
        capture = await tab.act(ys.click("Other"))
    assert texts(capture, "#out section") == [f"new{number}" for number in range(11)]
