"""Programs written for Yosoi run with only the import name changed."""

import pytest

import yosoi_browser as ys
from tests.pipeline.pages import about, page, plain, product
from yosoi_browser import PageFingerprint, SelectorSnapshot, SnapshotMap, weighted_jaccard

STORY = page("/story", '<h1 class="article-title">Rain</h1><span class="byline">Ann Lee</span>')


class Article(ys.Contract):
    title: str = ys.Title(selector="h1.article-title")
    author: str = ys.Author(selector="span.byline")


@pytest.mark.parametrize(("other", "expected"), [(product(2), True), (about(), False)])
def test_the_shape_check(other, expected):
    seed = PageFingerprint.of(product(1).html)
    candidate = PageFingerprint.of(other.html)
    similarity = seed.similarity(candidate)
    assert similarity.same_shape is expected


def test_richer_evidence():
    evidence = {
        "ax_snapshot": [{"role": role} for role in ("main", "heading", "link")],
        "headers": {"Server": "x", "Date": "y", "Set-Cookie": "a=1"},
        "endpoints": [f"https://shop.test/api/{name}/1" for name in "abc"],
    }
    seed = PageFingerprint.of(product(1).html, **evidence)
    candidate = PageFingerprint.of(product(2).html, **evidence)
    similarity = seed.similarity(candidate)
    assert [
        layer.weighted for layer in (similarity.ax, similarity.network, similarity.endpoint)
    ] == [1] * 3


def test_the_score():
    shared_chrome = {"lm:header", "lm:nav", "lm:footer"}
    a, b, layer = shared_chrome | {"schema:Product"}, shared_chrome | {"schema:Article"}, "semantic"
    assert weighted_jaccard(a, b, layer=layer) == pytest.approx(1.05 / 7.05)


def test_pinning_and_forcing(state):
    config = ys.Config(state_dir=state.path)
    assert ys.Pipeline(config, contract=Article, force=True).contract is Article
    result = state.run(STORY, contract=Article, force=True)
    assert plain(result) == [{"title": "Rain", "author": "Ann Lee"}]
    assert (state.read()["title"]["source"], state.stats["discoveries"]) == ("pinned", 0)


def test_the_cache_file(state):
    class Headline(ys.Contract):
        title: str = ys.Title()

    snapshot = {
        "primary": "h1.article-title",
        "fallback": "h1",
        "tertiary": None,
        "discovered_at": "2025-03-01T14:22:00Z",
        "last_verified_at": "2025-03-15T09:00:00Z",
        "last_failed_at": None,
        "failure_count": 0,
        "source": "discovered",
    }
    assert SelectorSnapshot(**snapshot).model_dump(mode="json") == snapshot
    cache = SnapshotMap(url=STORY.url, domain="shop.test", snapshots={"title": snapshot})
    assert cache.snapshots["title"].primary == ys.css("h1.article-title")
    state.write({"title": snapshot})
    result = state.run(STORY, contract=Headline)
    assert (result.fields["title"].verdict, state.stats["discoveries"]) == (
        ys.CacheVerdict.FRESH,
        0,
    )
