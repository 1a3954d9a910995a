import json

import pytest

import yosoi_browser as ys
from tests.browser.pages import page, texts
from tests.servers import Reply

pytestmark = pytest.mark.anyio

ODD_TREE = """
let seed = %d;
const pick = items => items[(seed = (seed * 48271) %% 2147483647) %% items.length];
const tags = `div p a table tr td tbody li ul template select option form b h1 source wbr br img
  textarea title noscript svg xmp plaintext head body html iframe o:p my-part input`.split(/\\s+/);
const nodes = [out];
for (let n = 0; n < 250; n++) {
  const tag = pick(tags), parent = pick(nodes.slice(-6).concat(pick(nodes)));
  const node = tag == "svg" || parent.localName == "svg"
    ? document.createElementNS("http://www.w3.org/2000/svg", tag == "svg" ? tag : "g")
    : document.createElement(tag);
  node.setAttribute("data-n", n);
  node.setAttribute("name", pick(["firstChild", "localName", '"><p>', "é&amp;"]));
  parent.appendChild(node);
  if (tag == "template") node.content.append(document.createElement("p"));
  if (tag != "iframe") { node.append(pick(["", "a<b", "</p>", "&lt;"])); nodes.push(node); }
}"""
SELECTORS = [
    *("p div", "a a", "table > tr", "svg g", "template p", "p > *", "head > *", "br > *"),
    *("a table", "li + *", "td ~ td", "* > * > * > b", ":first-child", ":last-child", "title *"),
    *("select div", "form form", "textarea > *", "html body", "[name='é&amp;']", ":empty"),
]


@pytest.mark.parametrize("seed", range(1, 6))
async def test_selectors_match_as_in_the_browser(browser, serve, seed):
    expected = {}

    async def ask(live):
        for selector in SELECTORS[:-1]:
            expected[selector] = await live.evaluate(
                "it => [...document.querySelectorAll(it)].map(e => e.getAttribute('data-n'))",
                f"#out {selector}",
            )
        expected["text"] = await live.evaluate("out.textContent")

    capture = await browser.capture(serve({"/": page(ODD_TREE % (seed * 7919))}).url, hook=ask)
    root = capture.document.root
    assert "".join(root.cssselect("#out")[0].itertext()) == expected.pop("text")
    for selector, numbers in expected.items():
        found = [it.get("data-n") for it in root.cssselect(f"#out {selector}") if it.get("data-n")]
        assert found == numbers, selector


@pytest.mark.parametrize("lean", [False, True])
async def test_every_kind_of_character_comes_through(browser, serve, lean):
    words = ["é", "a\x7fb \x7f", "日本 語\xa0x", "🙂 a🙂", "\u2028\x80<é>"]
    script = f"""for (const word of {json.dumps(words)}) {{
        const p = out.appendChild(document.createElement("p"));
        p.title = word; p.append(word, document.createComment("unseen"), "\\ud83d.");
    }}"""
    async with browser.tab(lean=lean) as tab:
        capture = await tab.load(serve({"/": page(script)}).url)
    found = [(p.get("title"), p.text) for p in capture.document.root.cssselect("#out p")]
    assert found == [(word, f"{word}\ufffd.") for word in words]


async def test_scripts_keep_their_text(browser, serve):
    script = """const data = document.createElement("script"); data.type = "application/json";
        data.text = JSON.stringify("<!--<" + "script></" + "script> & <b>"); out.append(data, "after")"""
    capture = await browser.capture(serve({"/": page(script)}).url)
    data = capture.document.root.cssselect("#out script")[0]
    assert json.loads(data.text) == "<!--<script></script> & <b>"
    assert data.tail == "after"


@pytest.mark.parametrize("mode", ["open", "closed"])
@pytest.mark.parametrize("maker", ["script", "parser"])
async def test_shadow_roots_are_flattened_with_their_slots(browser, serve, mode, maker):
    inside = (
        '<h2><slot name="t">no title</slot></h2><p><slot></slot></p><slot name="x">spare</slot>'
    )
    light = '<i slot="t">title</i>words<u slot="none">unseen</u>'
    if maker == "parser":
        html = page(
            body=f'<div id="host"><template shadowrootmode="{mode}">{inside}</template>{light}</div>'
        )
    else:
        script = f"host.attachShadow({{mode: '{mode}'}}).innerHTML = `{inside}`"
        html = page(script, body=f'<div id="host">{light}</div>')
    capture = await browser.capture(serve({"/": html}).url)
    assert texts(capture, "#host") == ["title words spare"]
    assert texts(capture, "#host h2 i") == ["title"]
    if maker == "parser":
        assert texts(ys.PageCapture(url="x", html=html), "#host") == ["title words spare"]


