"""The real server on stdio, driven by the SDK's own client."""

import json
import os
import re
import sys
from types import SimpleNamespace

import anyio
import psutil
import pytest
from mcp import Client, StdioServerParameters

from tests.markdown.pages import SENTENCES, article
from tests.servers import Reply, Server
from yosoi_browser.demo.shop import Shop
from yosoi_browser.mcp.addresses import AddressRule
from yosoi_browser.mcp.server import build_server

pytestmark = pytest.mark.anyio
PARAGRAPHS = [f"Note {number}. {SENTENCES[number % 4]}" for number in range(400)]
CHAPTERS = [f"<h2 id=c{n}>Part {n}</h2><p>{text}</p>" for n, text in enumerate(PARAGRAPHS)]
STOOL = """<!doctype html><main><h1>Stool #</h1><p class=price>$#.50</p><p class=x7>Zone #B</p>
    <button onclick="this.outerHTML = '<b id=size>#0 cm</b>'">Measure</button></main>"""


@pytest.fixture(scope="module")
async def agent(tmp_path_factory):
    """It has leave for `shop` and `site`, and none for `closed`."""
    with Shop() as shop, Server({"*": "classified"}) as closed:
        reaching = f"""<iframe src="{closed.url}/frame"></iframe><script src="{closed.url}/a.js">
            </script><script>fetch("{closed.url}/call");
            new WebSocket("ws{closed.url[4:]}")</script>"""
        routes = {
            "/long": article("Notes", *(f"<p>{text}</p>" for text in PARAGRAPHS)),
            "/manual": article("Manual", *CHAPTERS),
            "/notes.md": Reply(
                "# Café “€”\n\n*as it is*", headers={"Content-Type": "text/markdown"}
            ),
            "/notes.txt": Reply("1 < 2", headers={"Content-Type": "text/plain"}),
            "/away": Reply("", 302, {"Location": closed.url}),
            "/reaching": article("Reaching", reaching),
            **{f"/stool/{n}": STOOL.replace("#", str(n)) for n in (1, 2, 3)},
            "/slow": Reply("late", delay=60),
        }
        with Server(routes) as site:
            leave = ["--allow-host", shop.url, "--allow-host", site.url]
            start = StdioServerParameters(
                command=sys.executable,
                args=["-m", "yosoi_browser", "mcp", *leave],
                env=dict(os.environ),
                cwd=tmp_path_factory.mktemp("mcp"),
            )
            async with Client(start) as client:

                async def call(tool, *, fails=False, progress=None, **arguments):
                    result = await client.call_tool(tool, arguments, progress_callback=progress)
                    text = "\n".join(part.text for part in result.content)
                    assert result.is_error is fails, text
                    return text

                yield SimpleNamespace(client=client, call=call, shop=shop, site=site, closed=closed)


def browsers():
    commands = {it.pid: it.cmdline() for it in psutil.Process().children(recursive=True)}
    return {
        pid
        for pid, words in commands.items()
        if "--proxy-server=socks5" in " ".join(words) and "--type=" not in " ".join(words)
    }


def parsed(text):
    return [*map(json.loads, text.splitlines())]


async def test_find_verify_and_pin_a_field_that_discovery_misses(agent):
    urls = [f"{agent.site.url}/stool/{n}" for n in (1, 2, 3)]
    asked = {"urls": urls[2:], "fields": ["title", "price", "district?"]}
    missed = await agent.call("scrape", **asked, explain=True)
    [fields] = [line["_fields"] for line in parsed(missed) if "_fields" in line]
    assert fields["district"]["selector"] is None and fields["price"]["confidence"] > 0.5
    assert fields["price"]["candidates"][0]["text"] == "$3.50"

    await agent.call("scrape", **asked, examples={"district": "Zone 3B"})
    assert await agent.call("scrape", **asked, explain=True) == missed

    slots = parsed(await agent.call("slots", urls=urls[:2]))
    [selector] = [it["selector"] for it in slots if it["values"] == ["Zone 1B", "Zone 2B"]]
    assert '<p class="x7">Zone 1B</p>' in await agent.call("outline", url=urls[0])
    tried = parsed(await agent.call("try_selector", urls=urls[:2], selector=selector))
    assert [line["value"] for line in tried] == ["Zone 1B", "Zone 2B"]
    await agent.call("pin", urls=urls[:1], field=f"district={selector}")
    assert parsed(await agent.call("scrape", **asked))[-1]["district"] == "Zone 3B"


async def test_a_selector_that_matches_nowhere_is_a_warning(agent):
    urls = [f"{agent.site.url}/stool/1"]
    for text in (
        await agent.call("scrape", urls=urls, fields=["title=h1", "typo?=.nope"]),
        await agent.call("try_selector", urls=urls, selector=".nope"),
    ):
        assert ".nope gives no value on any page" in parsed(text)[0]["_warning"]
    assert "nothing is pinned" in await agent.call("pin", urls=urls, field="a=.nope", fails=True)


async def test_steps_leave_a_page_for_the_other_tools(agent):
    url = f"{agent.site.url}/stool/2"
    first_line = (await agent.call("act", url=url, steps=["click Measure"])).splitlines()[0]
    text = await agent.call("scrape", urls=[json.loads(first_line)["page"]], fields=["size=#size"])
    assert parsed(text)[-1]["size"] == "20 cm"
    for step, why in (("fill a=env:HOME", "environment"), (f"goto {agent.closed.url}", "private")):
        assert why in await agent.call("act", url=url, steps=[step], fails=True)
    assert "expired" in await agent.call("outline", url="page:1", fails=True)


