"""Our crawl beside Scrapling and Crawlee: in turn, on the same browser and URLs, with four tabs.

    uv venv peers
    uv pip install --python peers 'scrapling[fetchers]==0.4.15' 'crawlee[playwright]'
    python scripts/benchmark_speed.py --peers peers --generated [--case URLS SELECTOR]...

The generated site has three cases: `plain`; `no-shortcut`, which asks for a value that a script
works out; and `tabbed`, whose 600 pages each rewrite their address.
URLS is a list of URLs, or JSON that maps each to the text that SELECTOR has there. Without those
texts, every run must agree with the first. Times include start-up. Linux only.
`--local-storage NAME=VALUE` signs every tool in to an application that keeps its token there.
`--tools default no-health` measures what the evidence of a page's health costs.

A shared machine's speed drifts from minute to minute, so a ratio is taken within each round,
between runs that follow one another. The report has their median, the lowest and the highest.
"""

import argparse
import contextlib
import ctypes
import json
import os
import resource
import shlex
import statistics
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

import generated_site
import psutil

from yosoi_browser.browser.process.locate import find_browser
from yosoi_browser.net.urls import origin_of

HERE = Path(__file__).parent
PEERS = ("scrapling", "crawlee")
TOOLS = ("crawlee", "default", "scrapling", "fast")  # ours on both sides of the faster peer
NO_HEALTH = "no-health"
GENERATED = ["plain", "no-shortcut", "tabbed"]
SET_CHILD_SUBREAPER = 36


@dataclass
class Case:
    name: str
    selector: str
    values: dict[str, str | None]
    local_storage: dict[str, str] = field(default_factory=dict)


@dataclass
class Run:
    seconds: float
    cpu_seconds: float
    peak_bytes: int
    right: int


def command_of(tool: str, case: Case, folder: Path, peers: Path) -> list[str]:
    urls = folder / "urls.txt"
    urls.write_text("\n".join(case.values))
    records = folder / "out" / "records.jsonl"
    if tool in PEERS:
        if case.local_storage:
            items = json.dumps(case.local_storage)
            (folder / "sign_in.js").write_text(f"Object.assign(localStorage, {items})")
        records.parent.mkdir()
        flags = shlex.split(os.environ.get("YOSOI_BROWSER_ARGS", ""))
        program = [peers / "bin/python", HERE / "benchmark_peers.py", tool, find_browser().path]
        return list(map(str, [*program, urls, case.selector, records, *flags]))
    ours = [str(HERE / "without_health.py")] if tool == NO_HEALTH else ["-m", "yosoi_browser"]
    return [
        *(sys.executable, *ours, "crawl", "--urls", str(urls)),
        *("--max-depth", "0", "--concurrency", "4", "--field", f"value={case.selector}"),
        *("--out", str(records.parent), "--state-dir", str(folder / "state")),
        *(["--fast"] if tool == "fast" else []),
        *(["--storage-state", str(state_of(case, folder))] if case.local_storage else []),
    ]


def state_of(case: Case, folder: Path) -> Path:
    items = [{"name": name, "value": value} for name, value in case.local_storage.items()]
    origins = [{"origin": it, "localStorage": items} for it in set(map(origin_of, case.values))]
    path = folder / "storage.json"
    path.write_text(json.dumps({"cookies": [], "origins": origins}))
    return path


def memory_of(process: psutil.Process) -> int:
    """Proportional set size, so that what processes share is counted once."""
    total = 0
    with contextlib.suppress(psutil.Error):
        for member in (process, *process.children(recursive=True)):
            with contextlib.suppress(psutil.Error):
                total += member.memory_full_info().pss
    return total


def measure(tool: str, case: Case, peers: Path) -> Run:
    samples, ended = [0], threading.Event()
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        command = command_of(tool, case, folder, peers)
        known = set(psutil.Process().children())
        before, started = resource.getrusage(resource.RUSAGE_CHILDREN), time.monotonic()
        with psutil.Popen(command, cwd=folder, stderr=subprocess.PIPE, text=True) as process:

            def sample() -> None:
                while not ended.wait(2):
                    samples.append(memory_of(process))

            threading.Thread(target=sample, daemon=True).start()
            messages = process.communicate()[1]
        seconds = time.monotonic() - started
        ended.set()
        psutil.wait_procs(set(psutil.Process().children()) - known, timeout=5)
        after = resource.getrusage(resource.RUSAGE_CHILDREN)
        records = folder / "out" / "records.jsonl"
        if not records.exists():
            sys.exit(f"{tool} wrote no records:\n{messages[-2000:]}")
        lines = map(json.loads, records.read_text().splitlines())
        found = {record["_url"]: "".join(str(record["value"]).split()) for record in lines}
    for url, value in case.values.items():
        case.values[url] = found.get(url) if value is None else "".join(value.split())
    right = sum(url in found and found[url] == value for url, value in case.values.items())
    cpu_seconds = after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime
    return Run(seconds, cpu_seconds, max(samples), right)


