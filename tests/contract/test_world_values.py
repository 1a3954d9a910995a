"""Each line of a table is a language, a text and its value. `-` is a refusal."""

from decimal import Decimal

import pytest
from babel import Locale
from babel.numbers import format_compact_decimal

from yosoi_browser.contract.values.dates.parsing import parse_date
from yosoi_browser.contract.values.numbers import parse_quantity
from yosoi_browser.contract.values.prices import parse_price
from yosoi_browser.contract.values.ratings import parse_rating

PRICES = """
en ; $1.2M ; 1200000
en ; £450k ; 450000
en ; £5m ; 5000000
en ; $1.5 million ; 1500000
en ; $2bn ; 2000000000
en ; $5 mil ; -
en ; $5 T-shirt ; 5
en ; £500pcm ; 500
en ; $5x ; -
en ; $10K/mo ; 10000
en ; $1.2-million ; 1200000
en ; $12.99 M ; -
en ; £12 p/m ; 12
en ; $1, 299 ; -
sv ; 199:50 kr ; 199.50
fa ; ۲ میلیون و ۵۰۰ هزار تومان ; 2500000
   ; €1,2 Mio. ; 1200000
de ; 1,2 Mio. € ; 1200000
de ; 2 Billionen € ; 2000000000000
fr ; 450 k€ ; 450000
fr ; 2 millions d'euros ; 2000000
es ; 2 mil millones de euros ; 2000000000
pt-BR ; R$ 1,2 mi ; 1200000
id ; Rp 1,5 M ; 1500000000
en ; ₹45 Lakh ; 4500000
en ; ₹1.2 Cr ; 12000000
en ; Rs 1 crore 20 lakhs ; 12000000
   ; 3,980万円 ; 39800000
ja ; 1万2800円 ; 12800
ja ; 1億2,000万円 ; 120000000
ja ; 2千5百万円 ; 25000000
ja ; 1億2千5百万円 ; 125000000
zh ; 1万5元 ; -
   ; 5만원 ; 50000
ko ; 1억 2,000만 원 ; 120000000
th ; 1.2 ล้านบาท ; 1200000
vi ; 2 triệu 500 đ ; -
en-GB ; 85p ; 0.85
en-GB ; 139.9p/litre ; 1.399
en-GB ; £1.20p ; 1.20
en ; 99¢ ; 0.99
de ; 50 Cent ; 0.50
ru ; 5 руб. 50 коп. ; 5.50
fr ; 1 199€95 ; 1199.95
de ; 1.199€95 ; 1199.95
fr ; 3 euros 50 ; 3.50
en ; $19⁹⁹ ; 19.99
en ; $19 99 ; -
en ; $5 12 sold ; 5
de ; 1,859 € ; 1.859
de ; 1.859 € ; 1859
de ; 12,500 € ; -
es ; $1,299 ; -
es-MX ; $1,299 ; 1299
en ; Rp 15.000 ; 15000
   ; 12.500 KD ; 12.5
ar ; 12.500 د.ك ; 12.5
fr-TN ; 12,500 DT ; 12.5
en ; $10 - 20 ; -
en ; $10 to 20 ; -
de ; 10–20 € ; -
de ; 10 bis 20 € ; -
de ; 10 € - 20 ; -
ja ; 1,000〜2,000円 ; -
en ; $1-2M ; -
en ; Size 8 - $20 ; 20
en ; Kettle - $5 ; 5
en ; Balance: -$5.00 ; -5
en ; $-5 ; -5
de ; −5,00 € ; -5
de-CH ; CHF-5.00 ; -5
en ; -CHF 5 ; -5
en ; $(5.00) ; -5
en ; ($5.00) ; -
en ; $5.00- ; -
en ; $5.00 CR ; -
"""
COUNTS = """
en ; 1.2m views ; 1200000
en ; 1.2bn ; 1200000000
en ; 1.2m ; -
en ; 1.8 m ; 1.8
en ; 5mm ; 5
en ; 5 min ; 5
en ; 5 miles ; 5
en ; 12 km ; 12
en ; 80 m² ; 80
en ; 10K+ ; 10000
en ; $1.2m ; 1200000
ru ; 1,2К ; 1200
ko ; 3조각 ; -
   ; 1.2万 ; 12000
   ; 1,2 тыс. ; 1200
tr ; 12 B görüntüleme ; 12000
de ; 3,4 Tsd. ; 3400
sw ; elfu 5 ; 5000
es-MX ; 1,234 opiniones ; 1234
es ; 1.234 opiniones ; 1234
de-CH ; 1.234 ; 1.234
en ; 1½ cups ; 1.5
en ; (1,204) ; 1204
en ; (2.4%) ; -
en ; ▼ 2.4% ; -
en ; –3 °C ; -3
en ; 10² ; -
"""
RATINGS = """
; 5つ星のうち4.3 ; 4.3
; 5 üzerinden 4,5 ; 4.5
; 5 üzerinden 4 ; 4
; 5점 만점에 4.5 ; 4.5
; 4 stars out of 5 ; 4
; Rated 4.50 out of 5 based on 12 customer ratings ; 4.5
; 4,5 von 5 Sternen ; 4.5
; 4 Sterne ; 4
; 17/20 ; 17
; 4 1/2 stars ; 4.5
; 12 reviews 4 stars ; 4
; ★★★★★ 12 ; 5
; ★★★★★ 4.3 ; 4.3
; ★★★★★ 3 ; -
; ★ 4 ; 4
; ★★★½ ; 3.5
; 3½ stars ; 3.5
; 12 reviews, 4.5 stars ; 4.5
; Four and a half stars ; 4.5
; 12 reviews ; -
; Reviews: 12 ; -
; 1.2K ratings ; -
; $27.96 ; -
; 4,50 € ; -
; 7 out of 5 ; -
; No one rated yet ; -
"""
DATES = """
en ; Jan 20, 2024 · 4 min read ; 2024-01-20
en ; Jan 20, 2024 | 3 comments ; 2024-01-20
en ; 4 min read Jan 20, 2024 ; 2024-01-20
en ; Nov 2024 · 5 min read ; -
en ; Nov 2024 5 min read ; -
en ; Issue 3 - March 5, 2024 ; 2024-03-05
en ; Day 2 - 5 March 2024 ; -
en ; the 5th of March, 2024 ; 2024-03-05
en ; 05-Mar-2024 ; 2024-03-05
en ; Posted 5 March 2024, updated 7 March 2024 ; -
en ; June 3–7, 2024 ; 2024-06-03
en ; 5-7 March 2024 ; 2024-03-05
en ; 5, 6 and 7 March 2024 ; 2024-03-05
en ; March 30 - April 2, 2024 ; 2024-03-30
en ; Sat 30 March – Tue 2 April 2024 ; 2024-03-30
en ; Dec 30 – Jan 2, 2025 ; 2024-12-30
en ; Dec 30, 2024 to Jan 2, 2025 ; 2024-12-30
de ; 5.–7. März 2024 ; 2024-03-05
de ; 5.-7.3.2024 ; 2024-03-05
de ; 28.02.-07.03.2024 ; 2024-02-28
de ; 28.02.2024-07.03.2024 ; 2024-02-28
fr ; du 5 au 7 mars 2024 ; 2024-03-05
es ; del 28 de febrero al 7 de marzo de 2024 ; 2024-02-28
ja ; 2024年3月5日～7日 ; 2024-03-05
en ; 2024-03-05/2024-03-07 ; 2024-03-05
en ; 20240305 ; 2024-03-05
en ; 20240305T101500Z ; 2024-03-05T10:15:00+00:00
en ; 20241305 ; -
en ; 5 or 6 March 2024 ; -
en ; 2 days after March 5, 2024 ; -
en ; March 5, 1024 BC ; -
en ; 03/04/2024 - 25/04/2024 ; 2024-04-03
en ; March 5, 10:00 AM - March 7, 2024 5:00 PM ; 2024-03-05T10:00:00
en ; 2024-03-05T10:00+01 ; 2024-03-05T10:00:00+01:00
ar ; 5 آذار 2024 ; 2024-03-05
zh ; 2024年3月5日 下午3点 ; 2024-03-05T15:00:00
ja ; 24/03/04 ; 2024-03-04
ko ; 24. 3. 14. ; 2024-03-14
ko ; 24. 3. 5. ; 2024-03-05
en ; 24.3.5 ; -
en ; Week M11 2023 ; -
fi ; 5. maaliskuuta 2024 klo 15.10 ; 2024-03-05T15:10:00
vi ; 5 thg 3 – 7 thg 4, 2024 ; 2024-03-05
cs ; 5. 3. – 2. 4. 2024 ; 2024-03-05
sv ; 24-03-04 ; 2024-03-04
   ; 24/03/04 ; -
en-GB ; 05-03-2024 ; 2024-03-05
en-CA ; 03/04/2024 ; -
hu ; 2024. március 5. ; 2024-03-05
lv ; 2024. gada 5. marts ; 2024-03-05
vi ; ngày 5 tháng 3 năm 2024 ; 2024-03-05
th ; 5 มีนาคม 2567 ; 2024-03-05
th ; 29 ก.พ. พ.ศ. ๒๕๖๗ ; 2024-02-29
th ; 5 มี.ค. 67 ; 2024-03-05
th ; 05/03/2567 ; 2024-03-05
en ; 05/03/2567 ; -
fa ; 1402/12/15 ; 2024-03-05
   ; ۱۵ اسفند ۱۴۰۲ ; 2024-03-05
ar ; 1445/08/24 ; -
ne ; 2080-11-22 ; -
ja ; 令和6年3月5日 ; 2024-03-05
ja ; 令和元年5月1日 ; 2019-05-01
zh-TW ; 113/03/05 ; 2024-03-05
en ; July 5, 2024 3:00 PM ET ; 2024-07-05T15:00:00-04:00
en ; January 5, 2024 3 p.m. PT ; 2024-01-05T15:00:00-08:00
en-IN ; 5 July 2024 15:00 IST ; 2024-07-05T15:00:00+05:30
en-IE ; 5 July 2024 15:00 IST ; 2024-07-05T15:00:00+01:00
en ; 5 July 2024 15:00 IST ; 2024-07-05T15:00:00
zh ; 2024-07-05 15:00 CST ; 2024-07-05T15:00:00+08:00
de ; 5. Juli 2024, 15.30 Uhr MESZ ; 2024-07-05T15:30:00+02:00
en ; 5 July 2024 15:00 GMT+2 ; 2024-07-05T15:00:00+02:00
en ; Tue Mar 5 10:00:00 UTC 2024 ; 2024-03-05T10:00:00+00:00
en ; 5 March 2024 10:00-12:00 ; 2024-03-05T10:00:00
en ; 2024-03-05 10:00-12:00 ; 2024-03-05T10:00:00
en ; 5 March 2024 10:00:00-05:00 ; 2024-03-05T10:00:00-05:00
en ; March 5, 2024, 1-3 pm ; 2024-03-05T13:00:00
en ; March 5, 2024, 11:00-1:00 pm ; 2024-03-05T11:00:00
ko ; 2024년 3월 5일 오후 3:10 ; 2024-03-05T15:10:00
zh ; 2024年3月5日 晚上8:00 ; 2024-03-05T20:00:00
"""


