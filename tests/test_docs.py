"""The manual's examples run, against the demo shop, and its links lead somewhere."""

import ast
import inspect
import re
import runpy
import shlex
from pathlib import Path

import anyio
import pytest

from tests.commands import run
from yosoi_browser.demo.shop import Shop

PROJECT = Path(__file__).parent.parent
PAGES = [PROJECT / "README.md", *sorted((PROJECT / "docs").rglob("*.md"))]
RECIPES = PROJECT / "docs/guides/recipes.md"  # run by test_recipes.py
BLOCK = re.compile(r"^```(python|sh)\n(.*?)^```", re.DOTALL | re.MULTILINE)
SHOP_IN_THE_DOCS = "127.0.0.1:8000"


def run_python(source, namespace):
    code = compile(source, "<docs>", "exec", ast.PyCF_ALLOW_TOP_LEVEL_AWAIT)
    if inspect.iscoroutine(pending := eval(code, namespace)):
        anyio.run(lambda: pending)


def run_shell(source, folder):
    """A line that is meant to fail says so: `# exits with 1`."""
    for line in source.replace("\\\n", " ").splitlines():
        if line.startswith("yosoi-browser "):
            code = re.search(r"#.*exits with (\d)", line)
            run(
                *shlex.split(line, comments=True)[1:],
                cwd=folder,
                expect=int(code[1]) if code else 0,
            )


@pytest.mark.parametrize(
    "doc", [p for p in PAGES if BLOCK.search(p.read_text()) and p != RECIPES], ids=lambda p: p.name
)
def test_examples_run(doc, tmp_path, monkeypatch):
    (tmp_path / ".yosoi").mkdir()
    monkeypatch.chdir(tmp_path)
    namespace = {"__name__": "docs"}
    with Shop() as shop:
        text = doc.read_text().replace(SHOP_IN_THE_DOCS, shop.url.removeprefix("http://"))
        for language, source in BLOCK.findall(text):
            if language == "python":
                run_python(source, namespace)
            else:
                run_shell(source, tmp_path)


def test_the_api_reference_is_current():
    script = runpy.run_path(str(PROJECT / "scripts/write_api_reference.py"))
    is_current = script["PAGE"].read_text("utf-8") == script["reference"]()
    assert is_current, "run `python scripts/write_api_reference.py`"


def test_links_lead_somewhere():
    for page in PAGES:
        for target, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text()):
            linked = page.parent / target if target else page
            assert linked.exists(), f"{page.name}: {target}"
            if anchor:
                headings = re.findall(r"^#+ (.*)", linked.read_text(), re.MULTILINE)
                slugs = [re.sub(r"[^\w -]", "", h).lower().replace(" ", "-") for h in headings]
                assert anchor in slugs, f"{page.name}: {target}#{anchor}"
