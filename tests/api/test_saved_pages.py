import quopri

import pytest

import yosoi_browser as ys
from yosoi_browser.page import dom

URL = "https://shop.test/p/1"
HTML = """<meta charset=utf-8><h1 class="name">Théière</h1><a href="/p/2">next</a>
<img src="./Kettle_files/a.png"><div><template shadowmode="open"><b>4</b></template></div>"""
FIELDS = ["title=.name", "link=a", "stock=b"]
MHTML = f"""From: <Saved by Blink>
Snapshot-Content-Location: {URL}
MIME-Version: 1.0
Content-Type: multipart/related;
\ttype="text/html";
\tboundary="part"

--part
Content-Type: text/html
Content-Transfer-Encoding: quoted-printable
Content-Location: {URL}

{quopri.encodestring(HTML.encode()).decode()}
--part
Content-Type: text/html
Content-Location: https://ads.test/

<h1 class="name">Advert</h1>
--part--
"""


@pytest.mark.parametrize(
    "text",
    [
        MHTML,
        *(MHTML.replace("\n", ending) for ending in ("\r\n", "\r", "  \n")),
        f"<html><!--\n Page saved with SingleFile \n url: {URL} \n saved date: today\n-->{HTML}",
        f"<!-- saved from url=(0021){URL} -->{HTML}",
    ],
)
def test_a_saved_page_has_its_own_address(tmp_path, text):
    (tmp_path / "page").write_bytes(text.encode())
    [record] = ys.scrape_sync(tmp_path / "page", FIELDS, state_dir=tmp_path / "state")
    assert [*record.values()][:3] == ["Théière", "https://shop.test/p/2", "4"]


def test_the_folder_beside_a_saved_page_is_not_on_the_site(tmp_path):
    (tmp_path / "a.html").write_text(f"<!-- saved from url=(0021){URL} -->{HTML}", "utf-8")
    page = ys.read_page(tmp_path / "a.html").document
    image = page.absolute(page.root.find(".//img").get("src"))
    assert image == (tmp_path / "Kettle_files" / "a.png").as_uri()


@pytest.mark.parametrize(("piece", "count"), [("<p>a", 600_000), ("<p>" + "a" * 999, 40_000)])
def test_an_oversized_page_is_refused_unparsed(tmp_path, monkeypatch, piece, count):
    monkeypatch.delattr(dom, "parse_markup")
    (tmp_path / "big.html").write_text(piece * count)
    with pytest.raises(ys.InputError, match="past the limits"):
        ys.read_page(tmp_path / "big.html")