def ratio_of(runs: list[Run], peer_runs: list[Run]) -> str:
    ratios = [peer.seconds / run.seconds for run, peer in zip(runs, peer_runs, strict=True)]
    return f"{statistics.median(ratios):.2f} ({min(ratios):.2f} to {max(ratios):.2f})"


def report(case: Case, runs: dict[str, list[Run]]) -> None:
    pages = len(case.values)
    rates = {tool: pages / statistics.median(run.seconds for run in runs[tool]) for tool in runs}
    best_peer = max(rates.keys() & PEERS, key=rates.__getitem__, default=None)
    print(f"\n{case.name}, {pages} pages\n")
    print("| tool | pages/s | times the fastest peer | CPU s/page | peak MB | right |")
    print("| --- | --- | --- | --- | --- | --- |")
    for tool, rate in rates.items():
        ratio = ratio_of(runs[tool], runs[best_peer]) if best_peer else ""
        cpu = statistics.median(run.cpu_seconds for run in runs[tool]) / pages
        peak = statistics.median(run.peak_bytes for run in runs[tool]) / 1e6
        right = min(run.right for run in runs[tool])
        print(f"| {tool} | {rate:.2f} | {ratio} | {cpu:.3f} | {peak:.0f} | {right}/{pages} |")
    if runs.keys() >= {"default", NO_HEALTH}:
        pairs = zip(runs["default"], runs[NO_HEALTH], strict=True)
        ratios = sorted(round(run.cpu_seconds / plain.cpu_seconds, 3) for run, plain in pairs)
        print(f"\nCPU with health, to that without: {statistics.median(ratios):.3f} of {ratios}")
    sys.stdout.flush()


@contextlib.contextmanager
def generated_cases(names: list[str], node_modules: Path | None) -> Iterator[list[Case]]:
    command = [sys.executable, HERE / "generated_site.py", "0", *filter(None, [node_modules])]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            site = server.stdout.readline().strip()
            yield [generated_case(name, site) for name in names]
        finally:
            server.terminate()


def generated_case(name: str, site: str) -> Case:
    route, pages = "product", generated_site.PAGES
    if name == "tabbed":
        route, pages = "tabbed", generated_site.TABBED_PAGES
    prices = {f"{site}/{route}/{it}": generated_site.price_of(it) for it in range(pages)}
    if name == "no-shortcut":
        return Case(name, "#letters", dict.fromkeys(prices))
    return Case(name, "#price", prices)


def listed_case(path: Path, selector: str) -> Case:
    text = path.read_text()
    values = json.loads(text) if path.suffix == ".json" else dict.fromkeys(text.split())
    return Case(path.stem, selector, values)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--peers", type=Path, default=Path("peers"), help="the peers' environment")
    parser.add_argument("--generated", nargs="*", choices=GENERATED, help="by default, all")
    parser.add_argument("--react", type=Path, metavar="NODE_MODULES", help="render it with React")
    parser.add_argument("--case", nargs=2, action="append", metavar=("URLS", "SELECTOR"))
    parser.add_argument("--local-storage", action="append", default=[], metavar="NAME=VALUE")
    parser.add_argument("--tools", nargs="+", choices=(*TOOLS, NO_HEALTH), default=TOOLS)
    parser.add_argument("--rounds", type=int, default=7)
    args = parser.parse_args()
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)  # no tool should compile itself on every run
    # A browser's orphans become our children, and so their CPU time is counted.
    ctypes.CDLL(None).prctl(SET_CHILD_SUBREAPER, 1)
    with contextlib.ExitStack() as stack:
        cases = []
        if args.generated is not None:
            cases += stack.enter_context(generated_cases(args.generated or GENERATED, args.react))
        cases += [listed_case(Path(path), selector) for path, selector in args.case or ()]
        for case in cases:
            case.local_storage = dict(it.split("=", 1) for it in args.local_storage)
            runs: dict[str, list[Run]] = {tool: [] for tool in args.tools}
            for _ in range(args.rounds):
                for tool in runs:
                    runs[tool].append(measure(tool, case, args.peers.absolute()))
            report(case, runs)


if __name__ == "__main__":
    main()
