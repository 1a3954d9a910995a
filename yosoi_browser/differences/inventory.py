"""What a page offers, in a person's words, its health, and what has become of both since."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Mapping
from typing import Any, NamedTuple
from urllib.parse import unquote

from yosoi_browser.differences.health import has_an_emptied_array, new_faults, routes_with_data
from yosoi_browser.fingerprint import PageFingerprint
from yosoi_browser.fingerprint.templates.page_summaries import RUN_OF_IDS, host_of, relative_host
from yosoi_browser.fingerprint.weights import TRANSPORT_HEADER
from yosoi_browser.net.routes import API_PREFIX, BUILD_FOLDER, ID, route_segments
from yosoi_browser.page.accessibility.controls import IN_A_LIST, controls_of, unusable_controls
from yosoi_browser.page.health.page_health import PageHealth
from yosoi_browser.page_capture import PageCapture
from yosoi_browser.redaction.placeholders import blanked

SECURITY_HEADERS = frozenset(
    """content-security-policy cross-origin-embedder-policy cross-origin-opener-policy
    cross-origin-resource-policy permissions-policy referrer-policy strict-transport-security
    x-content-type-options x-frame-options""".split()  # noqa: SIM905
)
PART_NAMES = ("controls", "headers", "calls")
CALL_TO_ANOTHER_HOST = re.compile(r"call [^/{]+(?:/|$)")
HASHED_FILE = re.compile(r".+[.-](?=\w*[A-Z\d])[\w-]{8,}\.\w{2,5}")


class Inventory(NamedTuple):
    """Phrases such as `button "Add to cart"`. A part is None where the page's evidence lacks it."""

    controls: frozenset[str] | None = None
    """With the landmarks."""
    headers: frozenset[str] | None = None
    calls: frozenset[str] | None = None
    health: PageHealth | None = None

    @classmethod
    def of(cls, page: PageCapture, scrub: Callable[[str], str] = str) -> "Inventory":
        """`scrub` takes out secrets that the page's own redaction does not know."""

        def redact(names: str) -> str:
            scrubbed = scrub(names)
            return blanked(page.redaction.text(scrubbed) if page.is_redacted else scrubbed)

        unusable = {"unusable_controls": unusable_controls(page.source, redact)}
        health = page.health.redacted(lambda text: blanked(scrub(text))).model_copy(update=unusable)
        links = page.links if page.endpoints else ()
        # An application that was running already has made some of the page's calls before.
        has_calls = page.endpoints is not None and page.tier != "in_app"
        return cls(
            controls_of(page.source, redact),
            None if page.headers is None else header_phrases(page.fingerprint),
            call_phrases(page.fingerprint, page.final_url, links) if has_calls else None,
            health,
        )

    @property
    def parts(self) -> tuple[frozenset[str] | None, ...]:
        return self.controls, self.headers, self.calls

    @property
    def phrases(self) -> frozenset[str]:
        return frozenset[str]().union(*filter(None, self.parts))

    def to_json(self) -> dict[str, Any]:
        named = zip(PART_NAMES, self.parts, strict=True)
        phrases = {name: sorted(part) for name, part in named if part is not None}
        return phrases | ({"health": self.health.to_json()} if self.health else {})

    @classmethod
    def from_json(cls, data: Mapping[str, Any]) -> "Inventory":
        parts = {name: frozenset(data[name]) for name in PART_NAMES if name in data}
        health = PageHealth.model_validate(data["health"]) if "health" in data else None
        return cls(**parts, health=health)

    def as_far_as(self, other: "Inventory") -> "Inventory":
        """Only the parts that `other` has too, and no health."""
        shared = {
            name: getattr(self, name) for name in PART_NAMES if getattr(other, name) is not None
        }
        return Inventory(**shared)

    def faults_in(self, other: "Inventory") -> list[str]:
        """How the health of `other` is worse than this page's."""
        if self.health is None or other.health is None:
            return []
        return new_faults(self.health, other.health, self.controls or frozenset())

    def lost_in(self, other: "Inventory") -> list[str]:
        """What this page has and `other` lacks. The other way round gives what was gained."""
        lost: list[str] = []
        for ours, theirs, is_kept in zip(
            self.parts, other.parts, (_has_control, _has_header, _has_call), strict=True
        ):
            if ours is not None and theirs is not None:
                added = theirs - ours
                lost += sorted(it for it in ours - theirs if not is_kept(it, theirs, added))
        return [phrase for phrase in lost if not self._follows_the_content(phrase, other)]

    def _follows_the_content(self, phrase: str, other: "Inventory") -> bool:
        """As the controls of rows do, and a third party's call of which nothing is shown."""
        if not (self.health and other.health and self.health.is_watched):
            return False
        if phrase.endswith(IN_A_LIST):
            return has_an_emptied_array(self.health, other.health)
        if CALL_TO_ANOTHER_HOST.match(phrase):
            return not any(_is_same_call(phrase, route) for route in routes_with_data(self.health))
        return False


