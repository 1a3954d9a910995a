"""A crawl with a contract: what it holds back, learns, corrects and goes for."""

import pytest

import yosoi_browser as ys
from tests.crawler.sites import drain, lines, unrendered
from tests.pipeline.pages import about, page
from tests.pipeline.shop import Product, Reviewed, at, category, expected, product, site_of, truth
from yosoi_browser.api.inputs.arguments import contract_from
from yosoi_browser.extraction.results import values_of

pytestmark = pytest.mark.anyio


def shop(products, *others):
    """The home page leads to much else before it leads to the products."""
    guides = [page(f"/guide/{n}", f"<h1>Care, part {n}</h1><p>Rinse it.</p>") for n in range(30)]
    tens = [range(start, min(start + 10, len(products))) for start in range(0, len(products), 10)]
    lists = [category(f"shelf{'abcdefgh'[ten[0] // 10]}", ten) for ten in tens]
    links = "".join(f'<a href="{it.url}">Go</a>' for it in (*guides, *lists, *others))
    return site_of(
        page("/", f"<h1>Welcome</h1>{links}"), about(), *guides, *lists, *products, *others
    )


async def crawled(site, folder, contract=Product, start=("/",), **options):
    options = {"out": folder / "out", "exclude": [r"/all$", r"/product/\d{4}"]} | options
    options.setdefault("delay", 0)
    pages, summary = await drain(unrendered(site, [*map(at, start)], folder, contract, **options))
    records = sorted(
        lines(folder / "out" / "records.jsonl"), key=lambda it: (len(it["_url"]), it["_url"])
    )
    return [*map(values_of, records)], summary, pages


@pytest.mark.parametrize("contract", [Product, Reviewed])
async def test_from_the_home_page_every_value_is_right_and_nothing_is_lost(tmp_path, contract):
    records, summary, _ = await crawled(shop([*map(product, range(24))]), tmp_path, contract)
    assert records == expected(range(24), contract)
    assert (summary.pages, summary.heals) == (59, 0)
    assert not +(summary.failures + summary.dropped + summary.doubts)
    assert not any(line["errors"] for line in lines(tmp_path / "out" / "pages.jsonl"))
    assert not (tmp_path / "out" / "rejected.jsonl").exists()


async def test_a_budget_goes_on_records_and_a_resumed_crawl_gives_each_once(tmp_path):
    site = shop([*map(product, range(60))])
    records, summary, _ = await crawled(site, tmp_path, max_pages=60)
    assert (summary.pages, len(records) >= 36) == (60, True)
    assert (await crawled(site, tmp_path))[0] == expected(range(60))


@pytest.mark.parametrize("price", ["price", "price=.sheet .price"])
async def test_a_lost_record_is_counted_and_kept(tmp_path, price):
    products = [product(0, offer="<p>Sold out</p>"), *map(product, range(1, 12))]
    fields = ["title=h1", price]
    records, summary, _ = await crawled(
        shop(products), tmp_path, contract_from(None, fields, None, None)
    )
    assert (len(records), +summary.dropped) == (11, {"invalid": 1})
    [rejected] = lines(tmp_path / "out" / "rejected.jsonl")
    assert (rejected["_url"], rejected["title"]) == (at("/product/0"), truth(0)["title"])
    assert "required field price" in rejected["_error"]
    assert "1 of 1 that broke the contract" in (tmp_path / "out/report.html").read_text("utf-8")


async def test_earlier_records_are_corrected_when_later_pages_show_more(tmp_path):
    """The first pages' prices are hidden among other figures, and later ones stand alone."""

    def priced(n):
        own = f"<b class='price ruby'>${truth(n)['price']:.2f}</b>"
        among = f"<b class='price jade'>$7{n}.00</b>{own}<b class='price opal'>$8{n}.00</b>"
        return product(n, offer=f"{own}<i class=new></i>" if n >= 12 else among)

    contract = contract_from(None, ["title", "price"], None, None)
    site, in_order = shop([*map(priced, range(40))]), [f"/product/{n}" for n in range(40)]
    records, _, _ = await crawled(site, tmp_path / "mixed", contract)
    assert records == expected(range(40), contract)
    records, summary, pages = await crawled(site, tmp_path, contract, in_order, max_depth=0)
    assert records == expected(range(40), contract)
    assert summary.retries["corrected"] == sum(it.is_correction for it in pages) > 0
    assert (summary.records, summary.pages) == (40, summary.tiers["browser"])


async def test_another_view_of_an_item_does_not_repeat_its_record(tmp_path):
    def with_form(n):
        link = f'<a href="/product/{n}/reviews/add">Write one</a></main>'
        return ys.PageCapture(product(n).url, product(n).html.replace("</main>", link))

    forms = {at(f"/product/{n}/reviews/add"): product(n).html for n in range(10)}
    site = shop([*map(with_form, range(10))])
    records, summary, _ = await crawled(lambda url: site(url) or forms.get(url), tmp_path)
    assert (records, +summary.dropped) == (expected(range(10)), {"repeated": 10})


async def test_a_view_that_repeats_a_part_of_its_item_has_lost_nothing(tmp_path):
    def with_view(n):
        link = f'<a href="/product/{n}/reviews">Read them</a></main>'
        return ys.PageCapture(product(n).url, product(n).html.replace("</main>", link))

    views = {at(f"/product/{n}/reviews"): product(n).html for n in range(10)}
    views[at("/product/9/reviews")] = product(9, offer="<p>Ask us</p>").html
    site, contract = shop([*map(with_view, range(10))]), ["title", "price=.sheet .price"]
    records, summary, _ = await crawled(
        lambda url: site(url) or views.get(url), tmp_path, contract_from(None, contract, None, None)
    )
    assert (len(records), summary.dropped["invalid"]) == (10, 0)


