import pytest

import yosoi_browser as ys
from tests.pipeline.pages import GOODS, listing, page, plain, product, redesigned, values

FRESH, STALE, DEGRADED = ys.CacheVerdict.FRESH, ys.CacheVerdict.STALE, ys.CacheVerdict.DEGRADED


def edited(capture, old, new):
    assert old in capture.html
    return ys.PageCapture(url=capture.url, html=capture.html.replace(old, new))


def test_selectors_are_discovered_once(state):
    first = state.run(product(1), examples=values(1))
    assert plain(first) == [values(1)]
    assert first.records[0]["_url"] == "https://www.shop.test/product/1"
    written = state.cache.stat().st_mtime_ns
    later = state.run(product(2), product(3))
    assert [plain(result) for result in later] == [[values(2)], [values(3)]]
    assert {(f.verdict, f.origin, f.slot) for f in later[0].fields.values()} == {
        (FRESH, "cache", "primary")
    }
    state.run(product(1), examples=values(1))
    assert state.cache.stat().st_mtime_ns == written
    assert (state.stats["discoveries"], state.stats["cache_hits"]) == (3, 9)


def test_slots_are_tried_in_order_and_a_later_one_is_degraded(state):
    state.write(
        {
            "title": {"primary": "h1.gone", "fallback": "h1", "tertiary": "title"},
            "price": {"primary": "button", "fallback": ".gone", "tertiary": ".price"},
            "sku": {"primary": ".sku"},
        }
    )
    result = state.run(product(1))
    assert plain(result) == [values(1)]
    title, price = result.fields["title"], result.fields["price"]
    assert (title.verdict, title.slot, price.slot) == (DEGRADED, "fallback", "tertiary")
    assert [attempt.failure for attempt in price.attempts] == [
        "has a value that is refused: not a price",
        "matches nothing",
        None,
    ]


def test_a_degraded_field_is_rediscovered_by_a_later_run_only(state):
    state.write(
        {"title": {"primary": "h1.gone", "fallback": "h1"}, "price": ".price", "sku": ".sku"}
    )
    assert [r.fields["title"].verdict for r in state.run(product(1), product(2))] == [DEGRADED] * 2
    assert state.read()["title"]["failure_count"] == 1
    later = state.run(product(3))
    assert (later.fields["title"].verdict, plain(later)) == (FRESH, [values(3)])
    assert state.read()["title"]["primary"] != "h1.gone"


def test_a_list_is_as_long_as_its_content_makes_it(state):
    class Row(ys.Contract):
        root = ys.discover()
        title: str = ys.Title()

    assert len(state.run(listing(), contract=Row).records) == len(GOODS)
    result = state.run(listing(numbers=[2]), contract=Row)
    assert (result.fields["root"].verdict, plain(result)) == (FRESH, [{"title": GOODS[2][0]}])


def test_values_unlike_those_at_discovery_are_not_fresh(state):
    state.run(product(1), examples=values(1))
    result = state.run(edited(product(2), GOODS[2][0], "Steel toaster, really. " * 12))
    assert result.fields["title"].verdict is not FRESH or result.heals


def test_only_stale_fields_are_rediscovered(state):
    state.write({"title": "h1.product-name", "price": ".gone", "sku": ".sku"})
    result = state.run(product(1))
    assert plain(result) == [values(1)]
    [heal] = result.heals
    assert (heal.field, heal.old, heal.new) == ("price", ".gone", result.fields["price"].selector)
    assert state.read()["title"]["primary"] == "h1.product-name"
    assert state.stats["discoveries"] == 1


def test_a_value_of_the_wrong_type_is_never_served(state):
    state.run(product(1), examples=values(1))
    before = state.read()["price"]["primary"]
    result = state.run(edited(product(2), "$39.00", "Sold out"))
    assert (result.records, result.fields["price"].verdict) == ([], STALE)
    assert "required field price" in result.errors[0]
    assert state.read()["price"]["primary"] == before


def test_an_optional_field_missing_from_one_page_is_not_stale(state):
    state.run(product(1), examples=values(1))
    before = state.cache.read_bytes()
    result = state.run(product(2, sku=False))
    assert plain(result) == [values(2) | {"sku": None}]
    assert result.fields["sku"].verdict is FRESH
    assert state.cache.read_bytes() == before


def test_an_optional_field_is_found_on_the_first_page_that_has_it(state):
    first, second = state.run(product(1, sku=False), product(2))
    assert (plain(first), plain(second)) == ([values(1) | {"sku": None}], [values(2)])


def test_pinned_override_and_frozen_fields_are_never_rewritten(state):
    class Fixed(ys.Contract):
        title: str | None = ys.Title(selector="h1.product-name")
        price: float | None = ys.Price(frozen=True)
        sku: str | None = ys.Field()

    state.run(product(1), contract=Fixed)
    data = state.read()
    assert data["title"]["source"] == "pinned"
    data["sku"] |= {"primary": "dd.sku", "fallback": None, "tertiary": None, "source": "override"}
    data["price"] |= {"primary": "span.price", "fallback": None, "tertiary": None}
    state.write(data)
    for force in (False, True):
        result = state.run(redesigned(2), contract=Fixed, force=force)
        assert result.records == []
        assert {field.verdict for field in result.fields.values()} == {STALE}
        kept = state.read()
        assert [kept[name]["primary"] for name in ("title", "price", "sku")] == [
            "h1.product-name",
            "span.price",
            "dd.sku",
        ]


@pytest.mark.parametrize("how", ["force", "delete"])
def test_discovery_can_be_started_afresh(state, how):
    state.run(product(1), examples=values(1) | {"title": "Add to cart"})
    assert state.run(product(2)).records[0]["title"] == "Add to cart"
    if how == "delete":
        state.cache.unlink()
    assert plain(state.run(product(1), force=how == "force")) == [values(1)]
    assert plain(state.run(product(3))) == [values(3)]


def test_a_new_example_replaces_what_was_taught(state):
    state.run(product(1), examples=values(1) | {"title": "Add to cart"})
    assert plain(state.run(product(2), examples={"title": GOODS[2][0]})) == [values(2)]
    assert plain(state.run(product(3))) == [values(3)]


def test_an_example_that_is_not_on_the_page_gives_no_value(state):
    state.run(product(1), examples=values(1))
    result = state.run(product(2), examples={"sku": "ZZ-9999"})
    assert (plain(result), result.missing_examples) == ([values(2) | {"sku": None}], ("sku",))
    assert result.fields["sku"].verdict is STALE
    assert plain(state.run(product(3))) == [values(3)]


def test_an_example_for_no_field_is_an_error(state):
    with pytest.raises(ys.InputError, match="titel"):
        state.run(product(1), examples={"titel": "Blue kettle"})


def test_nothing_is_learnt_from_an_error_page(state):
    result = state.run(page("/product/9", "<h1>Not found</h1><b class=price>$404</b>", status=404))
    assert (result.records, state.cache.exists()) == ([], False)
    assert "404" in result.reason
