import pytest

from yosoi_browser.page.encoding import decode_text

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
    assert decode_text(html.encode(encoding)) == html


def test_the_header_outranks_the_meta_tag():
    html = f"<meta charset=latin1>{RUSSIAN}"
    assert decode_text(html.encode("koi8-r"), "text/html; charset=koi8-r") == html


@pytest.mark.parametrize(
    ("label", "data", "text"),
    [
        ("euc-jp", b"\xad\xa1\xc6\xfc\xfc\xe2\xb6\xb6", "①日髙橋"),
        ("gb2312", b"\x80\x95\x32\x82\x36", "€𠀀"),
        ("big5", b"\xa3\xe1", "€"),
    ],
)
def test_a_label_covers_what_browsers_add_to_it(label, data, text):
    assert decode_text(data, f"text/html; charset={label}") == text
