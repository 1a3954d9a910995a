"""Each recipe is run as it is printed, and gives what it promises."""

import csv
import json
import os
import re
import sys
from dataclasses import replace
from pathlib import Path
from urllib.parse import parse_qs

import pytest
from mcp import Client, StdioServerParameters

from tests.servers import Reply
from tests.test_docs import RECIPES, SHOP_IN_THE_DOCS, run_python, run_shell
from yosoi_browser.demo import shop as shop_module
from yosoi_browser.demo.catalog import ARTICLES, PRODUCTS

KITCHEN = {item.title: item.price for item in PRODUCTS if item.category == "kitchen"}
SIGN_IN = """<h1>Sign in</h1><form method=post><label>User <input name=user></label>
    <label>Password <input name=password type=password></label><button>Sign in</button></form>"""


@pytest.fixture
def shop(tmp_path, monkeypatch):
    (tmp_path / ".yosoi").mkdir()
    monkeypatch.chdir(tmp_path)
    with shop_module.Shop() as running:
        yield running


def recipe(title, shop):
    """Its blocks of code."""
    section = RECIPES.read_text().partition(f"\n## {title}\n")[2].partition("\n## ")[0]
    section = section.replace(SHOP_IN_THE_DOCS, shop.url.removeprefix("http://"))
    return re.findall(r"^```\w+\n(.*?)^```", section, re.DOTALL | re.MULTILINE)


def test_a_category_to_csv(shop):
    [command] = recipe("A category to CSV", shop)
    run_shell(command, Path())
    with Path("kitchen/records.csv").open(encoding="utf-8-sig") as file:
        rows = [*csv.DictReader(file)]
    assert [(it["title"], float(it["price"]), it["brand"], it["sku"]) for it in rows] == [
        (it.title, it.price, it.brand, it.sku) for it in PRODUCTS if it.category == "kitchen"
    ]


def test_a_nightly_price_watch(shop, monkeypatch, capsys):
    command, script = recipe("A nightly price watch", shop)
    Path("watched.txt").write_text("\n".join(shop.url + item.path for item in PRODUCTS[:2]))
    run_shell(command, Path())
    monkeypatch.setattr(shop_module, "PRODUCTS", [replace(PRODUCTS[0], price=29.0), *PRODUCTS[1:]])
    run_shell(command, Path())
    run_python(script, {})
    [line] = capsys.readouterr().out.splitlines()
    assert "/product/1" in line and line.endswith("34.5 -> 29.0")


def test_a_site_behind_a_login(shop, serve, monkeypatch):
    rows = "".join(f"<tr><td>Buyer {n}<td>${n}.25" for n in range(1, 6))
    table = f"<table><thead><tr><th>Customer<th>Total<tbody>{rows}</table>"

    def login(request):
        if parse_qs(request.body.decode()) != {"user": ["ada"], "password": ["open-sesame-9"]}:
            return SIGN_IN
        return Reply("", 303, {"Location": "/orders", "Set-Cookie": "session=0123456789abcdef"})

    def orders(request):
        if "session=" not in request.headers.get("Cookie", ""):
            return Reply("", 302, {"Location": "/login"})
        return f'<a href="/logout">Sign out</a><h1>Orders</h1>{table}'

    site = serve({"/login": login, "/orders": orders})
    monkeypatch.setenv("YOSOI_PASSWORD", "open-sesame-9")
    [command] = recipe("A site behind a login", shop)
    run_shell(command.replace("https://example.com", site.url), Path())
    records = map(json.loads, Path("orders/records.jsonl").read_text().splitlines())
    assert [(it["customer"], it["total"]) for it in records] == [
        (f"Buyer {n}", n + 0.25) for n in range(1, 6)
    ]


def test_docs_to_markdown(shop):
    run_shell(*recipe("Docs to Markdown", shop), Path())
    texts = [path.read_text() for path in Path("journal/markdown").glob("journal-*")]
    headlines = [re.search(r"^# (.*)", text, re.MULTILINE)[1] for text in texts]
    assert sorted(headlines) == sorted(article.title for article in ARTICLES)


def test_a_release_gate_in_ci(shop, monkeypatch):
    record, check = recipe("A release gate in CI", shop)
    run_shell(record + check, Path())
    monkeypatch.setattr(shop_module, "PRODUCTS", PRODUCTS[1:])
    run_shell(check.strip() + " # exits with 1", Path())
    assert "<failure" in Path("results.xml").read_text()


def test_records_into_pandas(shop):
    names = {}
    run_python(*recipe("Records into pandas", shop), names)
    assert names["frame"].set_index("title")["price"].to_dict() == KITCHEN


@pytest.mark.anyio
async def test_an_mcp_client(shop):
    [server] = json.loads(*recipe("An MCP client", shop))["mcpServers"].values()
    assert server["command"] == "yosoi-browser"
    arguments = ["-m", "yosoi_browser", *server["args"]]
    start = StdioServerParameters(command=sys.executable, args=arguments, env=dict(os.environ))
    async with Client(start) as client:
        result = await client.call_tool("read_markdown", {"url": shop.url + "/product/1"})
    assert "# Blue kettle" in result.content[0].text
