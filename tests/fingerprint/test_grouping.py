import dataclasses
import pickle
import random

import pytest

import yosoi_browser as ys
from tests.fingerprint import sites
from yosoi_browser.fingerprint import TemplateMap
from yosoi_browser.fingerprint.templates import grouping


def captures(site):
    return [page for _, page in site()]


def truth(pairs):
    labels = {label for label, _ in pairs}
    return sorted(sorted(p.url for label, p in pairs if label == each) for each in labels)


def patterns(site):
    return {template.pattern for template in ys.group_templates(captures(site))}


@pytest.mark.parametrize("site", sites.SITES)
def test_the_templates_are_found(site):
    assert sorted(t.urls for t in ys.group_templates(captures(site))) == truth(list(site()))


@pytest.mark.parametrize("site", sites.SITES)
@pytest.mark.parametrize("sample_size", [10, 300])
def test_the_order_of_pages_changes_nothing(site, sample_size, monkeypatch):
    monkeypatch.setattr(grouping, "SAMPLE_SIZE", sample_size)
    pages = [(page.url, page.fingerprint) for page in captures(site)]
    expected = ys.group_templates(pages)
    for seed in range(3):
        random.Random(seed).shuffle(pages)
        assert ys.group_templates(iter(pages)) == expected


def test_pages_beyond_the_sample_join_their_template(monkeypatch):
    monkeypatch.setattr(grouping, "SAMPLE_SIZE", 30)
    pairs = [("post", sites.page(f"/blog/{w}", sites.parts("post", 6))) for w in sites.words(200)]
    pairs += [*sites.shop(), ("rare", sites.page("/blog/authors", sites.parts("authors", 6)))]
    assert sorted(t.urls for t in ys.group_templates(p for _, p in pairs)) == truth(pairs)


def test_patterns_are_readable_and_alphabetic_ids_are_learnt():
    assert patterns(sites.shop) == {"/product/{id}", "/category/{id}", "/about"}
    assert patterns(sites.tickers) == {"/quote/{id}", "/quote/{id}/news", "/quote/{id}/options"}
    assert patterns(sites.hash_routes) == {"/#/runs/{id}", "/#/models/{id}"}
    assert "/index-{id}" in patterns(sites.manual)


def test_a_template_says_what_sets_it_apart():
    found = {t.pattern: t for t in ys.group_templates(captures(sites.tickers))}
    news = found["/quote/{id}/news"]
    assert news.typical_url in news.urls
    assert news.features
    assert all("news" in feature for feature in news.features)
    assert news.endpoints == ("/api/quotes/{id}/news",)
    assert pickle.loads(pickle.dumps(news)) == news


def test_ids_are_distinct_and_outlast_other_pages_and_hosts():
    few = ys.group_templates(page for _, page in sites.shop(4))
    moved = [(page.url.replace("site", "staging"), page.fingerprint) for _, page in sites.shop(30)]
    assert {t.pattern: t.id for t in few} == {t.pattern: t.id for t in ys.group_templates(moved)}
    assert len({template.id for template in ys.group_templates(captures(sites.one_route))}) == 3


def test_pages_that_lack_the_browsers_layers_stay_with_their_template():
    evidence = {
        "ax_snapshot": [{"role": role} for role in ("main", "tab", "dialog", "slider")],
        "headers": {"a": "1", "b": "2", "c": "3"},
        "endpoints": [f"https://site.test/api/{name}" for name in sites.words(9)],
    }
    pages = captures(sites.shop)
    mixed = [dataclasses.replace(p, **evidence) if i % 2 else p for i, p in enumerate(pages)]
    plain, found = ys.group_templates(pages), ys.group_templates(mixed)
    assert [(t.id, t.urls) for t in found] == [(t.id, t.urls) for t in plain]


def test_each_route_of_a_layout_with_little_markup_is_a_template():
    grid = "<div class=grid><div class=card><a>a</a><span class=price>b</span></div></div>"
    contents = {
        "/": f"<section class=hero><h1>a</h1><ul><li>b</ul></section><h2>c</h2>{grid}",
        "/about": "<h1>a</h1><dl><dt>b<dd>c</dl><address>d</address><p>e",
        "/blog": "<h1>a</h1><ol><li><a>b</a></ol>",
        "/login": "<h1>a</h1><form class=form><label><input></label><button>b</button></form>",
    }
    for word in sites.words(4):
        contents[f"/category/{word}"] = f"<h1>a</h1>{grid}"
        contents[f"/blog/{word}"] = "<article class=post><h1>a</h1><time>b</time><p>c</article>"
    found = ys.group_templates(sites.page(path, content) for path, content in contents.items())
    routes = {"/", "/about", "/blog", "/login", "/category/{id}", "/blog/{id}"}
    assert {template.pattern for template in found} == routes


def test_odd_input():
    assert ys.group_templates([]) == []
    urls = ["", "http://[bad", "https://a.test/%00/\0", "https://a.test/#", "not a url#a?b=1"]
    found = ys.group_templates(ys.PageCapture(url=url, html="") for url in urls)
    assert sorted(url for template in found for url in template.urls) == sorted(urls)
    assert len(ys.group_templates(page.fingerprint for page in captures(sites.one_route))) == 3
    with pytest.raises(ys.InputError, match="give captures"):
        ys.group_templates(["<html>"])


def sample(pages, most):
    live, visited = TemplateMap(), []
    for page in pages:
        if live.sampled(page.url) < most:
            live.add(page.url, page.fingerprint)
            visited.append(page.url)
    return live, visited


def test_sampling_stops_at_a_known_pattern_and_misses_no_template():
    live, visited = sample(captures(sites.shop), 3)
    assert len(live) == 3
    assert len(visited) <= 8  # of 18; the first two products differ enough to cost one more
    live, visited = sample(captures(sites.tickers), 3)
    assert (len(visited), len(live)) == (9, 3)
    assert live.pattern_of("https://site.test/quote/NEW/news") == "/quote/{id}/news"
    assert live.sampled("https://site.test/quote/NEW/holders") == 0


def test_a_few_alike_pages_at_the_root_do_not_hide_the_others():
    legal = [sites.page(f"/{name}", sites.parts("legal", 4)) for name in sites.words(4)]
    assert sample(legal, 2)[0].sampled("https://site.test/pricing") == 0


def test_the_live_map_does_not_grow_with_the_crawl():
    live, fingerprint = TemplateMap(), sites.page("/", sites.parts("post", 6)).fingerprint
    names = [live.add(f"https://site.test/blog/{word}", fingerprint) for word in sites.words(500)]
    size = len(pickle.dumps(live))
    for word in sites.words(3000, seed=1):
        live.add(f"https://site.test/blog/{word}", fingerprint)
    assert len(pickle.dumps(live)) < size * 1.1
    assert len(set(names[10:])) == 1
