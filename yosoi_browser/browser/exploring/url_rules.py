"""How a row's URL follows from what the row holds, learnt from a few rows. No I/O."""

import re
import unicodedata
from collections.abc import Mapping, Sequence
from typing import NamedTuple, TypeAlias
from urllib.parse import quote, quote_plus

Facts: TypeAlias = Mapping[str, str]
"""A row's attributes, cells and keys, each by its place in the row."""
UrlPart: TypeAlias = str | frozenset[str]
"""Fixed text, or the names of the facts that have all been equal to this part."""

FEWEST_SAMPLES = 3
ACCENTS = r"[\u0300-\u036f]"


class UrlRule(NamedTuple):
    parts: tuple[UrlPart, ...]

    @classmethod
    def learnt_from(
        cls, samples: Sequence[tuple[Facts, str]], fewest: int = FEWEST_SAMPLES
    ) -> "UrlRule | None":
        """Each sample is a row and its URL. None unless the facts explain all that differs."""
        urls = [url for _, url in samples]
        if len(set(urls)) < fewest:
            return None
        rows = [_spelt(facts) for facts, _ in samples]
        columns: dict[tuple[str, ...], set[str]] = {}
        for name in rows[0]:
            values = tuple(row.get(name, "") for row in rows)
            if all(values) and len(set(values)) > 1:
                columns.setdefault(values, set()).add(name)
        longest_first = sorted(columns, key=lambda values: -len("".join(values)))
        parts: list[UrlPart] = []
        while any(urls):
            fitting = (it for it in longest_first if all(map(_starts_with_all_of, urls, it)))
            if values := next(fitting, ()):
                parts.append(frozenset(columns[values]))
            elif len({url[:1] for url in urls}) == 1:
                values = (urls[0][0],) * len(urls)
                parts.append(values[0])
            else:
                return None
            urls = [url[len(value) :] for url, value in zip(urls, values, strict=True)]
        return cls(tuple(parts))

    def url_of(self, facts: Facts) -> str | None:
        """None if the row lacks a fact, or if two that were always equal now differ."""
        row, url = _spelt(facts), ""
        for part in self.parts:
            values = {part} if isinstance(part, str) else {row.get(name, "") for name in part}
            if len(values) > 1 or "" in values:
                return None
            url += values.pop()
        return url


def _starts_with_all_of(url: str, value: str) -> bool:
    """The id 1 does not begin the id 12."""
    rest = url[len(value) :]
    return url.startswith(value) and not (value[-1].isalnum() and rest[:1].isalnum())


def _spelt(facts: Facts) -> dict[str, str]:
    """Each fact in the ways in which a URL may have it."""
    spelt = {}
    for name, value in facts.items():
        words = re.findall(
            r"[a-z0-9]+", re.sub(ACCENTS, "", unicodedata.normalize("NFKD", value).lower())
        )
        spelt[f"{name} path"] = quote(value, "/:?=&#%", errors="replace")
        spelt[f"{name} segment"] = quote(value, "!'()*", errors="replace")
        spelt[f"{name} query"] = quote_plus(value, errors="replace")
        spelt[f"{name} slug"] = "-".join(words)
    return spelt
