"""No file that any command writes holds a secret, wherever the site or the user had put it."""

import contextlib
import os
import sqlite3
import stat
import sys
import zipfile
import zlib
from pathlib import Path

import pytest
from mcp import Client, StdioServerParameters, stdio_client

from tests.commands import run
from tests.crawler.sites import lines
from tests.servers import Reply

SECRETS = {
    "cookie": "Vq81LmZx04TbRw7KdYh2",
    "header": "Hd52JkPq98XcVn3MsLe6",
    "typed": "738204915",
    "label": "zq_live_4eC39HqLyjWDarjtT1zdp7dc",
    "link": "Lk93BnWe57QaZr1TyUo4",
    "form": "Fm20GhDs64YpCi8RvXb7",
    "storage": "St46NcAu13KwEj9PzMf5",
    "call": "Cl75RtOy82HbSx6WgDn1",
}
SHOP = """<title>Shop</title><h1>Lamp {name}</h1><p class=price>$12.50</p>
<p>A brass lamp with a linen shade, made to order in a small workshop by the river.</p>
<dl><dt>API key</dt><dd id=key></dd></dl>
<form action=/found><label>Door code <input name=q></label>
<input type=hidden name=csrf value={form} form=other></form>
<a href=/moved>Moved</a> <a href="/item/2?access_token={link}">Second</a>
<a href="/item/3?r={cookie}">Third</a> <a href="/logout?r={cookie}">Sign out</a>
<script>sessionStorage.auth_token = "{storage}";
fetch("/api/me?api_key={call}").then(it => it.json())
  .then(it => key.textContent = it.value)</script>"""
TYPING = ["--step", "fill Door code=env:DOOR", "--step", "press Enter"]
FIELDS = ["--field", "title=h1", "--field", "key=#key", "--field", "text:markdown=body"]
CRAWL = ["crawl", "{url}", *FIELDS, "--out", "out", "--keep-captures", "--audit"]
COMMANDS = {
    "crawl, resume, refresh and diff": [
        [*CRAWL, *TYPING, "--max-pages", "2", "--format=markdown"],
        [*CRAWL, *TYPING, *(f"--format={it}" for it in ("csv", "xlsx", "sqlite", "markdown"))],
        ["crawl", "{url}", "--out", "plain"],
        ["crawl", "{url}", "--out", "plain", "--refresh"],
        ["diff", "out", "plain", "--report", "diff.html"],
    ],
    "single pages": [
        ["scrape", "{url}", *FIELDS, *TYPING, "-o", "lamps.csv", "--debug"],
        ["capture", "{url}", *TYPING, "-o", "page.json"],
        ["capture", "{url}", "-o", "page.md"],
        ["inspect", "{url}"],
        ["compare", "{url}", "{url}/moved", "--json", "--strict", "--report", "compared.html"],
    ],
    "a cluster": [[*CRAWL, *TYPING, "--workers", "1", "--format=markdown", "-v"]],
    "recordings": [
        ["record", "{url}", *FIELDS, *TYPING, "--session", "session"],
        [
            "check",
            "session",
            "--live",
            "--update",
            "--junit",
            "check.xml",
            "--report",
            "check.html",
        ],
        ["crawl", "{url}", "--out", "out", "--record", "crawled"],
    ],
}


def shop(request):
    headers = {"ETag": '"1"', "Set-Cookie": f"sid={SECRETS['cookie']}; HttpOnly; Path=/"}
    if request.path == "/moved":
        return Reply("", 302, {"Location": f"/item/4?s={SECRETS['cookie']}&h={SECRETS['header']}"})
    if request.path == "/robots.txt":
        return None
    if request.path == "/item/2" and request.query["access_token"] != SECRETS["link"]:
        return Reply("", 500)
    if request.headers.get("If-None-Match"):
        return Reply("", 304, headers)
    if request.path == "/api/me":
        return Reply({"value": SECRETS["label"]}, headers=headers)
    return Reply(SHOP.format(name=request.path, **SECRETS), headers=headers)


def contents_of(path):
    """Its bytes, and what is packed inside them."""
    data = path.read_bytes()
    yield data
    if zipfile.is_zipfile(path):
        with zipfile.ZipFile(path) as archive:
            yield from map(archive.read, archive.namelist())
    if data.startswith(b"SQLite"):
        with contextlib.closing(sqlite3.connect(path)) as database:
            for (table,) in database.execute("SELECT name FROM sqlite_master WHERE type = 'table'"):
                rows = database.execute(f'SELECT * FROM "{table}"')
                for cell in [cell for row in rows for cell in row]:
                    with contextlib.suppress(zlib.error, TypeError):
                        yield zlib.decompress(cell)


def leaks_in(written):
    return [
        f"{place} in {name}"
        for name, data in written.items()
        for place, secret in SECRETS.items()
        if secret.encode() in data
    ]


@pytest.mark.parametrize("kind", COMMANDS)
def test_no_file_and_no_output_holds_one(serve, tmp_path, monkeypatch, private_folder, kind):
    monkeypatch.setenv("DOOR", SECRETS["typed"])
    url, written = serve(shop).url, {}
    for number, command in enumerate(COMMANDS[kind]):
        arguments = [word.replace("{url}", url) for word in command]
        arguments += [] if command[0] == "diff" else ["--header", f"X-Api-Key: {SECRETS['header']}"]
        done = run(*arguments, cwd=tmp_path, expect=(0, 1))
        written[number, "output"] = (done.stdout + done.stderr).encode()
        for path in [path for path in tmp_path.rglob("*") if path.is_file()]:
            name = str(path.relative_to(tmp_path))
            written[number, name] = b"".join([name.encode(), *contents_of(path)])
    assert not leaks_in(written)
    assert any(b"Lamp" in data for (_, name), data in written.items() if name != "output")
    assert not [name for (_, name), data in written.items() if b"data:image/jpeg" in data]
    if kind.startswith("crawl"):
        assert {line["outcome"] for line in lines(tmp_path / "out/pages.jsonl")} == {"ok"}
        modes = {stat.S_IMODE(path.stat().st_mode) for path in private_folder.rglob("*.db")}
        assert modes == {0o600}


@pytest.mark.anyio
async def test_no_answer_to_an_agent_holds_one(serve, tmp_path):
    url, fields = serve(shop).url, ["title=h1", "key=#key", "text:markdown=body"]
    calls = [
        ("read_markdown", {"url": url, "whole_page": True}),
        ("inspect", {"url": url}),
        ("scrape", {"urls": [url, f"{url}/item/3?r={SECRETS['cookie']}"], "fields": fields}),
        ("crawl", {"url": url, "fields": fields}),
        ("compare", {"first": url, "second": f"{url}/item/3?r={SECRETS['cookie']}"}),
    ]
    arguments = ["-m", "yosoi_browser", "mcp", "--allow-host", url, "--state-dir", "state"]
    start = StdioServerParameters(
        command=sys.executable, args=arguments, env=dict(os.environ), cwd=tmp_path
    )
    written = {}
    with (tmp_path / "stderr").open("w") as log:
        async with Client(stdio_client(start, log)) as client:
            for tool, given in calls:
                result = await client.call_tool(tool, given)
                written[tool] = "".join(part.text for part in result.content).encode()
                assert not result.is_error, written[tool]
    for path in filter(Path.is_file, tmp_path.rglob("*")):
        written[path.name] = b"".join(contents_of(path))
    assert not leaks_in(written)
