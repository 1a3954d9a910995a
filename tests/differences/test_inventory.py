"""What a page has lost, in a person's words, and what is only new content."""

import pytest

import yosoi_browser as ys

FORM = "<form><label>Qty <input type=number></label><button>Add to cart</button></form>"


def product(title="Blue kettle", form=FORM, related=("Oak desk", "Tin lamp"), cart=0, **evidence):
    cards = "".join(
        f'<div class=card><h3><a href="/p/{name.lower().replace(" ", "-")}">{name}</a></h3>'
        f'<button aria-label="Save {name} for later">+</button><button>Add to cart</button></div>'
        for name in related
    )
    html = f"""<header><nav><a href=/login>Sign in</a><a href=/cart>Cart ({cart})</a></nav></header>
        <nav aria-label=Breadcrumb><a href=/p/1>{title}</a></nav>
        <main><h1>{title}</h1><button>Share {title}</button>{form}<aside>{cards}</aside></main>"""
    return ys.PageCapture(evidence.pop("url", "https://shop.test/p/blue-kettle"), html, **evidence)


def lost(old, new, **options):
    result = ys.compare_sync(old, new, strict=True, **options)
    assert result.ok == (not result.lost())
    return result.lost()


def test_a_lost_form_is_named_although_related_items_have_its_button():
    assert lost(product(), product(form="")) == [
        *('button "Add to cart"', "landmark form", 'spinbutton "Qty"')
    ]
    assert lost(product(form=""), product()) == []
    assert ys.compare_sync(product(), product(form="")).ok


@pytest.mark.parametrize(
    "content",
    [{"title": "Red teapot"}, {"cart": 12}, {"related": ["Elm chair"]}, {"related": ["A b c"] * 9}],
)
def test_new_content_loses_nothing(content):
    assert lost(product(), product(**content)) == []


def test_a_hidden_control_and_a_menus_link_are_lost():
    old = product()
    new = old.html.replace("<a href=/login>Sign in</a>", "").replace(
        "<form>", "<form aria-hidden=true>"
    )
    assert {'link "Sign in"', 'spinbutton "Qty"'} <= {*lost(old, ys.PageCapture(old.url, new))}


def test_only_security_headers_count_and_only_if_both_pages_have_headers():
    old = product(headers={"Content-Security-Policy": "x", "Age": "1"})
    assert lost(old, product(headers={"Date": "now"})) == ["header content-security-policy"]
    assert lost(old, product()) == []


@pytest.mark.parametrize(
    ("old", "new", "phrases"),
    [
        ("shop.test/api/stock/1", "shop.test/api/inventory/1", ["call /api/stock/{id}"]),
        ("shop.test/api/stock/blue-kettle", "shop.test/api/x", ["call /api/stock/{id}"]),
        ("shop.test/api/stock/blue-kettle", "shop.test/api/stock/oak-desk", []),
        ("api.live.test/v1/cart", "api.staging.test/v1/cart", []),
        ("shop.test/assets/en-BxKfa_Qz.json", "shop.test/assets/en-D1k2f3aQ.json", []),
    ],
)
def test_calls_are_compared_without_items_hosts_and_hashes(old, new, phrases):
    assert lost(*(product(endpoints=[f"https://{it}"]) for it in (old, new))) == phrases


def test_ignore_excuses_what_it_names():
    ignore = ["button add*cart", "LANDMARK form"]
    assert lost(product(), product(form=""), ignore=ignore) == ['spinbutton "Qty"']
    with pytest.raises(ys.InputError, match="no pattern"):
        lost(product(), product(), ignore=" ")
