"""A list in JSON is followed by what its answers say, and is whole only if they say so."""

import pytest

import yosoi_browser as ys
from tests.servers import Reply
from yosoi_browser.crawler.lists.json_paging import paging_of

pytestmark = pytest.mark.anyio
API = "https://shop.test/api/items"
ROWS = [{"id": f"k{n}", "total": 1, "next": "/no"} for n in range(4)]


@pytest.mark.parametrize(
    ("query", "said", "onward"),
    [
        ("?page=1", {"next": "items?c=2"}, "?c=2"),
        ("?status=open", {"links": {"next": {"href": "/api/items?after=2"}}}, "?after=2"),
        ("", {"hydra:view": {"hydra:next": "/api/items?page=2"}}, "?page=2"),
        ("", {"nextRecordsUrl": "/api/items/2", "done": False}, "/2"),
        ("", {"@odata.nextLink": f"{API}?$filter=a gt 0"}, "?$filter=a%20gt%200"),
        ("", {"link": [{"relation": "next", "url": f"{API}?x=1"}]}, "?x=1"),
        ("?q=a+b", {"has_more": True, "next_cursor": "x/y="}, "?q=a+b&cursor=x%2Fy%3D"),
        ("?pageToken=a", {"nextPageToken": "b"}, "?pageToken=b"),
        ("", {"nextPageToken": "b"}, "?pageToken=b"),
        ("", {"pageInfo": {"hasNextPage": True, "endCursor": "b"}}, "?after=b"),
        ("", {"has_more": True}, "?starting_after=k3"),
        ("?starting_after=a", {"has_more": True}, "?starting_after=k3"),
        ("", {"meta": {"current_page": 1, "last_page": 3}}, "?page=2"),
        ("", {"page": 1, "next_page": 2, "total": 9}, "?page=2"),
        ("", {"number": 0, "totalPages": 3, "last": False}, "?page=1"),
        ("?page=2", {"page": 2, "nbPages": 3}, "?page=3"),
        ("?page[offset]=4&page[limit]=4", {"total": 9}, "?page[offset]=8&page[limit]=4"),
        ("", {"skip": 0, "limit": 4, "total": 9}, "?skip=4"),
        ("?page=1", {}, "?page=2"),
        ("?page=1&per_page=5", {}, None),
        ("?offset=8", {"total": 12}, None),
        ("?page=3", {"total_pages": 3}, None),
        ("?cursor=a", {"has_more": False, "next_cursor": "b"}, None),
        ("?cursor=a", {"cursor": "a"}, None),
        ("?page=2", {"next": None}, None),
        ("", {"count": 4, "next": None}, None),
    ],
)
def test_the_next_address(query, said, onward):
    paging = paging_of({"items": ROWS, **said}, API + query)
    assert paging.next_url == (onward and API + onward)


class Lamp(ys.Contract):
    root = ys.json("$.items[*]")
    title: str = ys.Title(selector=ys.json("$.title"))


def lamps(request):
    start = int(request.query.get("cursor") or (int(request.query.get("page", 1)) - 1) * 4)
    items = [{"title": f"Lamp {n}"} for n in range(start, min(start + 4, 10))]
    by_cursor = {"items": items, "next_cursor": str(start + 4) if start < 6 else None}
    return {
        "/cursor": by_cursor,
        "/bare": {"items": items} if items else Reply("", 404),
        "/deaf": {"items": [{"title": "Lamp 0"}], "has_more": True},
        "/throttled": {"errors": ["slow down"], "items": []} if start else by_cursor,
    }.get(request.path)


async def test_each_list_is_whole_or_says_that_it_is_not(crawl, serve):
    url = serve(lamps).url
    starts = [url + path for path in ("/cursor", "/bare?page=1", "/deaf", "/throttled")]
    _, summary = await crawl(starts, Lamp, paginate=True)
    assert [(it.rows, it.ending, it.is_short) for it in summary.lists] == [
        (10, "last_page", False),
        (10, "no_new_rows", False),
        (1, "unfinished", True),
        (4, "failed", False),
    ]
