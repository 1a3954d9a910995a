import pytest

from yosoi_browser.page.dom import Document
from yosoi_browser.page.outcome import classify
from yosoi_browser.page.stand_ins.reasons import reason_for

URL = "https://a.test/item/7"
BANNER = "<div id=cookie-bar><p>We use cookies.</p><button>Accept all</button></div>"


@pytest.mark.parametrize(
    ("html", "outcome"),
    [
        ("<h1>Oops! Page not found</h1>", "not_found"),
        ("<h1>404 - Seite nicht gefunden</h1>", "not_found"),
        ("<h2>ページが見つかりません</h2>", "not_found"),
        ("<div class=page-404><h1>Hakuna kitu</h1></div>", "not_found"),
        ("<h1>Site en maintenance</h1>", "maintenance"),
        ("<p>The shop is down for maintenance. Come back at six.</p>", "maintenance"),
        (BANNER, "consent_wall"),
        ("<h1>Are you over 18?</h1><button>Yes</button><button>No</button>", "age_gate"),
        ("<dialog open><p>For doctors only.</p><button>I agree</button></dialog>", "gate"),
        ("<h1>Why a page is not found, and what to do</h1>", "ok"),
        ("<h1>404 Not Found</h1>" + "<p>The history of a status code." * 40, "ok"),
        ("<h1>Bicycle maintenance</h1>", "ok"),
        ("<h1>Kettle</h1><h2 hidden>Not found</h2>" + BANNER, "ok"),
        ("<h1>Oat cookie</h1><button>Add to basket</button>", "ok"),
        ("<h1>Port</h1><p>$9.50. You must be 18.</p><button>Confirm</button>", "ok"),
    ],
)
def test_what_a_page_says_of_itself(html, outcome):
    assert classify(Document(html, URL), url=URL, status=200, headers=None) == outcome


def test_a_gate_names_its_button_and_cookie():
    document = Document(BANNER + "<script>document.cookie = 'agreed=1'</script>", URL)
    reason = reason_for("consent_wall", document)
    assert '"Accept all"' in reason
    assert "cookie agreed" in reason
