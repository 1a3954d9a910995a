"""`inspect`: what can be extracted from a page, before any field is named."""

import dataclasses
import os
import tempfile
from collections.abc import Sequence, Set
from dataclasses import dataclass, field
from typing import Any

import anyio.to_thread

from yosoi_browser.api.blocking import blocking
from yosoi_browser.api.capture import capture
from yosoi_browser.api.inputs.contracts import contract_and_examples, implied_type
from yosoi_browser.api.inputs.pages import Page
from yosoi_browser.browser import BrowserOptions
from yosoi_browser.contract.commands import shell_line
from yosoi_browser.inspection.offers import FieldOffer, ListOffer
from yosoi_browser.inspection.page_offers import PageOffers, page_offers
from yosoi_browser.markdown.files import title_of_page
from yosoi_browser.outcomes import PageOutcome
from yosoi_browser.page_capture import PageCapture
from yosoi_browser.pipeline.config import Config
from yosoi_browser.pipeline.pipeline import Pipeline
from yosoi_browser.pipeline.serving.page_result import reason_of
from yosoi_browser.report.notebook import tables_html

ROWS_GIVEN = 20
MAX_COLUMNS_BY_NAME = 16
"""Each name is looked for among all the columns, so a wider table's are pinned without a trial."""
# The others are optional, or the next page would lose its record for want of an old price.
ESSENTIAL = ("title", "price", "url")


@dataclass(frozen=True)
class InspectedField:
    name: str
    type: str
    """As `--field NAME:TYPE` takes it."""
    value: Any
    """Of a list's column, the first that it has."""
    selector: str


@dataclass(frozen=True)
class InspectedList:
    name: str
    selector: str
    """As `--root` takes it."""
    count: int
    fields: list[InspectedField]
    rows: list[dict[str, Any]]
    """The first 20."""
    command: str


@dataclass(frozen=True, repr=False)
class InspectResult:
    """The fields, lists and calls that a page has, and the command that extracts them."""

    url: str
    outcome: PageOutcome
    reason: str | None = None
    """Why this is not the page that was asked for. Nothing is offered then."""
    title: str = ""
    fields: list[InspectedField] = field(default_factory=list)
    lists: list[InspectedList] = field(default_factory=list)
    endpoints: list[str] = field(default_factory=list)
    command: str | None = None
    """Extracts the page's fields, or on a listing its rows. None if there is nothing."""
    scrape_options: dict[str, Any] = field(default_factory=dict)
    """The same as keywords for `scrape`: `fields`, and perhaps `root`."""
    warnings: list[str] = field(default_factory=list)

    @property
    def ok(self) -> bool:
        return self.outcome == "ok"

    def to_json(self) -> dict[str, Any]:
        return dataclasses.asdict(self)

    def _repr_html_(self) -> str:
        tables = {self.title or self.url: [*map(dataclasses.asdict, self.fields)]}
        for found in self.lists:
            tables[f"{found.name}: {found.count} rows at {found.selector}"] = found.rows
        return tables_html([*filter(None, [self.reason, *self.warnings, self.command])], tables)

    def __repr__(self) -> str:
        fields, lists = [one.name for one in self.fields], [one.name for one in self.lists]
        return f"InspectResult({self.url!r}, outcome={self.outcome!r}, {fields=}, {lists=})"


async def inspect(
    url: Page, options: BrowserOptions | None = None, **overrides: Any
) -> InspectResult:
    """The fields, lists and JSON calls of a URL or a saved page. Keywords are as for `capture`."""
    page = await capture(url, options, **overrides)
    return await inspect_page(page, url)


inspect_sync = blocking(inspect)


