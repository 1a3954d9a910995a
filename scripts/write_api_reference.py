"""Write docs/reference/api.md from the signatures and docstrings of `yosoi_browser.__all__`.

It reads the source, so types stand as they were written, and the page is the same on every version
of Python. A test fails when the page is out of date.
"""

import ast
import inspect
import textwrap
from collections.abc import Iterator
from pathlib import Path
from typing import Any, TypeAlias

import yosoi_browser as ys
from yosoi_browser.contract.fields import FieldFactory

Function: TypeAlias = ast.FunctionDef | ast.AsyncFunctionDef

PAGE = Path(__file__).parent.parent / "docs/reference/api.md"
WIDTH = 96
INTRODUCTION = """\
# Python API

<!-- Made by scripts/write_api_reference.py. Edit the docstrings, and run it again. -->

Every name here is an attribute of `yosoi_browser`, which the manual imports as `ys`.
[From Python](../guides/python.md) shows them in use."""
FIELD_TYPES = "Field Title Author BodyText Markdown Price Rating Datetime Url"
SECTIONS = {
    "Jobs": "scrape crawl extract inspect capture compare diff record check export read_page"
    " read_urls",
    "Options": "Config BrowserOptions CrawlOptions Login",
    "Steps": "click click_all hover fill select press wait goto Step",
    "Contracts": f"Contract {FIELD_TYPES} Follow register_type"
    " Product NewsArticle JobPosting Video ContractSpec",
    "Selectors": "css xpath regex jsonld json discover SelectorEntry SelectorLevel FieldSelectors",
    "Results": "ScrapeResult ScrapedPage CrawlResult CrawledPage CrawlSummary FieldSummary"
    " InspectResult"
    " CompareResult DiffResult RecordResult CheckResult Extraction FieldResult CacheVerdict Heal",
    "Pages and the browser": "Pipeline Browser PageCapture AxSnapshot",
    "Fingerprints": "PageFingerprint PageSimilarity group_templates Template page_shape_fp"
    " weighted_jaccard",
    "Stored selectors": "SnapshotMap SelectorSnapshot AtomStore FieldAtom",
    "Errors": "YosoiError InputError InvalidUrlError InvalidSelectorError ExampleNotFoundError"
    " StoredFileError LoginError BrowserUnavailableError CaptureError BrowserCrashedError"
    " InvalidRecordError ModelError CrawlError",
}
# Members that the package's own parts call on each other, and that a user has no need of.
PLUMBING = {
    "Browser": "redactor headers_for learn_credentials in_session tab",
    "BrowserOptions": "request_of proxy_parts",
    "CheckResult": "passed",
    "CompareResult": "comparison ignored",
    "Contract": "nested_contracts field_specs",
    "Extraction": "rows records_as_read with_records",
    "Login": "landing to_json from_json secret trusts",
    "PageCapture": "without_appearance is_redacted redacted opening_steps marked"
    " validators redaction",
    "PageFingerprint": "by_first_rules",
    "Pipeline": "learner cached keep_for_debugging outcome_of count raise_for_lost_record",
}


def reference() -> str:
    listed = {name for names in SECTIONS.values() for name in names.split()}
    if unlisted := {name.removesuffix("_sync") for name in ys.__all__} - listed:
        raise SystemExit(f"add {', '.join(sorted(unlisted))} to SECTIONS in {Path(__file__).name}")
    contents = (
        f"- **{title}:** " + ", ".join(f"[`{it}`](#{it.lower()})" for it in names.split())
        for title, names in SECTIONS.items()
    )
    parts = [INTRODUCTION, "\n".join(contents)]
    for title, names in SECTIONS.items():
        parts.append(f"## {title}")
        for name in names.split():
            parts += [f"### `{name}`", *_entry(name, getattr(ys, name))]
    return "\n\n".join(parts) + "\n"


def _entry(name: str, thing: Any) -> Iterator[str]:
    if inspect.isclass(thing):
        yield from _class_entry(name, thing)
        return
    if name == "Field" or name not in FIELD_TYPES.split():  # the other types take the same
        node = _parsed(FieldFactory.__call__ if name == "Field" else thing)
        yield _code(name, node)
    yield _required(name, inspect.getdoc(thing))
    if f"{name}_sync" in ys.__all__:
        yield f"`{name}_sync` takes the same arguments, and blocks until it is done."


