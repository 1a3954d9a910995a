"""What keeps the source easy to find one's way in."""

import ast
import graphlib
from pathlib import Path

import yosoi_browser as ys

PACKAGE = Path(ys.__file__).parent
MODULES = {
    ".".join(path.relative_to(PACKAGE.parent).with_suffix("").parts).removesuffix(".__init__"): (
        ast.parse(path.read_text("utf-8"))
    )
    for path in PACKAGE.rglob("*.py")
}


def imports_of(tree):
    """Those inside functions and for type checkers too."""
    for node in ast.walk(tree):
        if isinstance(node, ast.ImportFrom) and node.module in MODULES:
            for alias in node.names:
                submodule = f"{node.module}.{alias.name}"
                yield submodule if submodule in MODULES else node.module


def test_no_import_goes_in_a_circle():
    graph = {name: set(imports_of(tree)) for name, tree in MODULES.items()}
    assert len(list(graphlib.TopologicalSorter(graph).static_order())) == len(MODULES)


def test_only_the_start_of_a_run_makes_a_redactor():
    makers = {
        name.removeprefix("yosoi_browser.")
        for name, tree in MODULES.items()
        for node in ast.walk(tree)
        if isinstance(node, ast.Call) and getattr(node.func, "id", None) == "Redactor"
    }
    starts = {"pipeline.pipeline", "browser.state", "pytest_plugin", "page_capture"}
    assert makers - starts == {"redaction.redactor", "redaction.url_keys"}


def test_no_module_hides_a_public_name():
    assert {name.removeprefix("yosoi_browser.") for name in MODULES}.isdisjoint(ys.__all__)
