"""Does `--fast` give the very same records as fresh loads?

    python scripts/compare_fast.py URLS.json...

A URLS.json maps each URL to {"fields": {name: text}}. The first URL that has fields is the example.
Its selectors are learnt once; then the URLs are crawled afresh, and again with `--fast`.
"""

import argparse
import json
import sys
import tempfile
from pathlib import Path
from typing import Any

import anyio
import pydantic

import yosoi_browser as ys


class Headed(ys.Contract):
    """For a list that names no field."""

    title: str = ys.Field(selector="h1")


async def records_of(urls: list[str], out: Path, **how: Any) -> tuple[list[Any], Any]:
    state = out.parent / "state"
    async with ys.crawl(urls, out=out, state_dir=state, max_depth=0, **how) as pages:
        async for _ in pages:
            pass
    lines = (out / "records.jsonl").read_text().splitlines()
    records = [json.loads(line) | {"_fetched_at": None} for line in lines]
    return sorted(records, key=lambda record: record["_url"]), pages.summary


async def compare(path: Path, folder: Path) -> bool:
    known = json.loads(path.read_text())
    urls, contract = list(known), Headed
    if first := next((url for url in urls if known[url]["fields"]), None):
        examples = known[first]["fields"]
        fields: Any = {name: (str, ys.Field()) for name in examples}
        contract = pydantic.create_model("Known", __base__=ys.Contract, **fields)
        await records_of([first], folder / "0", contract=contract, examples=examples)
    fresh, _ = await records_of(urls, folder / "1", contract=contract)
    fast, summary = await records_of(urls, folder / "2", contract=contract, fast=True)
    differing = [record for record in (*fresh, *fast) if (record in fresh) != (record in fast)]
    print(f"{path.stem}: {len(urls)} pages, {len(fresh)} records, {len(differing)} differ;", end="")
    print(f" tiers {dict(summary.tiers)}, failures {dict(summary.failures)}")
    for record in differing[:6]:
        print(f"  only {'without' if record in fresh else 'with'} --fast: {record}")
    sys.stdout.flush()
    return not differing


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("lists", nargs="+", type=Path)
    arguments, same = parser.parse_args(), True
    for url_list in arguments.lists:
        with tempfile.TemporaryDirectory() as scratch:
            same &= anyio.run(compare, url_list, Path(scratch))
    sys.exit(not same)
