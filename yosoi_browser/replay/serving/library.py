"""The pages that a replay can serve: those of a session folder, or whatever HAR files hold."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from difflib import get_close_matches
from functools import cached_property, lru_cache, partial
from pathlib import Path

from yosoi_browser.errors import StoredFileError
from yosoi_browser.net.request import Request
from yosoi_browser.redaction.url_keys import PLAIN_KEYS, UrlKeys
from yosoi_browser.replay.files.har_files import read_har
from yosoi_browser.replay.files.session import SessionFolder, page_key
from yosoi_browser.replay.matching.matcher import Matcher, lookup_key
from yosoi_browser.replay.recording import PageRecording

PAGES_KEPT_IN_MEMORY = 16


class Library:
    """`readers` gives each page's recording by its request. They are read when needed."""

    def __init__(
        self,
        readers: Mapping[Request, Callable[[], PageRecording]],
        keys: UrlKeys = PLAIN_KEYS,
    ) -> None:
        self.keys = keys
        self._readers = {_key(it, self.keys): read for it, read in readers.items()}
        self._read = lru_cache(PAGES_KEPT_IN_MEMORY)(lambda key: self._readers[key]())

    @classmethod
    def of(cls, recording: PageRecording) -> "Library":
        return cls({recording.request: lambda: recording})

    @classmethod
    def open(cls, path: Path) -> "Library":
        folder = SessionFolder(path)
        if folder.exists:
            keys = UrlKeys(folder.manifest().scrub_patterns, folder.manifest().keep_patterns)
            pages = {
                folder.expected(n).page_request: partial(folder.recording, n)
                for n in folder.names()
            }
            if not pages:
                raise StoredFileError(f"{path} holds no page; record one into it first")
            return cls(pages, keys)
        files = sorted(path.glob("*.har")) if path.is_dir() else [path]
        if not files or not path.exists():
            raise StoredFileError(
                f"{path} is neither a recorded session nor a HAR file; check the path,"
                " or make one with `record URL --session DIR`"
            )
        recordings: dict[str, PageRecording] = {}
        for item in (recording for file in files for recording in read_har(file)):
            key = _key(item.request, PLAIN_KEYS)
            recordings[key] = _joined(recordings[key], item) if key in recordings else item
        return cls({it.request: partial(lambda known: known, it) for it in recordings.values()})

    def __iter__(self) -> Iterator[PageRecording]:
        return map(self._read, self._readers)

    def own_recording(self, url: str) -> PageRecording | None:
        key = page_key(url, self.keys)
        return self._read(key) if key in self._readers else None

    def has_page(self, url: str) -> bool:
        return page_key(url, self.keys) in self._readers or bool(self._met_on_the_way(url))

    def recording_for(self, url: str) -> PageRecording:
        """The page's own, or one that loaded it on the way, or the one with the nearest URL."""
        if found := self.own_recording(url) or self._met_on_the_way(url):
            return found
        key = page_key(url, self.keys)
        return self._read(get_close_matches(key, self._readers, n=1, cutoff=0)[0])

    def holding(self, url: str) -> Iterator[PageRecording]:
        """The recordings in which this address was asked for, with whatever query."""
        return map(self._read, self._addresses.get(lookup_key(url, self.keys), ()))

    def _met_on_the_way(self, url: str) -> PageRecording | None:
        request = Request(url.partition("#")[0])
        fitting = (r for r in self.holding(url) if Matcher(r, url, self.keys).take(request))
        return next(fitting, None)

    @cached_property
    def _addresses(self) -> dict[str, list[str]]:
        index = defaultdict(list)
        for key in self._readers:
            for address in {lookup_key(item.request.url) for item in self._read(key).exchanges}:
                index[address].append(key)
        return index


def _key(request: Request, keys: UrlKeys) -> str:
    return (page_key(request.url, keys) if request.url else "") + request.variant


def _joined(earlier: PageRecording, later: PageRecording) -> PageRecording:
    """Two files that begin at one URL. Where both have an answer, the later file's serves."""
    answered = {it.request.key for it in later.exchanges if it.state in ("answered", "streaming")}
    others = [it for it in earlier.exchanges if it.request.key not in answered]
    return replace(later, exchanges=[*later.exchanges, *others])
