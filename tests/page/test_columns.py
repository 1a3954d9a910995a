"""Which heading stands over a cell."""

import yosoi_browser as ys
from yosoi_browser.page.elements.columns import heading_over
from yosoi_browser.page.markup import EXACT_MARK


def test_the_first_label_and_its_value_head_no_columns():
    pairs = [("From", "Ada"), ("To", "Room 1"), ("Subject", "Notice 2"), ("Date", "3 May")]
    rows = "".join(
        f'<tr><th yosoi-text="16 700 0 {20 * at}">{label}</th>'
        f'<td yosoi-text="16 400 90 {20 * at}">{value}</td></tr>'
        for at, (label, value) in enumerate(pairs)
    )
    page = ys.PageCapture(
        "http://mail.test/",
        f'{EXACT_MARK}<html yosoi-seen=""><body><table><tbody>{rows}</tbody></table></body></html>',
    )
    assert [heading_over(cell) for cell in page.document.root.iter("td")] == [None] * 4
