"""A request with a body or steps is one unit of work, from the frontier to the recording."""

import pytest

import yosoi_browser as ys
from tests.crawler.sites import drain
from yosoi_browser.crawler.run import run_crawl
from yosoi_browser.net.request import Request
from yosoi_browser.net.steps import Step

pytestmark = pytest.mark.anyio


class Titled(ys.Contract):
    title: str = ys.Field(selector="h1")


def search(request):
    button = """<button onclick="document.querySelector('h1').append(' 2')">Next</button>"""
    return f"<h1>{request.method} {request.body.decode()}</h1>{button}"


def requests_to(url):
    return [
        Request(url),
        Request(url, "POST", b"q=tea"),
        Request(url, "POST", b"q=pot"),
        Request(url, "POST", b"q=pot", (Step("next"), Step("scroll"))),
    ]


def test_a_request_has_one_key_and_survives_storage():
    requests = requests_to("HTTP://a.test:80/search")
    assert requests[0].key == "http://a.test/search" and len({it.key for it in requests}) == 4
    assert [Request.from_json(it.url, it.to_json()) for it in requests] == requests


@pytest.mark.parametrize("how", [{}, {"workers": 1}])
async def test_requests_for_one_url_resume_and_are_recorded_apart(serve, tmp_path, how):
    site = serve({"/search": search})
    requests, titles = requests_to(f"{site.url}/search"), []
    for budget in (2, 4):
        options = ys.CrawlOptions(
            out=tmp_path / "out", record=tmp_path / "s", max_pages=budget, max_next=0, **how
        )
        pipeline = ys.Pipeline(ys.Config(state_dir=tmp_path / "state"), Titled)
        start = requests if budget == 2 else requests[:1]  # the rest come from the database
        pages, _ = await drain(run_crawl(start, pipeline, options, None))
        titles += [record["title"] for page in pages for record in page.records]
    assert sorted(titles) == ["GET", "POST q=pot", "POST q=pot 2", "POST q=tea"]
    site.requests.clear()
    checked = await ys.check(tmp_path / "s")
    assert checked.ok and len(checked.pages) == 4 and site.requests == []
