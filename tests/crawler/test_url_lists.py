import pytest

import yosoi_browser as ys
from yosoi_browser.api.url_lists import read_urls

A, B = "https://a.test/x?ids=1,2", "https://b.test/#/y"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize(
    "text",
    [
        f"{A}\n{B}",
        f"# café, to do\r\n\r\n  {A}  # first\r\n{B}\r\n{A}\r\n",
        f'url\n"{A}"\n{B}\n',
        f"URL\n{A}\n{B}\n",
        f'name,url\n"Kettle, blue","{A}"\nPot,{B}\n',
        f"sep=;\nMy list\n\nimage url;Page URL;price\nhttp://i.test/1;{A};1,5\n;{B};2\n;;\n".replace(
            "Page URL", "URL"
        ),
        f"Kettle\t{A}\nPot\t{B}\n",
        f"{A}|Kettle\n{B}|Pot\n",
        f"Adresse;Name\n{A};Kettle\n{B};Pot\n",
        "a.test/x?ids=1,2\nb.test/#/y\n",
    ],
)
def test_a_list_as_people_save_it(tmp_path, text, encoding):
    (tmp_path / "urls").write_bytes(text.encode(encoding))
    assert read_urls(tmp_path / "urls") == [A, B]


def test_commas_in_every_url_do_not_make_a_table(tmp_path):
    urls = ["https://a.test/x?ids=1,2", "https://a.test/x?ids=3,4"]
    (tmp_path / "urls").write_text("\n".join(urls))
    assert read_urls(tmp_path / "urls") == urls


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("# nothing\n", "holds no URL"),
        ("name,url\n", "holds no URL"),
        ("name;url\nKettle;\nPot;\n", "holds no URL"),
        ("name\tprice\nKettle\t12\n", "holds no URL"),
        (f"{A}\n\nftp://a.test/\n", "line 3"),
        (f"{B}\nnot a url\n", "line 2"),
        (f"name,url\nKettle,{B}\nPot,oops\n", "line 3"),
        (f"{B};{B}1\n{B}2;{B}3\n", "several columns"),
    ],
)
def test_a_bad_list_names_the_cause(tmp_path, text, message):
    (tmp_path / "urls").write_text(text)
    with pytest.raises(ys.InputError, match=message):
        read_urls(tmp_path / "urls")