@pytest.mark.parametrize("args", [(), ("--site-per-process",)])
async def test_frames_are_included_with_their_own_base_and_calls(serve, args):
    inner = page("get('/from-frame').then(show)", body='<a href="next">on</a>')
    other = serve({"/deep/inner": inner, "/from-frame": Reply("far", delay=0.3)})
    far = other.url.replace("127.0.0.1", "localhost")
    frames = (
        f'<iframe id="near" src="/sub/inner"></iframe><iframe id="far" src="{far}/deep/inner">'
        '</iframe><iframe id="boxed" sandbox srcdoc="<p>boxed</p>"></iframe>'
    )
    site = serve(
        {
            "/": page("new Worker('/w.js')", body=frames),
            "/sub/inner": inner,
            "/from-frame": Reply("near", delay=0.3),
            "/w.js": "fetch('/from-worker?token=abc').then(() => postMessage(0))",
        }
    )
    async with ys.Browser(args=args) as browser:
        capture = await browser.capture(site.url)
    assert texts(capture, "#near #late, #far #late, #boxed p") == ["near", "far", "boxed"]
    assert capture.links == [f"{site.url}/sub/next", f"{far}/deep/next"]
    assert set(capture.endpoints) == {
        *(f"{site.url}/from-frame", f"{far}/from-frame", f"{site.url}/from-worker")
    }


async def test_all_evidence_is_of_the_document_that_redirects_end_at(browser, serve):
    cookies = [("Set-Cookie", "a=1"), ("Set-Cookie", "b=2; HttpOnly"), ("X-Last", "1")]
    site = serve(
        {
            "/": Reply("", 302, {"Location": "/meta", "X-First": "1"}),
            "/meta": '<meta http-equiv="refresh" content="2; url=/header"><nav>moved</nav>',
            "/header": Reply("moved", headers={"Refresh": "1; url=/script"}),
            "/script": page("get('/early').then(() => sleep(900)).then(() => location = '/last')"),
            "/last": Reply(page("get('/api/7?q=1').then(() => show())"), headers=cookies),
        }
    )
    capture = await browser.capture(site.url)
    assert (capture.url, capture.final_url) == (site.url, f"{site.url}/last")
    assert texts(capture, "#late") == ["the answer"]
    assert capture.endpoints == (f"{site.url}/api/7",)
    assert {"cookie:a", "cookie:b", "hdr:x-last"} <= capture.fingerprint.network
    assert "hdr:x-first" not in capture.fingerprint.network
    assert "navigation" not in capture.ax_snapshot.roles


async def test_nothing_leaks_from_the_page_before(serve):
    script = """show(location.hash + (sessionStorage.seen ?? "") + name);
        sessionStorage.seen = name = "leak"; setInterval(() => get("/" + location.hash[1]), 20)"""
    site = serve({"/": page(script)})
    async with ys.Browser(concurrency=1) as browser:
        for letter in "abb":
            capture = await browser.capture(f"{site.url}#{letter}")
            assert texts(capture, "#late") == [f"#{letter}"]
            assert capture.endpoints == (f"{site.url}/{letter}",)
            assert capture.headers


async def test_analytics_hosts_are_no_evidence(browser, serve):
    script = "fetch('https://www.google-analytics.com/g/x').catch(() => get('/own'))"
    site = serve({"/": page(script)})
    assert (await browser.capture(site.url)).endpoints == (f"{site.url}/own",)


async def test_roles_agree_with_the_full_tree(browser, serve):
    body = """<header><nav aria-label="Top"><ul><li><a href="/x">Home</a></ul></nav></header>
        <main><div id="x"><p>Words <em>here</em></div><img alt="A cat" width=9 height=9 src=x>
        <form aria-label="Buy"><label>Size <select><option>S</select></label><input type=checkbox>
        <button>Add</button></form><table><tr><th>A<tr><td>1</table></main>
        <aside hidden><hr></aside><div aria-hidden="true"><progress value=1></progress></div>
        <article style="visibility:hidden">unseen</article><dialog>closed</dialog>
        <details><summary>More</summary><blockquote>folded</blockquote></details>"""
    full = []

    async def ask(live):
        cdp = await live.context.new_cdp_session(live)
        full.append(ys.AxSnapshot.of(await cdp.send("Accessibility.getFullAXTree")))

    ours = (await browser.capture(serve({"/": page(body=body)}).url, hook=ask)).ax_snapshot
    assert ours.roles == full[0].roles

    def named(tree):
        roles = ("link", "button", "heading", "image", "navigation", "form", "cell")
        return [(node.role, node.name) for node in tree.nodes if node.role in roles]

    assert named(ours) == named(full[0])
    depth = {node.role: node.depth for node in ours.nodes}
    assert depth["banner"] < depth["navigation"] < depth["link"]


async def test_a_page_past_a_limit_is_marked_truncated(browser, serve):
    script = """let node = out; out.hidden = true;
        for (let n = 0; n < %d; n++) node = node.appendChild(document.createElement("i"))"""
    site = serve({"/deep": page(script % 900), "/deeper": page(script % 1200)})
    deep = await browser.capture(site.url + "/deep")
    assert (len(deep.document.root.findall(".//i")), deep.truncated) == (900, False)
    deeper = await browser.capture(site.url + "/deeper")
    assert (deeper.truncated, deeper.partial, deeper.stop_reason) == (True, True, "too_large")
