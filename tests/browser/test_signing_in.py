"""Signing in with no person, and again when the session ends."""

import json
import secrets
from urllib.parse import parse_qsl

import pytest

import yosoi_browser as ys
from tests.browser.pages import page, texts
from tests.servers import Reply

pytestmark = pytest.mark.anyio

PASSWORD = "c0rrect h&rse"
FIELDS = "<label>Email <input name=who></label> <input type=password name=word>"
FORMS = {
    "beside other forms": f"""<form action=/search><input name=q><button>Go</button></form>
        <form method=post action=/join>{FIELDS}<button>Register</button></form>
        <form method=post>{FIELDS}<button formaction=/sso>Sign in with Acme</button>
        <button>Log in</button></form>""",
    "two screens": """<div id=box><input id=who type=email><button onclick="next()">Next</button>
        </div><script>function next() {
          const name = who.value;
          box.innerHTML = '<input type=password id=word><button id=go>Weiter</button>';
          go.onclick = async () => {
            const body = new URLSearchParams({who: name, word: word.value});
            const answer = await fetch('/login', {method: 'POST', body});
            if (answer.redirected) location = '/';
          };
        }</script>""",
    "behind a button": f"""<button onclick="box.showModal()">Sign in</button>
        <dialog id=box><form method=post>{FIELDS}</form><button form=x hidden></button></dialog>
        <script>box.firstChild.append(Object.assign(document.createElement('button'),
          {{textContent: 'OK'}}))</script>""",
}
PLAIN = f"<form method=post>{FIELDS}<button>Sign in</button></form>"
HOME = Reply("", 302, {"Location": "/"})


class Club:
    """Twelve private items. `stranger` is what one answers without a session."""

    def __init__(self, form=PLAIN, stranger=None, lasts=1000, after_password=None):
        self.form, self.lasts, self.after_password = form, lasts, after_password
        self.stranger = stranger or Reply("", 302, {"Location": "/login"})
        self.sessions, self.tries, self.served = set(), 0, 0

    def __call__(self, request):
        if request.path == "/login":
            return self.sign_in(request) if request.method == "POST" else page(body=self.form)
        is_in = (request.headers.get("Cookie") or "").removeprefix("sid=") in self.sessions
        if request.path == "/":
            links = "".join(f"<a href=/item/{n}>Item {n}</a> " for n in range(12))
            return links + "<a href=/logout>Log out</a>" if is_in else "<a href=/login>Sign in</a>"
        if not request.path.startswith("/item/"):
            return None
        if not is_in:
            return self.stranger
        self.served += 1
        if self.served == self.lasts:
            self.sessions.clear()
        return f"<h1>Members' item {request.path[6:]}</h1>"

    def sign_in(self, request):
        self.tries += 1
        if dict(parse_qsl(request.body.decode())) != {"who": "ada@a.test", "word": PASSWORD}:
            return page(body=f"<p class=error>Dat klopt niet.</p>{self.form}")
        self.sessions.add(session := secrets.token_hex(16))
        headers = {"Location": "/", "Set-Cookie": f"sid={session}; HttpOnly"}
        return self.after_password or Reply("", 302, headers)


def login_at(site, password=PASSWORD, **more):
    return ys.Login(f"{site.url}/login", "ada@a.test", password, **more)


@pytest.mark.parametrize("form", FORMS)
async def test_the_form_is_found(serve, form):
    site = serve(Club(FORMS[form]))
    capture = await ys.capture(f"{site.url}/item/1", login=login_at(site))
    assert texts(capture, "h1") == ["Members' item 1"]
    assert [it.path for it in site.requests if it.method == "POST"] == ["/login"]


async def test_a_wrong_password_is_tried_once_and_reported_in_the_sites_words(serve):
    site = serve(club := Club())
    async with ys.Browser(login=login_at(site, "n0t the one")) as browser:
        for _ in range(2):
            with pytest.raises(ys.LoginError, match=r'says "Dat klopt niet\."; check --user'):
                await browser.capture(site.url)
    assert club.tries == 1


@pytest.mark.parametrize(
    ("club", "cause", "tries"),
    [
        (Club(PLAIN.replace("<button>", "<div class=g-recaptcha></div><button>")), "a captcha", 0),
        (Club(after_password="<input autocomplete=one-time-code>"), "a second factor", 1),
        (Club("<form><input type=email><button>Subscribe</button></form>"), "no sign-in form", 0),
    ],
)
async def test_what_needs_a_person_points_to_the_window(serve, club, cause, tries):
    site = serve(club)
    with pytest.raises(ys.LoginError, match=f"{cause}.*`yosoi-browser login {site.url}/login"):
        await ys.capture(site.url, login=login_at(site))
    assert club.tries == tries


