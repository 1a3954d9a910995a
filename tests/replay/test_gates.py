"""A recording as a gate for releases, and as files in version control."""

import json
import secrets
import time
from xml.etree import ElementTree

import pytest

import yosoi_browser as ys
from tests.commands import run
from tests.servers import Reply


def release(build="S-YCwq", price=10, is_broken=False):
    """Each answer has a new nonce and time, as many servers' do."""
    form = "" if is_broken else f"<form class={build}_buy><button>Add to cart</button></form>"
    call = "/api/inventory/1" if is_broken else "/api/stock/1"

    def product(_):
        nonce = secrets.token_hex(12)
        html = f"""<!doctype html><title>Lamp</title><header class={build}_top><nav>
        <a href=/>Home</a></nav></header><main class={build}_main><h1 class={build}_name>Lamp</h1>
        <b class={build}_price>${price}.00</b><p id=stock></p>{form}</main><footer>Shop</footer>
        <script nonce={nonce}>window.at = {time.time()};
        fetch("/other", {{headers: {{"next-router-prefetch": "1"}}}}).catch(() => 0);
        fetch("{call}").then(r => r.json()).then(it => stock.textContent = it.n)</script>"""
        policy = {} if is_broken else {"Content-Security-Policy": f"script-src 'nonce-{nonce}'"}
        return Reply(html, headers=policy)

    def stock(_):
        return Reply({"n": "In stock"}, headers={"X-Request-Id": secrets.token_hex(4)})

    return {"/lamp": product, call: stock, "/other": "Another page"}


@pytest.fixture
def recorded(serve, tmp_path):
    server = serve(release())

    def record():
        how = {"session": tmp_path / "s", "state_dir": tmp_path / "state"}
        assert ys.record_sync(f"{server.url}/lamp", ["price"], **how).ok

    record()
    return server, record


def files(folder):
    return {path.name: path.read_text() for path in folder.rglob("*") if path.is_file()}


def test_a_rebuild_passes_and_a_loss_fails(recorded, serve, tmp_path):
    rebuilt, broken = serve(release("kl6kra", 12)), serve(release("fXE4oq", is_broken=True))
    [page] = ys.check_sync(tmp_path / "s", strict=True, base_url=rebuilt.url).pages
    assert [(it.subject, it.failed) for it in page.changes] == [("price", False)]

    gate = "check", "s", "--live", "--strict", "--base-url", broken.url, "--junit", "j.xml"
    said = run(*gate, "--ignore", "landmark", cwd=tmp_path, expect=1).stdout
    [failure] = ElementTree.parse(tmp_path / "j.xml").iter("failure")
    lost = ['button "Add to cart"', "header content-security-policy", "call /api/stock/{id}"]
    assert failure.get("message") == "; ".join(f"lost {phrase}" for phrase in lost)
    assert all(phrase in said for phrase in lost)
    assert ys.check_sync(tmp_path / "s", base_url=broken.url).ok
    with pytest.raises(ys.InputError, match="mix two sites"):
        ys.check_sync(tmp_path / "s", update=True, base_url=broken.url)


def test_a_recording_without_an_inventory_gets_one_from_its_replay(recorded, serve, tmp_path):
    [file] = (tmp_path / "s").glob("*.expected.json")
    file.write_text(json.dumps(json.loads(file.read_text()) | {"inventory": None}))
    result = ys.check_sync(tmp_path / "s", strict=True, base_url=serve(release(is_broken=True)).url)
    assert 'button "Add to cart"' in result.pages[0].lost


def test_a_notice_that_the_first_release_took_for_a_page_still_passes(serve, tmp_path):
    url = serve({"/lamp": "<title>Shop</title><h1>Page not found</h1>"}).url + "/lamp"
    ys.record_sync(url, session=tmp_path / "s", state_dir=tmp_path / "state")
    [file] = (tmp_path / "s").glob("*.expected.json")
    expected = json.loads(file.read_text())
    assert expected["outcome"] == "not_found"
    for inventory, passes in ((None, True), (expected["inventory"], False)):
        file.write_text(json.dumps(expected | {"outcome": "ok", "inventory": inventory}))
        assert ys.check_sync(tmp_path / "s").ok == passes


def test_only_what_has_changed_is_written_again(recorded, tmp_path):
    (server, record), session = recorded, tmp_path / "s"
    before = files(session)
    assert "Another page" not in before.values()
    record()
    assert ys.check_sync(session, live=True, update=True).ok
    assert files(session) == before

    server.routes = release(price=12)
    assert ys.check_sync(session, live=True, update=True).ok
    after = files(session)
    assert len(after.keys() - before.keys()) == len(before.keys() - after.keys()) == 1
    har = next(name for name in after if name.endswith(".har"))
    old, new = (json.loads(it[har])["log"]["entries"] for it in (before, after))
    assert [a == b for a, b in zip(old, new, strict=True)][:2] == [False, True]
