import json

import pytest

import yosoi_browser as ys
from yosoi_browser.browser.site_data.storage_state import read_storage_state

NETSCAPE = "#HttpOnly_127.0.0.1\tFALSE\t/\tFALSE\t0\ttheme\tdark\n"
COOKIE = {"domain": "127.0.0.1", "name": "theme", "value": "dark", "path": "/", "httpOnly": True}
EXTENSION = COOKIE | {"hostOnly": True, "sameSite": "unspecified", "expirationDate": 4e9}


@pytest.mark.anyio
@pytest.mark.parametrize(
    "text",
    [f"# Netscape HTTP Cookie File\r\n\r\n{NETSCAPE}", json.dumps([EXTENSION | {"storeId": None}])],
)
async def test_the_browser_sends_exported_cookies(tmp_path, serve, text):
    (tmp_path / "cookies").write_text(text)
    site = serve({"/": "<h1>Hello</h1>"})
    async with ys.Browser(storage_state=tmp_path / "cookies") as browser:
        await browser.capture(site.url)
    assert site.requests[0].headers["Cookie"] == "theme=dark"


def test_the_scope_and_life_of_a_cookie_are_kept(tmp_path):
    (tmp_path / "cookies").write_text(f"{NETSCAPE}a.test\tTRUE\t/x\tTRUE\t4000000000\tempty\n")
    assert read_storage_state(tmp_path / "cookies")["cookies"] == [
        COOKIE | {"secure": False, "expires": -1},
        {"domain": ".a.test", "name": "empty", "value": "", "path": "/x"}
        | {"httpOnly": False, "secure": True, "expires": 4e9},
    ]


def test_further_keys_of_an_origin_are_kept():
    origin = {"origin": "https://a.test", "localStorage": [], "sessionStorage": []}
    assert read_storage_state({"origins": [origin]})["origins"] == [origin]


@pytest.mark.parametrize("text", ["sid=hunter2", "", '[{"value": "hunter2"}]'])
def test_another_form_is_refused_with_the_forms_wanted(tmp_path, text):
    (tmp_path / "cookies").write_text(text)
    with pytest.raises(ys.InputError, match=r"cookies\.txt") as raised:
        read_storage_state(tmp_path / "cookies")
    assert "hunter2" not in str(raised.value)


@pytest.mark.parametrize("expiry", ["4000000000", "4000000000.0", "4E+09", " 4000000000 "])
def test_an_expiry_in_any_spelling_of_a_number(tmp_path, expiry):
    as_json = json.dumps([COOKIE | {"expirationDate": expiry}])
    for text in (NETSCAPE.replace("\t0\t", f"\t{expiry}\t"), as_json):
        (tmp_path / "cookies").write_text(text)
        assert read_storage_state(tmp_path / "cookies")["cookies"][0]["expires"] == 4e9


@pytest.mark.parametrize(("expiry", "warns"), [("4,000,000,000", True), ("Session", False)])
def test_an_expiry_that_is_no_number_lasts_for_the_run(caplog, expiry, warns):
    [cookie] = read_storage_state({"cookies": [COOKIE | {"expires": expiry}]})["cookies"]
    assert (cookie["expires"], "expiry of the cookie theme" in caplog.text) == (-1, warns)


def test_a_zero_in_a_cookies_txt_is_no_expiry_however_it_is_spelt(tmp_path):
    (tmp_path / "cookies").write_text(NETSCAPE.replace("\t0\t", "\t0.0\t"))
    assert read_storage_state(tmp_path / "cookies")["cookies"][0]["expires"] == -1


def test_flags_that_are_written_as_text():
    written = {"domain": "a.test", "secure": "false", "hostOnly": "FALSE", "sameSite": " Lax "}
    [cookie] = read_storage_state({"cookies": [COOKIE | written]})["cookies"]
    assert cookie == COOKIE | {"domain": ".a.test", "secure": False, "sameSite": "Lax"}


@pytest.mark.parametrize(
    ("state", "fault"),
    [
        ({"cookies": [COOKIE, COOKIE | {"value": None}]}, 'cookie 2 has no text as its "value"'),
        ({"cookies": [{"name": "a", "value": "b"}]}, 'cookie 1 has no text as its "domain"'),
        ({"cookies": {"a": "b"}}, "its cookies are not a list"),
        ({"origins": [{"origin": "x", "localStorage": [{}]}]}, "localStorage item 1 has no"),
    ],
)
def test_the_faulty_part_is_named(state, fault):
    with pytest.raises(ys.InputError, match=fault):
        read_storage_state(state)
