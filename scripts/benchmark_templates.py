"""Measure fingerprints and template grouping.

    benchmark_templates.py DATA            F1, leave-one-site-out F1, and fingerprint speed
    benchmark_templates.py DATA --scale N  time and memory to group N fingerprints

DATA has a folder for each site, of *.json.gz files with url, template, html, ax_roles, headers
and endpoints.
"""

import argparse
import dataclasses
import gzip
import itertools
import json
import math
import random
import resource
import statistics
import string
import time
from collections import Counter
from collections.abc import Hashable, Iterable, Iterator
from pathlib import Path

import yosoi_browser as ys
from yosoi_browser.fingerprint.templates.distance import Tuning
from yosoi_browser.fingerprint.templates.grouping import assign_templates

Labelled = tuple[str, ys.PageFingerprint, str]
SETTINGS_TRIED = 60
WIDEST_CHANGE = 2


def load(data: Path) -> tuple[dict[str, list[Labelled]], list[float]]:
    sites: dict[str, list[Labelled]] = {}
    seconds = []
    for file in sorted(data.glob("*/*.json.gz")):
        row = json.loads(gzip.decompress(file.read_bytes()))
        roles = [{"role": role} for role in row["ax_roles"]]
        began = time.process_time()
        fingerprint = ys.PageFingerprint.of(
            row["html"], ax_snapshot=roles, headers=row["headers"], endpoints=row["endpoints"]
        )
        seconds.append(time.process_time() - began)
        sites.setdefault(file.parent.name, []).append((row["url"], fingerprint, row["template"]))
    if not sites:
        raise SystemExit(f"{data} has no SITE/*.json.gz")
    return sites, seconds


def pair_f1(labels: list[str], found: list[ys.Template]) -> float:
    def pairs(keys: Iterable[Hashable]) -> int:
        return sum(math.comb(count, 2) for count in Counter(keys).values())

    ids = [template.id for template in found]
    return 2 * pairs(zip(labels, ids, strict=True)) / (pairs(labels) + pairs(ids))


def score(pages: list[Labelled], tuning: Tuning) -> float:
    found = assign_templates((page[:2] for page in pages), tuning)[1]
    return pair_f1([page[2] for page in pages], found)


def leave_one_site_out(sites: dict[str, list[Labelled]]) -> dict[str, float]:
    """Each site's F1 under the settings that are best on the others; ties are averaged.

    Every number is drawn between half and twice its shipped value, which itself is not tried.
    """
    generator, shipped = random.Random(0), dataclasses.asdict(Tuning())
    trials = []
    for _ in range(SETTINGS_TRIED):
        drawn = {k: v * WIDEST_CHANGE ** generator.uniform(-1, 1) for k, v in shipped.items()}
        trials.append({name: score(pages, Tuning(**drawn)) for name, pages in sites.items()})
    held_out = {}
    for name in sites:
        on_others = [round(sum(trial.values()) - trial[name], 9) for trial in trials]
        best = [t[name] for t, s in zip(trials, on_others, strict=True) if s == max(on_others)]
        held_out[name] = statistics.fmean(best)
    return held_out


def measure_quality(sites: dict[str, list[Labelled]], seconds: list[float]) -> None:
    shipped = {name: score(pages, Tuning()) for name, pages in sites.items()}
    held_out = leave_one_site_out(sites) if len(sites) > 1 else shipped
    print(f"{'site':12}   F1  left out")
    for name in sites:
        print(f"{name:12}{shipped[name]:5.2f}{held_out[name]:10.2f}")
    means = [statistics.fmean(scores.values()) for scores in (shipped, held_out)]
    print(f"{'mean':11}{means[0]:6.3f}{means[1]:10.3f}")
    pairs = [pair for pages in sites.values() for pair in itertools.combinations(pages, 2)]
    began = time.process_time()
    for one, other in pairs:
        one[1].matches(other[1])
    each = (time.process_time() - began) / len(pairs)
    print(f"PageFingerprint.of: median {statistics.median(seconds) * 1000:.2f} ms of CPU")
    print(f"similarity: {each * 1000:.3f} ms of CPU a pair")


def measure_scale(sites: dict[str, list[Labelled]], count: int) -> None:
    """The hard case: every page has a URL with an alphabetic id, and a fingerprint, of its own."""
    generator, labels, making = random.Random(0), [], 0.0
    models = [(f"{name}{page[2]}", page[1]) for name, pages in sites.items() for page in pages]
    folders = dict(zip(dict(models), itertools.permutations("abcdefgh", 3), strict=False))

    def word() -> str:
        return "".join(generator.choices(string.ascii_lowercase, k=8))

    def pages() -> Iterator[tuple[str, ys.PageFingerprint]]:
        nonlocal making
        for _ in range(count):
            began = time.process_time()
            label, model = generator.choice(models)
            labels.append(label)
            skeleton = model.skeleton - {*generator.sample(skeletons[model], 2)} | {f"p/b.{word()}"}
            url = f"https://site.test/{''.join(folders[label])}/{word()}"
            fingerprint = model.model_copy(update={"skeleton": skeleton})
            making += time.process_time() - began
            yield url, fingerprint

    skeletons = {model: sorted(model.skeleton) for _, model in models}
    began = time.process_time()
    templates, found = assign_templates(pages())
    seconds = time.process_time() - began - making
    megabytes = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
    print(f"{count:,} fingerprints: {seconds:.1f} s of CPU, {megabytes:.0f} MB")
    print(f"{len(templates)} templates of {len(folders)}, F1 {pair_f1(labels, found):.3f}")


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("data", type=Path)
    parser.add_argument("--scale", type=int, metavar="N")
    arguments = parser.parse_args()
    sites, seconds = load(arguments.data)
    if arguments.scale:
        measure_scale(sites, arguments.scale)
    else:
        measure_quality(sites, seconds)


if __name__ == "__main__":
    main()
