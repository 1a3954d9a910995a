import pytest

from yosoi_browser.page.dom import Document
from yosoi_browser.page.outcome import classify

FORM = "<form><input name=u><input type=password><button>Log in</button></form>"
PROSE = "<p>" + "Many words about the subject. " * 60


@pytest.mark.parametrize(
    ("html", "asked", "reached", "status", "outcome"),
    [
        (FORM, "/orders", "/login", 200, "login_wall"),
        (FORM, "/orders", "/#/sign-in", 200, "login_wall"),
        (FORM, "/orders", "/orders", 200, "login_wall"),
        (FORM, "/orders", "/orders", 401, "login_wall"),
        ("<h1>Sign in</h1><input type=email>", "/orders", "/sso", 200, "login_wall"),
        (FORM, "/login", "/login", 200, "ok"),
        (f"<header>{FORM}</header><h1>Kettle</h1>", "/kettle", "/kettle", 200, "ok"),
        (f"<h1>Kettle</h1><p>$5</p>{FORM}", "/kettle", "/kettle", 200, "ok"),
        ("<h1>Please verify you are human</h1>", "/", "/", 200, "challenge"),
        ("<p>Blocked</p><div class=g-recaptcha></div>", "/", "/", 403, "challenge"),
        (f"<title>Captcha</title>Verify you are human{PROSE}", "/", "/", 200, "ok"),
        ("<h1>Contact</h1><textarea></textarea><div class=g-recaptcha>", "/", "/", 200, "ok"),
        ("<h1>Forbidden</h1>", "/", "/", 403, "http_error"),
    ],
)
def test_outcome(html, asked, reached, status, outcome):
    document = Document(html, f"https://a.test{reached}")
    assert classify(document, url=f"https://a.test{asked}", status=status, headers=None) == outcome
