import json
import re
import signal
import subprocess
import sys

import httpx

from tests.commands import run
from yosoi_browser.demo.catalog import PATHS
from yosoi_browser.demo.shop import Shop


def demo(folder, *arguments, expect=0):
    (folder / ".yosoi").mkdir()
    return run("demo", *arguments, cwd=folder, expect=expect)


def test_the_story_ends_with_healed_and_right_records(tmp_path):
    done = demo(tmp_path, "--out", "out")
    assert done.stdout.count("24 records; 24 of 24 products match") == 2
    assert "8 records; 8 of 8 products match" in done.stdout
    assert "healed price" in done.stderr
    assert re.findall(r"price: .*", done.stdout) == ["price: 34.5 -> 29.5", "price: 64.0 -> 56.0"]
    assert 'lost    button "Add to basket"' in done.stdout
    assert "at its last page" in (tmp_path / "out/list/report.html").read_text("utf-8")
    assert "29.5" in (tmp_path / "out/changes.html").read_text("utf-8")
    for crawl in (tmp_path / "out/before", tmp_path / "out/after"):
        templates = json.loads((crawl / "templates.json").read_bytes())["templates"]
        assert [(template["pattern"], template["count"]) for template in templates] == [
            *(("/product/{id}", 24), ("/journal/{id}", 6), ("/category/{id}", 4), ("/about", 1))
        ]
        pages = map(json.loads, (crawl / "pages.jsonl").read_bytes().splitlines())
        assert [len(page["layers"]) for page in pages] == [6] * len(PATHS)
    report = (tmp_path / "out/after/report.html").read_text("utf-8")
    assert len(set(re.findall(r'data:image/jpeg[^"]+', report))) == 4  # blank ones would be equal


def test_a_url_gets_the_main_job(tmp_path, serve):
    site = serve({"/": "<h1>One</h1><a href=/two>on</a>", "/two": "<h1>Two</h1>"})
    done = demo(tmp_path, site.url, "--field", "title=h1")
    lines = (tmp_path / ".yosoi/content/demo-site/records.jsonl").read_bytes().splitlines()
    assert [json.loads(line)["title"] for line in lines] == ["One", "Two"], done.stderr


def test_the_shop_is_served_until_ctrl_c():
    command = [sys.executable, "-m", "yosoi_browser", "demo", "--serve", "--port", "0"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        try:
            url = process.stderr.readline().split()[4].rstrip(";")
            product = httpx.get(f"{url}/api/products/1", trust_env=False).json()
        finally:
            process.send_signal(signal.SIGINT)
    assert (product["title"], process.returncode) == ("Blue kettle", 0)


def test_a_port_in_use_is_one_line(tmp_path):
    with Shop() as shop:
        done = demo(tmp_path, "--serve", "--port", shop.url.rpartition(":")[2], expect=2)
    assert (done.returncode, done.stderr.count("\n")) == (2, 1)
    assert "choose another --port" in done.stderr
