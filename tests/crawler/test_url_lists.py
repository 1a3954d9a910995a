import json

import openpyxl
import pytest

import yosoi_browser as ys
from yosoi_browser.api.inputs.url_lists import read_urls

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


def read(tmp_path, text):
    (tmp_path / "urls").write_text(text, "utf-8")
    return read_urls(tmp_path / "urls")


@pytest.mark.parametrize("heading", ["", "url\n", "Adresse\n"])
@pytest.mark.parametrize(
    "paths",
    [["Paris,_Texas"], ["w_3,h_2/a", "w_3,h_2/b"], ["a/7,114,301,title.html"], ["a;jsessionid=1"]],
)
def test_a_url_with_commas_stays_whole(tmp_path, heading, paths):
    urls = [f"https://a.test/{path}" for path in paths]
    assert read(tmp_path, heading + "\n".join(urls)) == urls


@pytest.mark.parametrize(
    "text",
    [
        f'name,url\n#1 Dad mug,"{A}"\nPot,{B}\n',
        f'name,url\nKettle,"{A}"\nLid,N/A\nCup,-\nPot,{B}\n,Total\n',
        f"{A} {B}",
        f"- {A}\n- [Pot]({B})\n",
        f"1. {A}\n2. {B}\n",
        json.dumps([A, B]),
        "\n".join(json.dumps({"name": "a.jpg", "n": 1, "_url": url}) for url in (A, B)),
        "\n".join(json.dumps({"url": url, "final_url": "https://c.test/"}) for url in (A, B)),
        f"<urlset><url><loc>{A}</loc></url><url><loc>{B}</loc></url></urlset>",
    ],
)
def test_other_forms_of_a_list(tmp_path, text):
    assert read(tmp_path, text) == [A, B]


def test_a_workbook_with_a_title_and_a_linked_cell(tmp_path):
    book = openpyxl.Workbook()
    for row in (["Prices"], [], ["Price", "Link"], [3, A], [4, "Pot"]):
        book.active.append(row)
    book.active["B5"].hyperlink = B
    book.save(tmp_path / "urls.xlsx")
    assert read_urls(tmp_path / "urls.xlsx") == [A, B]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (f"Image URL,Product URL\n{B}1,{B}2\n", "Image URL, Product URL"),
        (json.dumps({"link": A, "_url": B}), "link, _url"),
        ("https://a.test/p/1 blue kettle\n", "line 1.*%20"),
        ("https://a.test/Paris,_Texas a town\n", "line 1.*%20"),
        ("https://a.test/Paris,Texas\n", "part of the URL or start a column"),
        ("name,url\nParis,https://a.test/Paris,_Texas\n", "line 2 has more cells"),
        (f"htps//a.test\n{B}\n", "line 1"),
        (f"<sitemapindex><sitemap><loc>{B}</loc></sitemap></sitemapindex>", "--sitemap"),
    ],
)
def test_what_could_be_meant_in_two_ways_is_asked(tmp_path, text, message):
    with pytest.raises(ys.InputError, match=message):
        read(tmp_path, text)


@pytest.mark.parametrize(
    "path", ["/map/51.5,-0.1", "/wiki/Paris,Texas", "/p/1,2,3", "/a;b", "/m?at=1,2|3,4", "/m?p=a|b"]
)
@pytest.mark.parametrize("count", [1, 3])
def test_a_txt_list_is_read_whole(tmp_path, path, count):
    urls = [f"https://s{number}.test{path}" for number in range(count)]
    (file := tmp_path / "urls.txt").write_text("\n".join(urls))
    assert read_urls(file) == urls