async def test_inspect_then_scrape_and_compare(agent):
    urls = [f"{agent.shop.url}/product/{number}" for number in (1, 2)]
    options = json.loads(await agent.call("inspect", url=urls[0]))["scrape_options"]
    text = await agent.call("scrape", urls=[*urls, agent.site.url + "/gone"], **options)
    lines = [*map(json.loads, text.splitlines())]
    assert ["404" in it["_error"] for it in lines if "_error" in it] == [True]
    assert [it["title"] for it in lines if "title" in it] == ["Blue kettle", "Linen napkins"]
    assert json.loads(await agent.call("compare", first=urls[0], second=urls[1]))["same_template"]


async def test_a_long_page_comes_in_parts_from_one_load(agent):
    parts = [await agent.call("read_markdown", url=agent.site.url + "/long")]
    while cursor := re.search(r'cursor "(.+)"', parts[-1]):
        parts.append(await agent.call("read_more", cursor=cursor[1]))
    assert len(parts) > 1 and re.findall(r"Note \d+\. .*", "\n".join(parts)) == PARAGRAPHS
    assert [it.path for it in agent.site.requests].count("/long") == 1
    assert "expired" in await agent.call("read_more", cursor="a:1", fails=True)


async def test_a_page_is_read_by_section_or_whole_and_a_text_file_as_it_is(agent):
    async def read(path, **more):
        return await agent.call("read_markdown", url=agent.site.url + path, **more)

    start = await read("/manual")
    assert "  - Part 7 (#c7)" in start and re.search(r"words_left_out: [1-9]", start)
    assert (await read("/manual#c7")).endswith(f"---\n\n## Part 7\n\n{PARAGRAPHS[7]}")
    assert "Careers" not in start and "Careers" in await read("/manual", whole_page=True)
    assert (await read("/notes.md")).endswith("# Café “€”\n\n*as it is*")
    assert (await read("/notes.txt")).endswith("1 < 2")


async def test_a_crawl_reports_progress_and_stays_in_the_warm_browser(agent):
    await agent.call("read_markdown", url=agent.shop.url + "/product/1")
    before, steps = browsers(), []

    async def progress(done, total, _):
        steps.append((done, total, browsers()))

    url = agent.shop.url + "/product/1"
    text = await agent.call("crawl", url=url, max_pages=2, progress=progress)
    assert text.count("\nurl: ") == 2 and "# Blue kettle" in text
    assert before and steps == [(1, 2, before), (2, 2, before)]
    await agent.call("crawl", url=url, max_pages=101, fails=True)


async def test_a_cancelled_call_leaves_the_server_well(agent):
    async with anyio.create_task_group() as tasks:
        tasks.start_soon(agent.client.call_tool, "crawl", {"url": agent.site.url + "/slow"})
        while not any(it.path == "/slow" for it in agent.site.requests):
            await anyio.sleep(0.05)
        tasks.cancel_scope.cancel()
    assert "Blue kettle" in await agent.call("read_markdown", url=agent.shop.url + "/product/1")


async def test_no_way_leads_to_a_server_without_leave(agent):
    for url in (agent.closed.url, agent.site.url + "/away"):
        assert "--allow-host" in await agent.call("read_markdown", url=url, fails=True)
        await agent.call("crawl", url=url, fails=True)
    assert "classified" not in await agent.call("read_markdown", url=agent.site.url + "/reaching")
    assert agent.closed.requests == []


async def test_a_call_that_was_refused_is_in_the_result(agent):
    text = await agent.call("scrape", urls=[agent.site.url + "/reaching"], fields=["title=h1"])
    warning = json.loads(text.splitlines()[-1])["_warning"]
    assert agent.closed.url.removeprefix("http://") in warning and "--allow-host" in warning


async def test_no_link_that_acts_is_loaded(agent):
    await agent.call("read_markdown", url=agent.site.url + "/account/delete?id=7", fails=True)
    assert "/account/delete" not in [request.path for request in agent.site.requests]


@pytest.mark.parametrize("is_signed_in", [False, True])
async def test_tools_claim_to_only_read_outside_an_account(is_signed_in):
    tools = await build_server(None, AddressRule(), is_signed_in=is_signed_in).list_tools()
    reading = {tool.name for tool in tools if tool.annotations.read_only_hint}
    harmless = {tool.name for tool in tools} - {"act", "pin"}
    assert reading == ({"read_more"} if is_signed_in else harmless)


async def test_no_file_is_read(agent, tmp_path):
    (path := tmp_path / "a.html").write_text(article("Mine"))
    for url in (str(path), path.as_uri()):
        assert "files are not read" in await agent.call("inspect", url=url, fails=True)
    tools = (await agent.client.list_tools()).tools
    assert not any("contract" in tool.input_schema["properties"] for tool in tools)


async def test_a_long_pause_is_kept(agent):
    paths = [f"/busy/{number}" for number in range(20)]
    agent.site.routes |= dict.fromkeys(paths, Reply("later", 429, {"Retry-After": "120"}))
    urls = [agent.site.url + path for path in paths]
    assert "long pause" in await agent.call("scrape", urls=urls, fields=["title"], fails=True)
    assert sum(request.path in paths for request in agent.site.requests) < len(paths)