def table(lines):
    rows = [[cell.strip() for cell in line.split(";")] for line in lines.strip("\n").split("\n")]
    return pytest.mark.parametrize(("language", "text", "value"), rows)


def read(parse, *arguments):
    try:
        return parse(*arguments)
    except ValueError:
        return "-"


def number(value):
    return value if value == "-" else Decimal(value)


@table(PRICES)
def test_a_price_is_right_or_refused(language, text, value):
    assert read(parse_price, text, language) == number(value)


@table(COUNTS)
def test_a_count_is_right_or_refused(language, text, value):
    assert read(parse_quantity, text, language) == number(value)


@table(RATINGS)
def test_a_rating_is_right_or_refused(language, text, value):
    assert read(parse_rating, text) == number(value)


@table(DATES)
def test_a_date_is_right_or_refused(language, text, value):
    assert str(read(parse_date, text, language)).replace(" ", "T") == value


@pytest.mark.parametrize("language", ["ar", "bn", "cs", "el", "fi", "hi", "hu", "ko", "ta", "vi"])
@pytest.mark.parametrize("length", ["short", "long"])
def test_compact_numbers_are_read_back(language, length):
    for value in (12_000, 3_400_000, 56_000_000, 7_800_000_000):
        text = format_compact_decimal(
            value, format_type=length, locale=Locale(language), fraction_digits=2
        )
        assert parse_price(f"{text} €", language) == value, text
