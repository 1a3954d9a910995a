import base64
import hashlib
import json
import re

import pytest

from tests.replay.builders import SITE, answer, ask, recording
from yosoi_browser.net.exchange import SocketMessage
from yosoi_browser.redaction.redactor import Redactor
from yosoi_browser.replay.files.har_writing import inline_body, to_har
from yosoi_browser.replay.redacting import redact_recording

SECRET = "Zq81xKp40vWm"
SCRIPT = {"content-type": "text/javascript"}


def written(page, *patterns):
    scrubbed = redact_recording(page, Redactor(), [re.compile(pattern) for pattern in patterns])
    return json.dumps(to_har(scrubbed, inline_body))


@pytest.mark.parametrize(
    "exchange",
    [
        answer(ask("/", headers={"cookie": f"theme=dark; visitor={SECRET}"})),
        answer(ask("/", headers={"authorization": f"Bearer {SECRET}"})),
        answer(ask("/", headers={"x-api-key": SECRET})),
        answer(ask("/", headers={"referer": f"{SITE}/?token={SECRET}"})),
        answer(
            ask(
                "/",
                headers={
                    "authorization": f"Basic {base64.b64encode(f'a:{SECRET}'.encode()).decode()}"
                },
            )
        ),
        answer("/", "", {"set-cookie": f"sid={SECRET}; Path=/"}),
        answer("/", "", {"location": f"/back#access_token={SECRET}&x=1"}),
        answer(f"/a?x=1&access_token={SECRET}"),
        answer(f"/a?next=%2Fb%3Ftoken%3D{SECRET}%26x%3D1"),
        answer(f"/a?variables=%7B%22token%22%3A%22{SECRET}%22%7D"),
        answer(ask("/in", f"password={SECRET}&user=ann")),
        answer(ask("/in", {"user": {"password": SECRET}})),
        answer(ask("/in", {"query": f'mutation {{ login(password: "{SECRET}") }}'})),
        answer(
            ask("/in", f'--b\r\nContent-Disposition: form-data; name="_csrf"\r\n\r\n{SECRET}\r\n')
        ),
        answer("/", {"accessToken": SECRET}),
        answer("/", {"state": json.dumps({"refresh_token": SECRET})}),
        answer("/", f'<meta content="{SECRET}" name="csrf-token">'),
        answer("/", f"<input type=hidden name=authenticity_token value={SECRET}>"),
        answer("/", f"<input type='password' value='{SECRET}'>"),
        answer("/", f'<a href="/x?a=1&amp;api_key={SECRET}">'),
        answer("/", f'<div data-props="{{&quot;csrfToken&quot;:&quot;{SECRET}&quot;}}">'),
        answer("/", f"<script>window.config = {{csrfToken: '{SECRET}'}}</script>"),
        answer("/a.js", f'const API_KEY="{SECRET}";', SCRIPT),
    ],
)
def test_a_secret_goes_from_its_place_and_from_everywhere_else(exchange):
    echo = answer(f"/files/{SECRET}", f"<p>{SECRET}</p>")
    echo.messages = [SocketMessage(False, SECRET)]
    text = written(recording(echo, exchange))
    assert SECRET not in text
    assert "REDACTED_" in text


def test_a_secret_is_found_in_each_of_its_spellings():
    page = recording(
        answer("/", "", {"set-cookie": "XSRF-TOKEN=ab12%2Fcd34%2Bef%3D"}),
        answer(ask("/a", headers={"x-echo": "ab12/cd34+ef="}), '{"seen":"ab12\\/cd34+ef="}'),
    )
    assert set(re.findall(r"REDACTED_\w+|ab12", written(page))) == {"REDACTED_xsrftoken_1"}


@pytest.mark.parametrize(
    ("body", "headers"),
    [
        ('{"password": "Password", "token": "Your token", "token_type": "bearer"}', None),
        ('{"key": "metrics.training_accuracy", "nextPageToken": "CiAKGjBpNDd2Nmp2"}', None),
        ('{"id": "f47ac10b-58cc-4372-a567-0e02b2c3d479", "code": "a1b2c3d4e5f6a7b8c9d0e1"}', None),
        ("<script>a=1;password=form.password.value;fetch(`/a?token=${t}`)</script>", None),
        ('<meta name="csrf-param" content="authenticity_token"><input name=password>', None),
        ('e.token=t.token,x={password:"password",u:"?token="+t};n?token=a.b:0', SCRIPT),
        ('e.RESET_PASSWORD=`-/npm/v1/user`,e.TOKEN_API="oauth2/issue"', SCRIPT),
        (b"\xff\xfe caf\xe9 \x00", None),
    ],
)
def test_labels_code_and_ids_stay(body, headers):
    page = recording(answer(ask("/?session_id=7", headers={"cookie": "theme=dark"}), body, headers))
    assert redact_recording(page, Redactor()).exchanges == page.exchanges


def test_a_cookie_with_the_page_to_return_to_leaves_links_to_that_page_alone():
    request = ask("/login", headers={"cookie": "redirect_to=%2Fteam%2Fissues%2F12"})
    [exchange] = redact_recording(
        recording(answer(request, '<a href="/team/issues/12">')), Redactor()
    ).exchanges
    assert exchange.body == b'<a href="/team/issues/12">'


def test_placeholders_do_not_depend_on_the_values_and_keep_them_apart():
    def page(first, second):
        return recording(answer(f"/a?token={first}"), answer(f"/a?token={second}", first))

    text = written(page("first111", "second222"))
    assert text == written(page("other333", "again444"))
    assert "REDACTED_token_1" in text and "REDACTED_token_2" in text


def test_a_jwt_keeps_its_claims_and_loses_its_power():
    claims = base64.urlsafe_b64encode(b'{"name":"ann","exp":1700000100}').decode().rstrip("=")
    token = f"eyJhbGciOiJIUzI1NiJ9.{claims}.{SECRET}"
    body = redact_recording(recording(answer("/", {"user": token})), Redactor()).exchanges[0].body
    _, kept, signature = json.loads(body)["user"].split(".")
    assert json.loads(base64.urlsafe_b64decode(kept + "=="))["name"] == "ann"
    assert signature == "REDACTED_jwt_1"


def test_a_saved_login_and_the_users_patterns_are_scrubbed():
    state = {
        "cookies": [{"name": "sid", "value": SECRET}],
        "origins": [{"origin": SITE, "localStorage": [{"name": "auth", "value": "Lm93kQ71pXa0"}]}],
    }
    text = written(
        recording(answer("/", "ACC-123456 Lm93kQ71pXa0"), storage_state=state), r"ACC-\d+"
    )
    assert not re.search(f"{SECRET}|Lm93|ACC-", text)


def test_the_users_own_headers_go_and_records_can_be_scrubbed_of_plain_words():
    request = ask("/", headers={"x-gate": "sesame", "cookie": "view=products; word=swordfish"})
    scrubbed = redact_recording(
        recording(answer(request, "all products")), Redactor(), own_headers={"x-gate"}
    )
    assert not re.search("sesame|products|swordfish", str(scrubbed.exchanges[0].request))
    assert scrubbed.exchanges[0].body == b"all products"
    assert set(scrubbed.secrets) == {"sesame", "swordfish"}


def test_a_scrubbed_script_keeps_its_integrity():
    def digest(body):
        return base64.b64encode(hashlib.sha384(body).digest())

    script = answer("/a.js", f'const apiKey="{SECRET}"', SCRIPT)
    page = answer("/", b'<script integrity="sha384-' + digest(script.body) + b'">')
    page, script = redact_recording(recording(page, script), Redactor()).exchanges
    assert digest(script.body) in page.body
