"""The JSON answers that a capture keeps."""

import json

import pytest

import yosoi_browser as ys
from yosoi_browser.net.responses import MAX_RESPONSE_BYTES

pytestmark = pytest.mark.anyio

TOKEN = "eyJhbGciOiJIUzI1NiJ9.eyJzdWIiOiI0MiJ9.c2lnbmF0dXJlLW9mLXRoZS10ZXN0"
PAGE = f"""<h1>Lamp</h1><script>
fetch("/api/lamp?colour=red", {{headers: {{authorization: "Bearer {TOKEN}"}}}});
fetch("/search", {{method: "POST", body: '{{"q": "lamp"}}'}});
fetch("/huge").then(it => it.text());
fetch("/words");
</script>"""


async def test_answers_are_kept_within_limits_and_stored_without_secrets(serve):
    routes = {"/": PAGE, "/api/lamp": {"name": "<b>Lamp</b>", "access_token": TOKEN}}
    routes |= {"/search": [1, 2], "/huge": ["x" * MAX_RESPONSE_BYTES], "/words": "no JSON"}
    server = serve(routes)
    page = await ys.capture(server.url)
    lamp, search = page.responses
    assert (lamp.url, lamp.data["name"]) == (f"{server.url}/api/lamp?colour=red", "<b>Lamp</b>")
    assert (search.method, search.body, search.data) == ("POST", '{"q": "lamp"}', [1, 2])
    stored = json.dumps(page.to_json())
    assert TOKEN not in stored + repr(vars(lamp))
    assert ys.PageCapture.from_json(json.loads(stored)).responses == page.responses
