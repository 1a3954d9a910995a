"""The manual's examples run against the demo shop and print what it shows, and its links hold.

How a fenced block is tested depends on its language:

    sh, python   is run; a `text` block directly after it is its output, where `...` is a cut
    py           is written to the file that its first line names, for a later `pytest` line
    console      needs another site or machine, so only its commands and flags are checked
"""

import ast
import contextlib
import inspect
import io
import os
import re
import runpy
import shlex
import subprocess
import sys
import textwrap
from pathlib import Path

import anyio
import pytest
import typer.main

from yosoi_browser.cli.app import app
from yosoi_browser.demo.shop import Shop

PROJECT = Path(__file__).parent.parent
DOCS = PROJECT / "docs"
PAGES = [PROJECT / "README.md", *sorted(DOCS.rglob("*.md"))]
RECIPES = DOCS / "guides/recipes.md"  # run by test_recipes.py
BLOCK = re.compile(
    r"^( *)```(python|sh|py(?=\n# test_))\n(.*?)^\1```\n(?:\n\1```text\n(.*?)^\1```)?",
    re.DOTALL | re.MULTILINE,
)
SHOP_IN_THE_DOCS = "127.0.0.1:8000"
PROGRAMS = {"yosoi-browser": "yosoi_browser", "pytest": "pytest"}
CONFTEST = "from tests.conftest import browser_type_launch_args\n"
LEFT_OUT = re.compile(r"warning: Chromium runs without its sandbox|[\d,]+ done, [\d,]+ queued")
TIMES = re.compile(r"\b\d+\.\d+ ?s\b|\d{4}-\d\d-\d\dT[\d:]+Z")


def run_python(source, namespace):
    code = compile(source, "<docs>", "exec", ast.PyCF_ALLOW_TOP_LEVEL_AWAIT)
    if inspect.iscoroutine(pending := eval(code, namespace)):
        anyio.run(lambda: pending)


def run_shell(source, folder, shop=None):
    """Gives what a terminal would show. A line that is meant to fail says `# exits with 1`."""
    printed = ""
    for line in source.replace("\\\n", " ").splitlines():
        match shlex.split(line, comments=True):
            case []:
                pass
            case ["yosoi-browser", "demo", "--serve"]:
                pass  # it is running
            case ["yosoi-browser", "demo", "--serve", "--redesigned"]:
                shop.redesign()
                shop.start_sale()
            case ["head", count, name]:
                lines = (folder / name).read_text("utf-8").splitlines(keepends=True)
                printed += "".join(lines[: -int(count)])
            case [program, *arguments]:
                done = subprocess.run(
                    [sys.executable, "-u", "-m", PROGRAMS[program], *arguments],
                    cwd=folder,
                    env=os.environ | {"PYTHONPATH": str(PROJECT)},
                    stdout=subprocess.PIPE,
                    stderr=subprocess.STDOUT,
                    encoding="utf-8",
                    timeout=180,
                )
                code = re.search(r"#.*exits with (\d)", line)
                assert done.returncode == (int(code[1]) if code else 0), f"{line}\n{done.stdout}"
                assert "Traceback" not in done.stdout
                printed += done.stdout
    return printed


def is_shown_truly(shown, printed):
    def lines(text):
        kept = (line for line in text.splitlines() if line.strip() and not LEFT_OUT.match(line))
        return [TIMES.sub("TIME", line.rstrip()) + "\n" for line in kept]

    pattern = "".join(
        r"(?:.*\n)*?" if line == "...\n" else ".*".join(map(re.escape, line.split("...")))
        for line in lines(shown)
    )
    return bool(re.fullmatch(pattern, "".join(lines(printed))))


@pytest.mark.parametrize(
    "doc",
    [page for page in PAGES if BLOCK.search(page.read_text("utf-8")) and page != RECIPES],
    ids=lambda page: page.name,
)
def test_examples_run(doc, tmp_path, monkeypatch):
    (tmp_path / ".yosoi").mkdir()
    (tmp_path / "conftest.py").write_text(CONFTEST)
    monkeypatch.chdir(tmp_path)
    namespace = {"__name__": "docs"}
    with Shop() as shop:
        text = doc.read_text("utf-8").replace(SHOP_IN_THE_DOCS, shop.url.removeprefix("http://"))
        for _, language, *parts in BLOCK.findall(text):
            source, shown = map(textwrap.dedent, parts)
            with contextlib.redirect_stdout(io.StringIO()) as printed:
                if language == "python":
                    run_python(source, namespace)
                elif language == "py":
                    Path(source.split()[1]).write_text(source, "utf-8")
                else:
                    printed.write(run_shell(source, tmp_path, shop))
            if shown and not is_shown_truly(shown, printed.getvalue()):
                pytest.fail(f"{source}\nprints:\n{printed.getvalue()}", pytrace=False)


def test_output_that_has_changed_is_noticed():
    printed = "3 done, 1 queued\n4 pages, in 0.3 s\nprice: 34.5\nend\n"
    assert is_shown_truly("4 pages, in 12.0 s\nprice: ...\n...\n", printed)
    assert not is_shown_truly("...\nprice: 29.5\n...\n", printed)
    assert not is_shown_truly("4 pages, in 0.3 s\nend\n", printed)


def test_commands_that_cannot_be_run_have_real_flags():
    commands = typer.main.get_command(app).commands
    for page in PAGES:
        text = page.read_text("utf-8").replace("\\\n", " ")
        for line in re.findall(r"^\w*\$ yosoi-browser (.*)", text, re.MULTILINE):
            name, *words = shlex.split(line, comments=True)
            flags = {flag for parameter in commands[name].params for flag in parameter.opts}
            assert {word for word in words if word.startswith("-")} <= flags, f"{page}: {line}"


def test_the_api_reference_is_current():
    script = runpy.run_path(str(PROJECT / "scripts/write_api_reference.py"))
    is_current = script["PAGE"].read_text("utf-8") == script["reference"]()
    assert is_current, "run `python scripts/write_api_reference.py`"


def test_the_api_reference_shows_defaults_as_values():
    page = (DOCS / "reference/api.md").read_text("utf-8")
    assert "`retries: int = 2`" in page
    assert not re.findall(r" = [A-Z_]{2,}\b", page)


def links_of(page):
    """The file and the anchor of each."""
    found = re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text("utf-8"))
    return [((page.parent / to).resolve() if to else page, anchor) for to, anchor in found]


def test_links_lead_somewhere():
    def anchors(page):
        headings = re.findall(r"^#+ (.*)", page.read_text("utf-8"), re.MULTILINE)
        return [re.sub(r"[^\w -]", "", it).lower().replace(" ", "-") for it in headings]

    assert not [
        f"{page.name}: {linked.name}#{anchor}"
        for page in PAGES
        for linked, anchor in links_of(page)
        if not linked.exists() or (anchor and anchor not in anchors(linked))
    ]


def test_the_index_lists_every_page():
    index = DOCS / "README.md"
    listed = {linked for linked, _ in links_of(index)}
    assert {page.resolve() for page in DOCS.rglob("*.md") if page != index} <= listed
