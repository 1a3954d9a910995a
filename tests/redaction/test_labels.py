"""A value that a page shows under a label such as "API key" is a secret."""

import pytest

from yosoi_browser.redaction.redactor import Redactor

KEY = "zq_live_4eC39HqLyjWDarjtT1zdp7dc"
SHOWN = [
    "<table><tr><th>API key</th><td><code>{}</code><button>Copy</button></td></tr></table>",
    "<table><tr><th>Name<th>Access token<th>Age<tr><td>a<td>none<td>1<tr><td>b<td>{}<td>2</table>",
    "<div role=grid><p role=row><i role=columnheader>API key</i><i>A</i><p role=row><i>{}</i><i>1",
    "<dl><dt><b>Secret access key</b></dt><dd>{}</dd></dl>",
    "<p>Your API key: {}</p>",
    "<p>Plan: Trade<br>Client secret: <code>{}</code></p>",
    "<p><strong>Personal access token:</strong> {}</p>",
    "<h2>API key (production)</h2><p>Keep it to yourself.</p><pre>\n{}\n</pre>",
    "<label>Webhook secret <input readonly value={}></label>",
    '<input aria-label="API key" value="{}">',
    "<div><span>Password</span></div><div><span>{}</span></div>",
]
HONEST = [
    "<p>API key: YOUR_API_KEY</p>",
    "<p>API key: zq_live_4eC3****</p>",
    f"<table><tr><th>Key<td>{KEY}</table>",
    f"<table><tr><th>Token<td>{KEY}</table>",
    f"<dl><dt>API key<dd>None<dt>Order<dd>{KEY}</dl>",
    f"<table><tr><th>API key<th>Order<tr><td>none<td>{KEY}</table>",
    "<dl><dt>API key created<dd>20240305T100000Z</dl>",
    "<p>Password: <a>Change</a></p>",
]


@pytest.mark.parametrize("markup", SHOWN)
def test_a_labelled_value_goes_wherever_it_stands(markup):
    html = markup.format(KEY) + f"<script>use('{KEY}')</script>"
    assert Redactor().html(html) == html.replace(KEY, "REDACTED")


@pytest.mark.parametrize("html", HONEST)
def test_other_values_stay(html):
    assert Redactor().html(html) == html
