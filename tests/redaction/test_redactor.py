import pytest

from yosoi_browser.errors import InputError
from yosoi_browser.redaction.redactor import Redactor


@pytest.mark.parametrize(
    ("url", "expected"),
    [
        ("https://me:pw@a.test/x", "https://a.test/x"),
        ("https://a.test/?q=1&apiKey=k", "https://a.test/?q=1&apiKey=REDACTED"),
        ("https://a.test/#access_token=t&s=1", "https://a.test/#access_token=REDACTED&s=1"),
        ("https://a.test/x;jsessionid=AB12", "https://a.test/x;jsessionid=REDACTED"),
        ("https://a.test/in/eyJhbGciOi.eyJzdWIi.sig", "https://a.test/in/REDACTED"),
        ("https://a.test/?next=%2Fx%3Ftoken%3Dabc", "https://a.test/?next=REDACTED"),
        ("https://a.test/?key=AIzaSyA1b2c3d4e5f6", "https://a.test/?key=REDACTED"),
    ],
)
def test_a_url_loses_its_secrets(url, expected):
    assert Redactor().url(url) == expected


@pytest.mark.parametrize(
    "rest",
    [
        *("view/7K2oozrKhxe0KFlgQnVSWV", "?author=ada&key=colour&code=DE&session=2024"),
        *("?page_token=CgkIARCAgICA1", "@scope/name", "?email=a@b.test", "?tokenizer=bpe"),
    ],
)
def test_a_url_stays_usable(rest):
    assert Redactor().url(f"https://a.test/{rest}") == f"https://a.test/{rest}"


def test_an_endpoint_keeps_only_its_route():
    url = "https://u:p@a.test/v1/hooks/xoxb9Kq2ZmP4vT7wLs1R/items/42?q=1#f"
    assert Redactor().endpoint(url) == "https://a.test/v1/hooks/REDACTED/items/42"


def test_headers_keep_every_name():
    pairs = [("set-cookie", "a=1; Path=/\nb=2"), ("authorization", "Basic x"), ("server", "nginx")]
    assert dict(Redactor().headers(pairs)) == {
        "set-cookie": "a=REDACTED; Path=/\nb=REDACTED",
        "authorization": "REDACTED",
        "server": "nginx",
    }


def test_a_form_secret_goes_wherever_it_is_repeated():
    html = """<input value='s3cr3t>value' name="authenticity_token"><p>s3cr3t&gt;value</p>
        <script>app = {csrfToken: "a1b2c3d4e5"}; send("a1b2c3d4e5")</script>
        <input name=q value=tea>"""
    scrubbed = Redactor().html(html)
    assert "s3cr3t" not in scrubbed
    assert "a1b2" not in scrubbed
    assert "value=tea" in scrubbed


def test_preferences_in_cookies_are_not_struck_from_the_page():
    redactor = Redactor()
    for name, value in [("theme", "midnight"), ("lang", "en-GB"), ("session", "anonymous")]:
        redactor.observe_cookie(name, value)
    assert redactor.html("midnight en-GB anonymous") == "midnight en-GB anonymous"


@pytest.mark.parametrize(
    "cookie",
    ["%2Fteam%2Fissues%2F12", "/team/issues/12", "https%3A%2F%2Fa.test%2Fteam%2Fissues%2F12"],
)
def test_a_cookie_with_the_page_to_return_to_is_not_struck_from_links(cookie):
    redactor = Redactor()
    redactor.observe_cookie("redirect_to", cookie, "https://a.test/login", private=True)
    assert redactor.url("https://a.test/team/issues/12") == "https://a.test/team/issues/12"


def test_a_random_cookie_that_starts_with_a_slash_is_still_a_secret():
    redactor = Redactor()
    redactor.observe_cookie("visitor", "/q7Zk2/Xw9RbT4mLp0sVa==")
    assert redactor.text("is /q7Zk2/Xw9RbT4mLp0sVa==") == "is REDACTED"


def test_own_patterns():
    assert Redactor([r"ACME-\d+"]).text("id ACME-77") == "id REDACTED"
    with pytest.raises(InputError, match="does not compile"):
        Redactor(["("])
