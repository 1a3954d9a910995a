"""`extract`: a crawl's pages read again, with other fields or better selectors."""

import dataclasses
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from yosoi_browser.api.blocking import blocking
from yosoi_browser.api.crawl import Crawl, crawl_of
from yosoi_browser.api.inputs.arguments import Fields, config_from, contract_from
from yosoi_browser.contract.spelling import Spelling, name_in
from yosoi_browser.crawler.rereading.earlier_crawl import EarlierCrawl
from yosoi_browser.errors import InputError
from yosoi_browser.pipeline.config import Config

OPTIONS = ("formats", "whole_page", "unique", "records_at", "concurrency", "delay", "retries")
KEYWORDS = ("contract", "fields", "root", "detail", "follow", "examples", "force")


def extract(
    folder: Path | str,
    contract: Fields | None = None,
    *,
    fields: Fields | None = None,
    root: str | None = None,
    detail: Fields | None = None,
    follow: str | None = None,
    config: Config | None = None,
    examples: Mapping[str, Any] | None = None,
    force: bool = False,
    **overrides: Any,
) -> Crawl:
    """Read the pages that the crawl in `folder` has kept, and rewrite its records and its report.

    It is used as `crawl` is. With no contract and no fields, those of the crawl stay, and the
    examples add to them. `examples` are values on any of its pages. Pages that were not kept are
    loaded again. Further keywords are `formats`, `whole_page`, `unique`, `records_at`, `delay`,
    `retries`, and fields of `Config` or of `BrowserOptions`.
    """
    earlier = EarlierCrawl.in_folder(Path(folder).expanduser())
    own = {name: overrides.pop(name) for name in OPTIONS if name in overrides}
    config = config_from(config, overrides, (*OPTIONS, *KEYWORDS))
    if contract is None and fields is None:
        asked = fields_of(earlier, examples or (), detail=detail)
        fields, root = asked.fields, root or asked.root
        detail, follow = detail or asked.detail, follow or asked.follow
    whole = contract_from(contract, fields, root, examples)
    options = dataclasses.replace(earlier.options, **own)
    return crawl_of(earlier, whole, detail, follow, config, examples, force, options)


def fields_of(earlier: EarlierCrawl, examples: Iterable[str], detail: Fields | None) -> Spelling:
    """The crawl's fields, and one more for each name in `examples` that it does not have."""
    asked = earlier.spelling
    if asked is None:
        raise InputError("this crawl has not noted its fields; give each --field, or --contract")
    if asked.class_name:
        # A folder may come from anyone, so the code that it names is not run unasked.
        raise InputError(f"this crawl has {asked}; give it again, or give each --field")
    of_details = contract_from(detail or asked.detail or None, None, None, None)
    known = {name_in(text) for text in asked.fields}
    known.update(spec.name for spec in (of_details.field_specs() if of_details else ()))
    known |= {name.partition(".")[0] for name in known}  # a nested record's examples are a dict
    added = [name for name in dict.fromkeys(examples) if name_in(name) not in known]
    if not (asked.fields or added):
        raise InputError("nothing to extract; add a --field, an --example or a --contract")
    # An example must not cost the records whose pages lack its field.
    optional = [f"{name}?" if asked.fields else name for name in added]
    return dataclasses.replace(asked, fields=[*asked.fields, *optional])


extract_sync = blocking(extract)
