"""Text is read as it is meant: raised parts, formulas, icons, stars and the digits of JSON."""

import pytest

import yosoi_browser as ys

NOTES = "<p id=notes><sup>1</sup> In summer. <sup>2</sup> Estimated. <sup>b</sup> A guess.</p>"
TEX = "<annotation encoding=application/x-tex>x^2</annotation>"
MATH = f"<math><semantics><msup><mi>x</mi><mn>2</mn></msup>{TEX}</semantics></math>"


def stars(*classes):
    return "".join(f"<span class='star {name}'>★</span>" for name in classes)


@pytest.fixture
def read(tmp_path):
    def value(kind, cell, selector="td"):
        html = f"<h1>Islands</h1><table><tr><td>{cell}</table>{NOTES}"
        page = ys.PageCapture(url="https://site.test/a", html=html)
        result = ys.scrape_sync(page, ["name=h1", f"v?:{kind}={selector}"], state_dir=tmp_path)
        return result.records[0]["v"]

    return value


@pytest.mark.parametrize(
    ("cell", "text"),
    [
        ("10<sup>6</sup> cells", "10⁶ cells"),
        ("H<sub>2</sub>O at 10<sup>&minus;3</sup> m<sup>2</sup>", "H₂O at 10⁻³ m²"),
        ("2<sup>n</sup>, x<sup>n+1</sup>, V<sub>max</sub>", "2^n, x^(n+1), V_max"),
        ("1<sup>st</sup> Acme<sup>®</sup> <sup>$</sup>5<sup>.99</sup>", "1st Acme® $5.99"),
        ("Holm<sup><a href=#n>[3]</a></sup> and Voe<a href=#n><sup>4</sup></a>", "Holm and Voe"),
        ("<ruby>漢<rp>(<rt>かん<rp>)</ruby><ruby>字<rt>じ</ruby>", "漢(かん)字(じ)"),
        (f"<span class=katex><span>{MATH}</span><span aria-hidden=true>x2</span></span>", "x^2"),
        ("<math><mfrac><mn>1</mn><msqrt><mn>2</mn></msqrt></mfrac></math>", r"\frac{1}{\sqrt{2}}"),
        (r"<math alttext='{\displaystyle a+b}'><mi>a</mi></math>", "a+b"),
        ("<svg aria-label=Partly></svg>", "Partly"),
        ("<svg aria-label=Star></svg> Holm", "Holm"),
        ("<button><i class='fa fa-times'></i></button>", None),
    ],
)
def test_text(read, cell, text):
    assert read("text", cell) == text


@pytest.mark.parametrize(
    ("kind", "cell", "number"),
    [
        ("int", "340<sup><a href=#notes>1</a></sup>", 340),
        ("int", "340<sup>[7]</sup>", 340),
        ("int", "340[7]", 340),
        ("int", "340<sup>1,2</sup>", 340),
        ("int", "340<sup>b</sup>", 340),
        ("int", "340<sup>7</sup>", None),
        ("int", "10<sup>2</sup>", None),
        ("int", "2<sup>n</sup>", None),
        ("float", "2<sup>10</sup>", None),
        ("float", "1.5 × 10<sup>6</sup> cells", 1_500_000),
        ("float", "80 m<sup>2</sup>", 80),
        ("float", "19.<sup>99</sup>", 19.99),
        ("float", "<math><msqrt><mn>2</mn></msqrt></math>", None),
        ("price", "$19<sup>99</sup>", 19.99),
        ("price", "$19<sub>99</sub>", 19.99),
        ("price", "$19.50<sup>1</sup>", 19.5),
        ("price", "$19<sup><a href=#n>12</a></sup>", 19),
        ("rating", stars("on", "on", "on", "", ""), 3),
        ("rating", stars("", "", "", "", "off") + " (12)", 4),
        ("rating", stars("on", "on", "on", "on", "on"), 5),
        ("rating", stars("a", "a", "a", "b", "b"), None),
        ("rating", stars("on", "on", "half", "", ""), None),
        ("rating", stars("", "", "", ""), 4),
        ("rating", "<b class=filled>★★</b>★★★", 2),
        ("rating", "<div>★★★★★<div style='width: 70%'>★★★★★</div></div>", 3.5),
        ("rating", "<div><div>☆☆☆☆☆</div><div style='width:40%'><b>★★★★★</b></div></div>", 2),
        ("rating", "<span style='--rating: 2'>★★★★★</span>", None),
        ("rating", "★★★★★", 5),
        ("rating", "<span>★★★</span><span>☆☆</span>", 3),
    ],
)
def test_numbers(read, kind, cell, number):
    assert read(kind, cell) == number


@pytest.mark.parametrize(
    ("cell", "truth"),
    [
        ("<img src=a.png width=16 alt=Yes>", True),
        ("<img src=/static/icon-no.svg alt=False>", False),
        ("<svg><title>Not included</title></svg>", False),
        ("<i class='fa-solid fa-circle-check'></i>", True),
        ("<svg class='lucide lucide-x'></svg>", False),
        ("<svg><use href=/icons.svg#check /></svg>", True),
        ("<span class=material-icons>close</span>", False),
        ("<input type=checkbox disabled checked>", True),
        ("✔️", True),
        ("<i class='fa fa-user-check no-wrap'></i>", None),
    ],
)
def test_ticks_and_crosses(read, cell, truth):
    assert read("bool", cell) is truth


@pytest.mark.parametrize("digits", ["1.10", "1234567890.123456789"])
def test_a_json_number_keeps_its_digits(read, tmp_path, digits):
    script = f'<script type="application/ld+json">{{"@type": "Thing", "size": {digits}}}</script>'
    assert read("text", script, "jsonld:$.size") == digits
    html = f'<p>a</p><script type="application/json">{{"rows": [{{"size": {digits}}}]}}</script>'
    page = ys.PageCapture(url="https://site.test/b", html=html)
    [row] = ys.scrape_sync(page, ["size=json:$.size"], root="json:$.rows", state_dir=tmp_path)
    assert row["size"] == digits
