"""A list that is read without pressing its "load more" button says that it is not whole."""

import pytest

import yosoi_browser as ys
from tests.crawler.test_learning import crawled
from tests.pipeline.pages import page
from tests.pipeline.shop import card, site_of
from yosoi_browser.api.inputs.arguments import contract_from

pytestmark = pytest.mark.anyio


@pytest.mark.parametrize(
    ("before", "after", "warns"),
    [
        ("", "<div><button>Load more</button></div>", True),
        ("", "<button>Mehr anzeigen</button>", True),
        ("", "<button disabled>Load more</button>", False),
        ("<aside><h2>Brands</h2><button>Show more</button></aside>", "", False),
    ],
)
async def test_an_unpressed_button_is_reported(tmp_path, before, after, warns):
    listing = page("/all", f"{before}<ol class=grid>{''.join(map(card, range(6)))}</ol>{after}")
    contract = contract_from(None, ["title", "price"], "ol.grid > li", None)
    records, summary, _ = await crawled(site_of(listing), tmp_path, contract, ["/all"], max_depth=0)
    assert (len(records), summary.doubts["load_more"]) == (6, warns)
    async with ys.Pipeline(ys.Config(state_dir=tmp_path), contract=contract) as pipeline:
        warnings = (await pipeline.extract(listing)).warnings
    assert any("--paginate" in it for it in warnings) == warns