def quiet_shop(home_for_members, home_for_strangers):
    """Any password leads home with a cookie, and nothing offers to sign out."""

    def answer(request):
        if request.method == "POST":
            is_right = dict(parse_qsl(request.body.decode()))["word"] == PASSWORD
            cookie = "sid=member" if is_right else "sid=guest"
            return Reply("", 303, {"Location": "/", "Set-Cookie": cookie})
        if request.path == "/login":
            return PLAIN
        is_in = request.headers.get("Cookie") == "sid=member"
        return home_for_members if is_in else home_for_strangers

    return answer


@pytest.mark.parametrize(
    ("members", "strangers"),
    [
        ("<h1>Welcome</h1><p>$8", "<h1>Welcome</h1><p>$10</p><a href=/login>Sign in</a>"),
        ("<h1>Shop</h1><p>$8", "<h1>Shop</h1><p>$10"),
        ("<h1>Shop</h1><p>$8", Reply("", 302, {"Location": "/login"})),
    ],
    ids=["link", "other prices", "wall"],
)
async def test_signing_in_counts_only_if_a_stranger_sees_less(serve, members, strangers):
    site = serve(quiet_shop(members, strangers))
    assert texts(await ys.capture(site.url, login=login_at(site)), "p") == ["$8"]
    with pytest.raises(ys.LoginError, match="check --user"):
        await ys.capture(site.url, login=login_at(site, "n0t the one"))


async def test_the_password_goes_to_another_origin_only_if_that_is_named(serve):
    other = serve(Club())
    moved = Reply("", 307, {"Location": f"{other.url}/login"})
    site = serve({"/login": lambda request: moved if request.method == "POST" else PLAIN})
    with pytest.raises(ys.LoginError, match=f"add --login-origin {other.url}"):
        await ys.capture(site.url, login=login_at(site))
    assert other.requests == []
    capture = await ys.capture(f"{other.url}/item/1", login=login_at(site, origins=other.url))
    assert capture.ok


@pytest.mark.parametrize(
    "stranger",
    [None, Reply("Not found", 404), "<h1>Public item</h1><a href=/login>Sign in</a>", HOME],
    ids=["wall", "404", "public page", "home"],
)
async def test_a_session_that_ends_in_mid_crawl_is_renewed_once(serve, tmp_path, stranger):
    site = serve(club := Club(stranger=stranger, lasts=5))
    records = await ys.crawl(
        site.url, "title=h1", login=login_at(site), state_dir=tmp_path, concurrency=3
    )
    assert sorted(it["title"] for it in records) == sorted(f"Members' item {n}" for n in range(12))
    assert records.ok and club.tries == 2


async def test_a_session_that_ends_by_sending_home_stops_the_crawl_for_now(serve, tmp_path):
    site = serve(club := Club(stranger=HOME, lasts=3))
    job = {"out": tmp_path / "out", "state_dir": tmp_path, "concurrency": 1}
    club.sessions.add("member")
    with pytest.raises(ys.CrawlError, match="or the home page, so the crawl has stopped"):
        await ys.crawl(site.url, headers={"Cookie": "sid=member"}, **job)
    assert "/item/11" not in [request.path for request in site.requests]
    club.sessions.add("member")
    summary = (await ys.crawl(site.url, headers={"Cookie": "sid=member"}, **job)).summary
    assert (summary.tiers, summary.failures) == ({"browser": 13}, {})


async def test_a_recording_holds_the_session_and_no_password(serve, tmp_path, monkeypatch):
    site, session = serve(club := Club()), tmp_path / "session"
    monkeypatch.setenv("YOSOI_PASSWORD", PASSWORD)
    url, login = f"{site.url}/item/1", login_at(site, None)
    assert (await ys.record(url, "title=h1", session=session, login=login, state_dir=tmp_path)).ok
    assert (await ys.check(session, live=True)).ok and club.tries == 2
    written = b"".join(path.read_bytes() for path in tmp_path.rglob("*") if path.is_file())
    assert not any(it.encode() in written for it in ("c0rrect", *club.sessions))
    assert json.loads((session / "session.json").read_text())["login"]["user"] == "ada@a.test"
    monkeypatch.delenv("YOSOI_PASSWORD")
    assert (await ys.check(session, login=login)).ok and club.tries == 2
    with pytest.raises(ys.LoginError, match="set YOSOI_PASSWORD"):
        await ys.check(session, live=True)
