import pytest

import yosoi_browser as ys
from tests.crawl.sites import Item, drain
from yosoi_browser.crawl import manners


@pytest.fixture
def crawl(tmp_path, monkeypatch):
    """`await crawl(url, ...)` gives the pages and the summary."""
    monkeypatch.setattr(manners, "FIRST_BACK_OFF", 0.02)

    def run(urls, contract=Item, **options):
        options = {"state_dir": tmp_path / "state", "concurrency": 2} | options
        return drain(ys.crawl(urls, contract, **options))

    return run