def without_transport_headers(fingerprint: PageFingerprint) -> PageFingerprint:
    kept = frozenset(it for it in fingerprint.network if not TRANSPORT_HEADER.fullmatch(it))
    return fingerprint.model_copy(update={"network": kept})


def header_phrases(fingerprint: PageFingerprint) -> frozenset[str]:
    """Other headers come and go with the cache and the server."""
    return frozenset(
        f"header {it}" for it in SECURITY_HEADERS if f"hdr:{it}" in fingerprint.network
    )


def call_phrases(
    fingerprint: PageFingerprint, url: str, links: Iterable[str] = ()
) -> frozenset[str]:
    """A word that names this page's item, or one that it links to, is an id."""
    paths = [tuple(map(unquote, route_segments(link))) for link in (url, *links)]
    siblings = Counter(path[:-1] for path in set(paths) if len(path) > 1)
    slugs = {word for path in paths[:1] for word in path if "-" in word}
    slugs |= {path[-1] for path in paths if len(path) > 1 and "-" in path[-1]}
    words = {*paths[0][1:], *(path[-1] for path in paths if siblings[path[:-1]] > 2)}
    phrases = set()
    for feature in fingerprint.endpoints:
        host, *path = BUILD_FOLDER.sub(ID, feature).removeprefix("ep:").split("/")
        # A plain word that follows `/api` names the route, as in `/api/orders`.
        first = 2 if path and API_PREFIX.fullmatch(path[0]) else 1
        for at, segment in enumerate(path):
            word = re.sub(r"\.(?:json|data)$", "", unquote(segment))
            if word in slugs or (word in words and at >= first):
                path[at] = ID
        call = "/".join([relative_host(host, host_of(url)), *path]) or "/"
        phrases.add(f"call {RUN_OF_IDS.sub(f'/{ID}', call)}")
    return frozenset(phrases)


def _has_control(phrase: str, present: frozenset[str], added: frozenset[str]) -> bool:
    """A list may shrink to one row or grow from it. But the buttons that related items always had
    do not stand in for the page's own."""
    if phrase.endswith(IN_A_LIST):
        return phrase.removesuffix(IN_A_LIST) in present
    return phrase + IN_A_LIST in added


def _has_header(phrase: str, present: frozenset[str], added: frozenset[str]) -> bool:
    return False


def _has_call(phrase: str, present: frozenset[str], added: frozenset[str]) -> bool:
    """Staging has its own API host, and a rebuilt file another hash."""
    return any(_is_same_call(phrase, other) for other in added)


def _is_same_call(one: str, other: str) -> bool:
    ours, theirs = one.split("/")[1:], other.split("/")[1:]
    if len(ours) != len(theirs):
        return False
    differing = [pair for pair in zip(ours, theirs, strict=True) if pair[0] != pair[1]]
    return all(word == ID or HASHED_FILE.fullmatch(word) for pair in differing for word in pair)
