"""`extract`: correct a crawl's records without crawling again."""

import dataclasses
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Exit

from yosoi_browser.cli.commands.crawl import Detail, Follow, Formats, RecordsAt, Unique, WholePage
from yosoi_browser.cli.options import BrowserFlags, ContractFlags, Replay, StateDir, config_from


def command(
    folder: Annotated[Path, Argument(metavar="DIR", help="The --out of a crawl.")],
    *,
    wanted: ContractFlags,
    detail: Detail = None,
    follow: Follow = None,
    formats: Formats = None,
    whole_page: WholePage = False,
    unique: Unique = None,
    records_at: RecordsAt = None,
    browser: BrowserFlags,
    state_dir: StateDir = None,
    replay: Replay = None,
) -> None:
    """Read a crawl's pages again with other fields, and rewrite its records and report.

    It needs no browser and no site. Without a --field or --contract the crawl's fields stay, and
    each --example corrects or adds one. The browser's options are for pages that were not kept.
    """
    from yosoi_browser.api.extract import extract, fields_of
    from yosoi_browser.cli.output.crawl_progress import watch_crawl
    from yosoi_browser.crawler.rereading.earlier_crawl import EarlierCrawl

    if not (wanted.field or wanted.contract):
        names = [text.partition("=")[0].strip() for text in wanted.example or ()]
        asked = fields_of(EarlierCrawl.in_folder(folder.expanduser()), names, detail)
        wanted = dataclasses.replace(wanted, field=asked.fields, root=wanted.root or asked.root)
        detail, follow = detail or asked.detail, follow or asked.follow
    contract, examples = wanted.build(detail or ())
    given: dict[str, Any] = {
        "formats": formats,
        "whole_page": whole_page,
        "unique": unique,
        "records_at": records_at,
    }
    run = extract(
        folder,
        contract,
        detail=detail,
        follow=follow,
        config=config_from(browser, wanted, state_dir=state_dir, replay=replay),
        examples=examples,
        force=wanted.force,
        **{name: value for name, value in given.items() if value},
    )
    raise Exit(watch_crawl(run, expects_records=True))