def issue(n, replies=0):
    def post(text):
        header = f"<div class=comment-header><a class=author>wren</a> wrote {n + 2} days ago</div>"
        body = f"<div class=comment-body><div class=rendered><p>{text}</p></div></div>"
        return f"<div class=comment><div class=content>{header}{body}</div></div>"

    opening = f"The lid of kettle {n} has stuck since the spring, and oil does not help at all."
    texts = [opening, *(f"Mine did too, until I warmed it {k + 2} times." for k in range(replies))]
    html = f"<h1>Lid {n} sticks</h1><div>{''.join(map(post, texts))}</div>"
    return page(f"/issues/{n}", html), texts


@pytest.mark.parametrize("own", ["title", "body"])
async def test_replies_that_only_a_late_page_has(tmp_path, own):
    pages, texts = zip(*map(issue, range(14)), issue(14, replies=3), strict=True)
    contract = contract_from(None, [own, "comments[].body"], None, None)
    start = [f"/issues/{n}" for n in range(15)]
    records, summary, _ = await crawled(site_of(*pages), tmp_path, contract, start, max_depth=0)
    assert [[it["body"] for it in r["comments"]] for r in records] == [it[1:] for it in texts]
    assert own != "body" or [it["body"] for it in records] == [it[0] for it in texts]
    assert not +summary.unread


async def test_a_field_that_could_not_be_read_is_not_passed_off_as_absent(tmp_path):
    def priced(n):
        offers = "".join(f"<li><b class=price>${k}{n}.00</b>" for k in range(3, 8))
        return page(f"/product/{n}", f"<h1>Lamp {n}</h1><ul>{offers}</ul><button>Buy now</button>")

    contract = contract_from(None, ["title", "price?", "isbn?"], None, None)
    site, start = site_of(*map(priced, range(10))), [f"/product/{n}" for n in range(10)]
    records, summary, _ = await crawled(site, tmp_path, contract, start, max_depth=0)
    assert {it["price"] for it in records} == {None}
    assert +summary.unread == {"price": 10}


async def crawled_offers(folder, fields, offers):
    site = site_of(*(product(n, offer=offer) for n, offer in enumerate(offers)))
    start, contract = [f"/product/{n}" for n in range(len(offers))], fields
    if isinstance(fields, list):
        contract = contract_from(None, fields, None, None)
    return await crawled(site, folder, contract, start, max_depth=0)


@pytest.mark.parametrize("price", ["price?", "price?=.sheet .price"])
async def test_a_refused_value_is_not_passed_off_as_absent(tmp_path, price):
    texts = [*(f"${n}.50" for n in range(1, 11)), "Sold out", "$5.00 to $9.00"]
    offers = [f"<p class=price>{text}</p>" for text in texts]
    records, summary, _ = await crawled_offers(tmp_path, ["title", price], offers)
    assert [it["price"] for it in records] == [*(n + 0.5 for n in range(1, 11)), None, None]
    assert +summary.unread == {"price": 1}


async def test_a_pinned_field_that_few_pages_have_gives_their_records(tmp_path):
    offers = [f"<s class=was>${n}.00</s>" if n % 4 == 1 else "<p>As ever</p>" for n in range(12)]
    records, summary, _ = await crawled_offers(tmp_path, ["title", "was:price=.was"], offers)
    assert ([it["was"] for it in records], +summary.dropped) == ([1, 5, 9], {"invalid": 9})


async def test_a_reason_does_not_pass_off_another_pages_text_as_its_own(tmp_path):
    class Cheap(ys.Contract):
        title: str = ys.Title()
        price: float = ys.Price(lt=100)

    amounts = [*range(1, 7), 112, 1249]
    await crawled_offers(tmp_path, Cheap, [f"<p class=price>${n}.00</p>" for n in amounts])
    errors = [it["_error"] for it in lines(tmp_path / "out" / "rejected.jsonl")]
    assert len(errors) == 2
    for error, another in zip(errors, ("$1249", "$112"), strict=True):
        own = error.partition("on pages like this one")[0]
        assert "less than 100" in own
        assert another not in own


async def test_records_at_says_where_records_are_and_leaves_the_links_alone(tmp_path):
    site = shop([*map(product, range(20))])
    records, summary, _ = await crawled(site, tmp_path, records_at=r"/product/1\d$")
    assert records == expected(range(10, 20))
    assert summary.pages == 54
    assert not summary.losses


@pytest.mark.parametrize(("canonical", "copies"), [("/product/{}", 1), ("/", 2)])
async def test_pages_with_one_canonical_address_give_their_record_once(tmp_path, canonical, copies):
    def shelved(shelf, number):
        link = f"<link rel=canonical href={canonical.format(number)}></head>"
        html = product(number).html.replace("</head>", link)
        return ys.PageCapture(url=at(f"/{shelf}/product/{number}"), html=html)

    pages = [shelved(shelf, number) for shelf in ("new", "sale") for number in range(4)]
    start = [it.url.removeprefix(at("")) for it in pages]
    records, summary, _ = await crawled(site_of(*pages), tmp_path, start=start, max_depth=0)
    assert len(records) == 4 * copies
    assert all(record in records for record in expected(range(4)))
    assert not summary.losses
