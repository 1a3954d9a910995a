"""Which held pages a check releases, in whatever order the checks end."""

import pytest

import yosoi_browser as ys
from tests.crawler.sites import item
from yosoi_browser.crawler.fetched import FetchedPage
from yosoi_browser.crawler.frontier.queue import Entry
from yosoi_browser.crawler.jobs import PageJob
from yosoi_browser.crawler.loaders.page_reading import read_page
from yosoi_browser.crawler.policy.addresses import SettledAddresses
from yosoi_browser.crawler.policy.kinds import FIRST_CHECK_INTERVAL, PROOFS, ShortcutLoad
from yosoi_browser.crawler.policy.known_marks import KnownMarks
from yosoi_browser.crawler.policy.shortcuts import Shortcuts
from yosoi_browser.net.request import Request
from yosoi_browser.page.script_hooks import script_hooks_of
from yosoi_browser.redaction.redactor import Redactor

pytestmark = pytest.mark.anyio

SITE = "http://shop.test"
SPOT_CHECK = PROOFS + FIRST_CHECK_INTERVAL


def fetched(number, tier="browser", link="/"):
    url = f"http://shop.test/item/{number}"
    capture = ys.PageCapture(url, item(number, link), status=200, tier=tier)
    return read_page(PageJob(Request(url)), [capture], keep=False)


def numbers(attempts):
    return [attempt.entry.id for attempt in attempts]


def attempt_at(number):
    page = fetched(number, "http")
    return ShortcutLoad(
        Entry(Request(page.url), id=number), "http", page, number, number + 0.5, True
    )


async def with_two_checks_running():
    """The shortcuts, their first spot check, and the last check, which is five pages later."""
    shortcuts, checks = Shortcuts(), []
    for number in range(SPOT_CHECK + 6):
        attempt = attempt_at(number)
        if await shortcuts.hold(attempt):
            continue
        if number < PROOFS:
            shortcuts.compare(attempt, fetched(number))
        else:
            checks.append(attempt)
    checks += shortcuts.last_checks()
    assert numbers(checks) == [SPOT_CHECK, SPOT_CHECK + 5]
    assert shortcuts.last_checks() == []
    return shortcuts, *checks


HELD = [number for number in range(PROOFS, SPOT_CHECK + 5) if number != SPOT_CHECK]


async def test_a_check_that_ends_first_cannot_overrule_an_earlier_one():
    shortcuts, spot, last = await with_two_checks_running()
    assert shortcuts.compare(last, fetched(last.entry.id)).confirmed == []
    verdict = shortcuts.compare(spot, fetched(SPOT_CHECK, link="/elsewhere"))
    assert (verdict.confirmed, numbers(verdict.to_redo)) == ([], HELD)


@pytest.mark.parametrize("spot_check_is_answered", [True, False])
@pytest.mark.parametrize("step", [1, -1], ids=["in order", "in reverse"])
async def test_checks_that_pass_release_every_page_once(step, spot_check_is_answered):
    shortcuts, spot, last = await with_two_checks_running()
    ends = [(spot, fetched(SPOT_CHECK) if spot_check_is_answered else None)]
    ends.append((last, fetched(last.entry.id)))
    confirmed = [page for end in ends[::step] for page in shortcuts.compare(*end).confirmed]
    assert numbers(confirmed) == HELD


@pytest.mark.parametrize(("after_it", "spot_checks"), [(4, []), (5, [SPOT_CHECK])])
async def test_a_spot_check_just_before_the_end_is_left_to_the_last_check(after_it, spot_checks):
    shortcuts, last = Shortcuts(), SPOT_CHECK + after_it
    checked, confirmed = [], []
    for attempt in map(attempt_at, range(last + 1)):
        number = attempt.entry.id
        if not await shortcuts.hold(attempt, pages_left=last - number):
            checked.append(number)
            confirmed += shortcuts.compare(attempt, fetched(number)).confirmed
    assert checked[PROOFS:] == spot_checks
    (check,) = shortcuts.last_checks()
    confirmed += shortcuts.compare(check, fetched(last)).confirmed
    assert sorted(checked + numbers(confirmed)) == list(range(last))


async def test_proofs_from_revisits_never_stand_in_for_a_check():
    shortcuts = Shortcuts()
    for number in range(PROOFS):
        shortcuts.credit(attempt_at(number), fetched(number))
    assert not await shortcuts.hold(attempt_at(PROOFS))


def landing(path, at):
    return FetchedPage(SITE + path).with_response(landed_at=SITE + at)


@pytest.mark.parametrize(
    ("ends", "expected"),
    [
        (["/item/11?tab=a", "/item/12?tab=a"], "/item/13?tab=a"),
        (["/item/11/runs?of=11", "/item/12/runs?of=12"], "/item/13/runs?of=13"),
        (["/item/11", "/old/12"], "/item/13"),
        (["/gone", "/gone"], "/item/13"),
        (["/item/11-lamp", "/item/12-desk"], "/item/13"),
    ],
)
def test_where_a_shortcuts_page_is_taken_to_end(ends, expected):
    addresses = SettledAddresses(Redactor())
    for number, end in enumerate(ends, 11):
        addresses.note(f"{SITE}/item/{number}", landing(f"/item/{number}", end))
    for reached, right in (("/item/13", expected), ("/item/7", "/item/7")):
        page = addresses.settled(f"{SITE}/item/13", landing("/item/13", reached))
        assert page.response.landed_at == SITE + right


@pytest.mark.parametrize(
    "markup", ['<script>state = {"tags": ["new", "%s"]}</script>', '<p data-tax="%s">']
)
def test_a_new_word_in_a_pages_data_sends_it_to_the_browser(markup):
    def marks(word):
        return script_hooks_of(ys.PageCapture(SITE, markup % word).document, ())

    known = KnownMarks()
    for word in "abcdefghijklmno":
        known.trust(marks(word))
        known.count_usual_page()
    assert (known.cover(marks("b")), known.cover(marks("untaxed"))) == (True, False)
