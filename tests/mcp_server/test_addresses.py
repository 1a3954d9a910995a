"""The rule alone. No connection is opened, and no name is looked up."""

import pytest

from yosoi_browser.errors import InputError
from yosoi_browser.mcp.addresses import AddressRule


@pytest.mark.parametrize(
    "address",
    ["127.0.0.1", "10.1.2.3", "192.168.0.9", "169.254.7.7", "100.64.0.1", "0.0.0.0", "224.0.0.9",
     "::1", "fd00::1", "fe80::1%eth0", "::ffff:10.0.0.1", "64:ff9b::a00:1", "2002:a00:1::", "x"],
)  # fmt: skip
def test_one_private_answer_refuses_a_name(address):
    assert AddressRule().allows("site.test", 80, ["93.184.216.34", "2606:2800::1"])
    assert not AddressRule().allows("site.test", 80, ["93.184.216.34", address])
    assert AddressRule(allow_private=True).allows("site.test", 80, [address])


def test_leave_is_for_the_named_host_and_port():
    rule = AddressRule(hosts=["Wiki.test", "http://localhost:3000/", "[::1]:81"])
    asked = [
        ("wiki.test", 8),
        ("localhost", 3000),
        ("::1", 81),
        ("localhost", 80),
        ("a.wiki.test", 8),
    ]
    assert [rule.allows(*it, ["127.0.0.1"]) for it in asked] == [True, True, True, False, False]


@pytest.mark.parametrize("host", ["", "a:b", "*.test", "a,b"])
def test_what_is_no_host(host):
    with pytest.raises(InputError, match="is not a host"):
        AddressRule(hosts=[host])
