import pytest

from yosoi_browser.page.encoding import decode_html

WESTERN = "Crème brûlée für 5 €, “très” bon"
RUSSIAN = "Съешь же ещё этих мягких французских булок, да выпей чаю. Цена указана в рублях."
JAPANESE = "これは日本語のページです。価格は税込みで表示されています。"


@pytest.mark.parametrize(
    ("text", "encoding", "declared"),
    [
        *((WESTERN, each, "") for each in ("utf-8", "utf-8-sig", "cp1252")),
        *((JAPANESE, each, "") for each in ("utf-16", "shift_jis", "euc_jp")),
        (RUSSIAN, "cp1251", ""),
        (RUSSIAN, "koi8-r", "koi8-r"),
        (JAPANESE, "iso2022_jp", "iso-2022-jp"),
        (WESTERN, "cp1252", "iso-8859-1"),
        (WESTERN, "utf-16", "utf-8"),
        (WESTERN, "cp1252", "no-such-charset"),
    ],
)
def test_any_encoding_reads_as_its_utf8_form(text, encoding, declared):
    html = f"<html>{declared and f'<meta charset={declared}>'}<p>{text}</p></html>"
    assert decode_html(html.encode(encoding)) == html


def test_the_header_outranks_the_meta_tag():
    html = f"<meta charset=latin1>{RUSSIAN}"
    assert decode_html(html.encode("koi8-r"), "text/html; charset=koi8-r") == html
