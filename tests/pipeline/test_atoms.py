import pydantic
import pytest

import yosoi_browser as ys
from tests.pipeline.pages import GOODS, listing, plain, product, values

MIRROR = "https://mirror.test"


class OrganicResult(ys.Contract):
    root = ys.css("article.card")
    title: str = ys.Title()
    url: str = ys.Url()


class SearchResult(OrganicResult):
    snippet: str = ys.Field()


def origins(result):
    return {name: field.origin for name, field in result.fields.items()}


def atom(**changes):
    parts = {"page_shape": "s1:0a", "region_role": ".card", "field_name": "url", "selector": "a"}
    return ys.FieldAtom(**parts | {"yosoi_type": "url"} | changes)


def similar_product(number):
    capture = product(number, site=MIRROR)
    extra = '<aside class="tips"><p class="tip">Wash by hand.</p></aside></main>'
    return ys.PageCapture(url=capture.url, html=capture.html.replace("</main>", extra))


def test_a_second_contract_discovers_only_what_it_adds(state):
    state.run(listing(), contract=OrganicResult)
    result = state.run(listing(), contract=SearchResult)
    assert origins(result) == {
        "root": "pinned",
        "title": "atom",
        "url": "atom",
        "snippet": "discovered",
    }
    assert result.records[1]["url"] == "https://www.shop.test/product/2"
    assert (state.stats["discoveries"], state.stats["atom_hits"]) == (3, 2)
    [url] = [a for a in ys.AtomStore(state.path / "atoms.json").all() if a.field_name == "url"]
    assert url.contracts == ("OrganicResult", "SearchResult")


def test_the_same_shape_on_another_domain_is_served_by_atoms(state):
    state.run(product(1), examples=values(1))
    result = state.run(product(2, site=MIRROR))
    assert (plain(result), set(origins(result).values())) == ([values(2)], {"atom"})


def test_strict_trust_takes_nothing_from_a_merely_similar_page(state):
    state.run(product(1), examples=values(1))
    result = state.run(similar_product(2))
    assert set(origins(result).values()) == {"discovered"}


def test_yellow_trust_serves_it_in_quarantine_and_strict_still_does_not(state):
    state.run(product(1), examples=values(1))
    for result in state.run(similar_product(2), similar_product(3), trust="yellow"):
        assert all(field.quarantined for field in result.fields.values())
        assert len(result.doubts()) == 3
    assert "fingerprint" in {a.source for a in ys.AtomStore(state.path / "atoms.json").all()}
    strict = state.run(similar_product(4))
    assert plain(strict) == [values(4)]
    assert not any(field.quarantined for field in strict.fields.values())


def test_an_atom_that_fails_on_the_page_is_replaced(state):
    store = ys.AtomStore(state.path / "atoms.json")
    shape = ys.page_shape_fp(listing())
    broken = atom(page_shape=shape, region_role="article.card", selector="a.gone")
    store.upsert(broken)
    result = state.run(listing(), contract=OrganicResult)
    assert (origins(result)["url"], len(result.records)) == ("discovered", len(GOODS))
    assert store.get(broken.key).selector != broken.selector


@pytest.mark.parametrize(("regions", "origin"), [(1, "atom"), (2, "discovered")])
def test_rival_atoms_mean_discovery(state, regions, origin):
    class Row(OrganicResult):
        root = ys.discover()

    shape = ys.page_shape_fp(listing())
    rivals = [atom(page_shape=shape, region_role=region) for region in ("article.card", "nav li")]
    ys.AtomStore(state.path / "atoms.json").upsert(*rivals[:regions])
    result = state.run(listing(), contract=Row)
    assert (origins(result)["root"], len(result.records)) == (origin, len(GOODS))


def test_the_store_merges_provenance_and_keeps_the_higher_source():
    store = ys.AtomStore()
    assert store.upsert(atom(domains=["a.test"]))
    assert not store.upsert(atom(domains=["b.test"], source="llm"))
    store.upsert(atom(selector="b", source="fingerprint"))
    [kept] = store.all()
    assert (kept.domains, kept.source, kept.selector.value) == (
        ("a.test", "b.test"),
        "verified",
        "a",
    )
    assert (len(store), kept.key) == (1, ("s1:0a", ".card", "url", "url"))


def test_unknown_sources_and_degenerate_pages_are_refused():
    with pytest.raises(pydantic.ValidationError):
        atom(source="hearsay")
    store = ys.AtomStore()
    store.upsert(atom(page_shape=ys.page_shape_fp("<p>thin</p>")))
    assert len(store) == 0
