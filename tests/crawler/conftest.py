import pytest

import yosoi_browser as ys
from tests.crawler.sites import Item, drain
from yosoi_browser.pipeline import retries


@pytest.fixture
def crawl(tmp_path, monkeypatch):
    """`await crawl(url, ...)` gives the pages and the summary."""
    monkeypatch.setattr(retries, "FIRST_BACK_OFF", 0.02)

    def run(urls, contract=Item, **options):
        options = {"state_dir": tmp_path / "state", "concurrency": 2} | options
        return drain(ys.crawl(urls, contract, **options))

    return run
