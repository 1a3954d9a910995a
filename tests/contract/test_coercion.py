import random

import pytest

from yosoi_browser.contract.values.dates.parsing import parse_date
from yosoi_browser.contract.values.numbers import parse_quantity
from yosoi_browser.contract.values.prices import parse_price
from yosoi_browser.contract.values.ratings import parse_rating


@pytest.mark.parametrize(
    ("text", "amount"),
    [
        ("$1,234", 1234),
        ("1.234,56 €", 1234.56),
        ("1 299,-", 1299),
        ("1\u202f299,00\xa0zł", 1299),
        ("Free", 0),
        ("Preis: kostenlos", 0),
        ("CHF 1'234.50", 1234.5),
        ("Fr. 12.–", 12),
        ("₹1,23,456", 123456),
        ("Rs 5,500", 5500),
        ("Rs. 499", 499),
        ("¥1,980", 1980),
        ("１，９８０円", 1980),
        ("12,900원", 12900),
        ("1 490 руб.", 1490),
        ("R$ 1.299", 1299),
        ("US $12.99/ea", 12.99),
        ("12€99", 12.99),
        ("$0.125", 0.125),
        ("$.99", 0.99),
        ("KWD 1.250", 1.25),
        ("259", 259),
        ("Price: 19.90", 19.9),
        ("2 for $5", 5),
        ("£9.99 (incl. 20% VAT)", 9.99),
        ("-$5.00", -5),
        ("١٢٣٫٥٠ SAR", 123.5),
    ],
)
def test_prices(text, amount):
    assert float(parse_price(text)) == amount


@pytest.mark.parametrize(
    "text",
    ["Sold out", "Only 3 left", "Free delivery", "$10 - $20", "20%", "12.03.2024", "Call 555-1234"],
)
def test_what_is_not_one_price_is_refused(text):
    with pytest.raises(ValueError):
        parse_price(text)


def test_any_amount_survives_any_usual_format():
    rng = random.Random(4)
    for _ in range(400):
        cents = rng.randrange(1, 10 ** rng.randint(2, 9))
        group, point = rng.choice([(",", "."), (".", ","), ("\xa0", ","), ("'", "."), ("", ",")])
        written = f"{cents // 100:,}".replace(",", group) + f"{point}{cents % 100:02}"
        text = rng.choice(["${}", "{} €", "EUR {}", "{} kr", "{}"]).format(written)
        assert parse_price(text) * 100 == cents, text


@pytest.mark.parametrize(
    ("text", "language", "number"),
    [
        ("1,204 reviews", "en", 1204),
        ("1.204 Bewertungen", "de", 1204),
        ("1.204", "en", 1.204),
        ("1,204 kg", "de", 1.204),
        ("3.5K views", "", 3500),
        ("-4", "", -4),
        ("1e-05", "", 0.00001),
    ],
)
def test_quantities(text, language, number):
    assert float(parse_quantity(text, language)) == number


@pytest.mark.parametrize(
    ("text", "score"),
    [
        ("4.5 out of 5 stars", 4.5),
        ("Note : 4,2/5", 4.2),
        ("120 reviews, 4 out of 5", 4),
        ("4.7 (1,204)", 4.7),
        ("★★★★☆", 4),
        ("star-rating Three", 3),
    ],
)
def test_ratings(text, score):
    assert float(parse_rating(text)) == score


@pytest.mark.parametrize(
    ("text", "language", "iso"),
    [
        ("03/04/2024", "en-US", "2024-03-04"),
        ("03/04/2024", "en-GB", "2024-04-03"),
        ("03/04/2024", "fr", "2024-04-03"),
        ("03.04.2024, 14:30 Uhr", "de", "2024-04-03T14:30:00"),
        ("25/12/2024", "", "2024-12-25"),
        ("12/25/24", "en-GB", "2024-12-25"),
        ("2024/03/04", "fr", "2024-03-04"),
        ("5. März 2024", "de", "2024-03-05"),
        ("Publié le 5 mars 2024", "fr", "2024-03-05"),
        ("5 de marzo de 2024", "", "2024-03-05"),
        ("5 марта 2024 г.", "ru", "2024-03-05"),
        ("2024年3月5日", "ja", "2024-03-05"),
        ("Updated: March 5, 2024 at 3:10 pm by Ann", "en", "2024-03-05T15:10:00"),
        ("Tue, 05 Mar 2024 10:00:00 +0100", "", "2024-03-05T10:00:00+01:00"),
        ("2024-03-05T10:00:00Z", "", "2024-03-05T10:00:00+00:00"),
    ],
)
def test_dates(text, language, iso):
    assert parse_date(text, language).isoformat() == iso


@pytest.mark.parametrize("text", ["03/04/2024", "3 days ago", "March 5", "© 2024", "31/31/2024"])
def test_a_date_that_would_be_a_guess_is_refused(text):
    with pytest.raises(ValueError):
        parse_date(text)
