"""`selectors`: the cache and its health."""

import json
import logging
from collections.abc import Iterator
from typing import TYPE_CHECKING, Annotated, Any

import typer

from yosoi_browser.cli.options import Debug, StateDir
from yosoi_browser.cli.output.terminal import printable, say
from yosoi_browser.errors import InputError, StoredFileError

if TYPE_CHECKING:
    from yosoi_browser.selectors.selector_set import SelectorSet


def command(
    domain: Annotated[str | None, typer.Argument(help="Only this domain, or this URL's.")] = None,
    as_json: Annotated[bool, typer.Option("--json", help="One JSON object a field.")] = False,
    state_dir: StateDir = None,
    debug: Debug = False,
) -> None:
    """Show the cached selectors and their health."""
    from yosoi_browser.net.urls import domain_of, parse_url
    from yosoi_browser.store.folder import StateFolder
    from yosoi_browser.store.selector_cache import SelectorCache, read_sets

    state = StateFolder(state_dir)
    cache = SelectorCache(state)
    paths = [cache.path(domain_of(parse_url(domain)))] if domain else cache.paths()
    if domain and not paths[0].exists():
        raise InputError(f"no selectors are cached for {domain}; leave it out to see all domains")
    if not paths:
        say(f"no selectors are cached in {state.selectors} yet; `scrape` and `crawl` add them")
    unreadable = False
    for path in paths:
        try:
            sets, _ = read_sets(path)
        except StoredFileError as error:
            say(f"error: {error}", logging.ERROR)
            unreadable = True
            continue
        if as_json:
            lines = [json.dumps({"file": str(path)} | row) for s in sets for row in _rows(s)]
        else:
            lines = [str(path), *(line for found in sets for line in _lines(found))]
        typer.echo(printable("\n".join(lines)))
    raise typer.Exit(StoredFileError.exit_code if unreadable else 0)


def _rows(found: "SelectorSet") -> Iterator[dict[str, Any]]:
    for name, snapshot in found.snapshots.items():
        evidence = found.evidence_for(name)
        health = "DEGRADED" if evidence.degraded else "STALE" if snapshot.failure_count else "FRESH"
        yield {
            "set": found.id,
            "contract": found.contract,
            "routes": found.routes,
            "superseded": found.superseded,
            "field": name,
            "health": "QUARANTINED" if evidence.quarantined else health,
            "confidence": evidence.confidence,
            **snapshot.model_dump(mode="json"),
        }


def _lines(found: "SelectorSet") -> Iterator[str]:
    kept = " (replaced by a heal; kept in case the old design returns)" * found.superseded
    yield f"  {found.contract or 'any contract'} on {', '.join(found.routes) or 'any page'}{kept}"
    for row, snapshot in zip(_rows(found), found.snapshots.values(), strict=True):
        verified = (row["last_verified_at"] or "never")[:10]
        failures = f", failed in {row['failure_count']} run(s)" * bool(row["failure_count"])
        yield f"    {row['field']}: {row['health']}, {row['source']}, verified {verified}{failures}"
        yield from (f"      {slot:8}  {entry}" for slot, entry in snapshot.slots())