async def inspect_page(page: PageCapture, given: Page, flags: Sequence[str] = ()) -> InspectResult:
    """`given` is how the user named the page, and `flags` is what else its command needs."""
    page = page if page.is_redacted else page.redacted()
    if not page.ok:
        reason = reason_of(page) or f"the server answered {page.status}"
        return InspectResult(page.url, page.outcome, reason)
    offers = await anyio.to_thread.run_sync(page_offers, page.document)
    is_a_file = not isinstance(given, PageCapture) and os.path.isfile(given)  # noqa: PTH113
    target = os.fspath(given) if is_a_file and not isinstance(given, PageCapture) else page.url
    start = ["yosoi-browser", "scrape", f"./{target}" if target[:1] == "-" else target, *flags]
    wanted = await _shortest_options(page, offers)
    warnings = []
    if page.partial or page.truncated:
        warnings.append(f"the page may not be whole ({page.stop_reason})")
    if page.source.url != page.final_url and "redacted" in target.lower():
        warnings.append("the URL holds a secret; put it back into the command")
    return InspectResult(
        page.url,
        page.outcome,
        title=title_of_page(page.document),
        fields=[*map(_shown, offers.fields)],
        lists=[_listed(it, _command(start, _options([], [], it))) for it in offers.lists],
        endpoints=list(page.endpoints or ()),
        command=_command(start, wanted) if wanted["fields"] else None,
        scrape_options=wanted if wanted["fields"] else {},
        warnings=warnings,
    )


async def _shortest_options(page: PageCapture, offers: PageOffers) -> dict[str, Any]:
    """A field goes by its name alone where that is seen to give the same, since then it heals."""
    listing = offers.listing
    own = listing.columns if listing else offers.fields
    if listing and len(own) > MAX_COLUMNS_BY_NAME:
        return _options(offers.fields, offers.parts, listing)
    by_name = {it.name for it in own}
    for _ in range(2):
        options = _options(offers.fields, offers.parts, listing, by_name)
        records = await _records(page, options) if by_name else []
        same = {it.name for it in own if _gives_the_same(it, records)} & by_name
        if same == by_name:
            return options
        by_name = same
    return _options(offers.fields, offers.parts, listing)


async def _records(page: PageCapture, options: dict[str, Any]) -> list[dict[str, Any]]:
    """With an empty cache, and with no field required, so that one miss hides no other."""
    optional = [_made_optional(text) for text in options["fields"]]
    contract, _ = contract_and_examples(optional, [], options.get("root"), None)
    with tempfile.TemporaryDirectory() as state:
        async with Pipeline(Config(state_dir=state), contract) as pipeline:
            return (await pipeline.extract(page)).records


def _made_optional(text: str) -> str:
    head, equals, selector = text.partition("=")
    name, colon, type_name = head.partition(":")
    return f"{name.rstrip('?')}?{colon}{type_name}{equals}{selector}"


def _gives_the_same(offer: FieldOffer, records: Sequence[dict[str, Any]]) -> bool:
    return tuple(record.get(offer.name) for record in records[: len(offer.values)]) == offer.values


def _options(
    fields: Sequence[FieldOffer],
    parts: Sequence[ListOffer],
    listing: ListOffer | None,
    by_name: Set[str] = frozenset(),
) -> dict[str, Any]:
    if listing:
        return {"root": str(listing.selector), "fields": _texts(listing.columns, by_name)}
    texts = _texts(fields, by_name)
    for part in parts:
        if all(part.name != it.name for it in fields):
            texts.append(f"{part.name}[]={part.selector}")
            texts += [f"{part.name}[].{text}" for text in _texts(part.columns, frozenset())]
    return {"fields": texts}


def _texts(offers: Sequence[FieldOffer], by_name: Set[str]) -> list[str]:
    return [
        offer.name
        + "?" * (not (offer.is_everywhere and offer.name in ESSENTIAL))
        + f":{offer.type}" * (offer.type != implied_type(offer.name))
        + f"={offer.selector}" * (offer.name not in by_name)
        for offer in offers
    ]


def _command(start: Sequence[str], options: dict[str, Any]) -> str:
    words = [*start, *(("--root", options["root"]) if "root" in options else ())]
    words += [word for text in options["fields"] for word in ("--field", text)]
    return shell_line(words)


def _shown(offer: FieldOffer) -> InspectedField:
    value = next(it for it in offer.values if it is not None)
    return InspectedField(offer.name, offer.type, value, str(offer.selector))


def _listed(offer: ListOffer, command: str) -> InspectedList:
    names = [column.name for column in offer.columns]
    rows = zip(*(column.values[:ROWS_GIVEN] for column in offer.columns), strict=True)
    return InspectedList(
        offer.name,
        str(offer.selector),
        len(offer.rows),
        [*map(_shown, offer.columns)],
        [dict(zip(names, row, strict=True)) for row in rows],
        command,
    )
