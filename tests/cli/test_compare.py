import json

import pytest

from tests.commands import run
from tests.fingerprint import sites
from yosoi_browser.demo.shop import Shop
from yosoi_browser.fingerprint.comparison import Comparison


def compare(folder, *arguments, expect=0):
    return run("compare", *arguments, "--state-dir", "state", cwd=folder, expect=expect)


@pytest.fixture
def folder(tmp_path):
    contents = {
        "1.html": sites.parts("product", 8),
        "2.html": sites.parts("product", 8) + sites.parts("reviews", 3),
        "3.html": sites.parts("story", 8),
    }
    for name, content in contents.items():
        (tmp_path / name).write_text(sites.page("/", content).html)
    return tmp_path


def test_two_pages_get_a_table_the_differences_and_both_verdicts(folder):
    done = compare(folder, "1.html", "3.html", "--expect", "same", expect=1)
    rows = {line.split()[0]: line.split()[1:] for line in done.stdout.splitlines()[3:11]}
    assert rows["semantic"] == ["1.00", "1.00", "1.00", "0.50", "pass"]
    assert rows["ax"] == ["-", "-", "-", "0.50", "abstain"]
    assert "only in B  main/section.story" in done.stdout
    assert "(same_shape: yes, same_template: no)" in done.stdout
    assert (done.returncode, "1.html and 3.html differ" in done.stderr) == (1, True)


def test_a_threshold_can_be_raised_until_it_vetoes(folder):
    flags = ("--json", "--skeleton-threshold", "1", "--expect", "different")
    done = compare(folder, "1.html", "2.html", *flags)
    found = json.loads(done.stdout)
    assert (found["same_shape"], found["same_template"], done.returncode) == (False, True, 0)
    assert (found["vetoed"], found["ax"], found["skeleton"]["containment"]) == (
        ["skeleton"],
        None,
        1,
    )


def test_more_pages_get_groups_a_matrix_and_a_report(folder):
    done = compare(folder, "1.html", "3.html", "2.html", "--report", "out/report.html")
    lines = [line.split() for line in done.stdout.splitlines()]
    assert [lines[1], lines[2], lines[4]] == [["1", "1.html"], ["3", "2.html"], ["2", "3.html"]]
    assert lines[7][:2] == ["1", "1.00*"]
    assert "3 pages compared" in (folder / "out/report.html").read_text("utf-8")


@pytest.mark.parametrize(
    "arguments", [["1.html"], ["1.html", "9.html"], ["1.html", "2.html", "--report", "2.html"]]
)
def test_bad_input_is_one_line(folder, arguments):
    done = compare(folder, *arguments, expect=2)
    assert (done.returncode, done.stderr.count("\n"), done.stdout) == (2, 1, "")


def test_each_pages_own_host_is_one_host():
    def served_from(host, partner):
        calls = [f"https://{host}/a", f"https://api.{host}/b", f"https://{partner}/c"]
        return sites.page("/", sites.parts("product", 8), host=host, endpoints=calls)

    pages = [served_from("shop.test", "pay.test"), served_from("staging.test:8443", "bank.test")]
    assert pages[0].fingerprint.similarity(pages[1].fingerprint).vetoed == ("endpoint",)
    assert Comparison.of(pages, {}).similarity(0, 1).endpoint.jaccard == 0.5


def test_live_pages_match_across_hosts_until_one_is_redesigned(tmp_path):
    with Shop() as production, Shop() as staging, Shop() as redesigned:
        redesigned.redesign()
        urls = [f"{shop.url}/product/1" for shop in (production, staging, redesigned)]
        done = compare(tmp_path, *urls, f"{staging.url}/gone", "--json", expect=1)
    found = json.loads(done.stdout)
    assert found["same_shapes"][0][:3] == [True, True, False]
    assert found["templates"][0]["urls"] == sorted(urls[:2])
    assert (done.returncode, "status 404" in done.stderr) == (1, True)