def _class_entry(name: str, cls: type) -> Iterator[str]:
    node = _parsed(cls)
    is_error = issubclass(cls, Exception)
    for member in node.body:
        is_constructor = isinstance(member, ast.FunctionDef) and member.name == "__init__"
        if is_constructor and not name.endswith("Result"):
            yield _code(name, member)
    text = _required(name, ast.get_docstring(node))
    bases = " and ".join(f"`{base.__name__}`" for base in cls.__bases__)
    yield f"{text} A subclass of {bases}." if is_error else text
    rows: dict[str, tuple[str, str]] = {}
    for owner in cls.__mro__:
        if owner is cls or (owner is not ys.Contract and "yosoi_browser" in owner.__module__):
            for member_name, form, doc in _members(_parsed(owner)):
                rows.setdefault(member_name, (form, doc))
    hidden = ("model_config", "model_copy", *PLUMBING.get(name, "").split())
    lines = [
        f"- `{form}`" + (f": {' '.join(doc.split())}" if doc else "")
        for member_name, (form, doc) in rows.items()
        if not member_name.startswith("_") and member_name not in hidden
    ]
    if lines and not (is_error and cls is not ys.YosoiError):
        yield "\n".join(lines)


def _members(node: ast.ClassDef) -> Iterator[tuple[str, str, str]]:
    """The name of each, how it is written, and its docstring."""
    for member, following in zip(node.body, [*node.body[1:], None], strict=True):
        match following:
            case ast.Expr(value=ast.Constant(value=str(doc))):
                pass
            case _:
                doc = ""
        match member:
            case ast.AnnAssign(target=ast.Name(id=name), annotation=annotation, value=value):
                yield name, f"{name}: {ast.unparse(annotation)}{_default(value)}", doc
            case ast.Assign(targets=[ast.Name(id=name)], value=value):
                yield name, f"{name} = {ast.unparse(value)}", doc
            case ast.FunctionDef(name=name) | ast.AsyncFunctionDef(name=name):
                yield name, _method(member), ast.get_docstring(member) or ""


def _default(value: ast.expr | None) -> str:
    if isinstance(value, ast.Call):  # such as field(default=None)
        value = next((it.value for it in value.keywords if it.arg == "default"), None)
    return "" if value is None or isinstance(value, ast.Call) else f" = {ast.unparse(value)}"


def _method(node: Function) -> str:
    if node.returns and any("property" in ast.unparse(it) for it in node.decorator_list):
        return f"{node.name}: {_type(node.returns)}"
    start, parameters, end = _signature(node.name, node)
    return start + ", ".join(parameters) + end


def _code(name: str, node: Function) -> str:
    start, parameters, end = _signature(name, node)
    line = start + ", ".join(parameters) + end
    if len(line) > WIDTH:
        line = "\n".join([start, *(f"    {it}," for it in parameters), end])
    return f"```py\n{line}\n```"


def _signature(name: str, node: Function) -> tuple[str, list[str], str]:
    given = node.args
    positional = [*given.posonlyargs, *given.args]
    defaults = [None] * (len(positional) - len(given.defaults)) + [*given.defaults]
    parameters = [*map(_parameter, positional, defaults)]
    if given.vararg or given.kwonlyargs:
        parameters.append("*" + (_parameter(given.vararg) if given.vararg else ""))
    parameters += map(_parameter, given.kwonlyargs, given.kw_defaults)
    if given.kwarg:
        parameters.append("**" + _parameter(given.kwarg))
    start = "async " * isinstance(node, ast.AsyncFunctionDef) + name + "("
    end = f") -> {_type(node.returns)}" if node.returns and node.name != "__init__" else ")"
    return start, [it for it in parameters if it not in ("self", "cls")], end


def _parameter(parameter: ast.arg, default: ast.expr | None = None) -> str:
    annotation = f": {_type(parameter.annotation)}" if parameter.annotation else ""
    return parameter.arg + annotation + (f" = {ast.unparse(default)}" if default else "")


def _type(annotation: ast.expr) -> str:
    """Without the quotes of a forward reference."""
    is_quoted = isinstance(annotation, ast.Constant)
    return str(annotation.value) if is_quoted else ast.unparse(annotation)


def _parsed(thing: Any) -> Any:
    node = ast.parse(textwrap.dedent(inspect.getsource(thing))).body[0]
    return _ConstantsAsValues(vars(inspect.getmodule(thing))).visit(node)


class _ConstantsAsValues(ast.NodeTransformer):
    """Writes `2` for `DEFAULT_RETRIES`, since a reader cannot look up a module's constants."""

    def __init__(self, namespace: dict[str, Any]) -> None:
        self._namespace = namespace

    def visit_Name(self, node: ast.Name) -> ast.expr:
        value = self._namespace.get(node.id)
        is_constant = node.id.isupper() and isinstance(value, int | float | str)
        return ast.Constant(value) if is_constant else node


def _required(name: str, docstring: str | None) -> str:
    if not docstring:
        raise SystemExit(f"{name} is public, and needs a docstring")
    return docstring


if __name__ == "__main__":
    PAGE.write_text(reference(), "utf-8")
