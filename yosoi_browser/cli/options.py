"""The options that several commands share. A command takes a whole group as one parameter."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

from typer import Option

from yosoi_browser.cli.output.terminal import package_logger
from yosoi_browser.errors import InputError

if TYPE_CHECKING:
    from yosoi_browser.browser.options import BrowserOptions
    from yosoi_browser.contract.base import Contract
    from yosoi_browser.pipeline.config import Config

StateDir = Annotated[
    Path | None,
    Option(
        metavar="DIR", help="Where selectors and logs are kept.  [default: the project's .yosoi]"
    ),
]
Debug = Annotated[
    bool, Option("--debug", help="Show tracebacks and every selector tried; keep the pages' HTML.")
]
UrlFile = Annotated[
    Path | None,
    Option("--urls", metavar="FILE", help="More URLs: a list, CSV, XLSX, JSON Lines or a sitemap."),
]
Scrub = Annotated[
    list[str] | None,
    Option(metavar="REGEX", help="A further secret to keep out of the recording; repeat it."),
]
Replay = Annotated[
    Path | None,
    Option(metavar="DIR", help="Serve pages from a recording or a .har, with the network closed."),
]


@dataclass(frozen=True)
class VolumeFlags:
    """How much is said on stderr. Every command takes these, before its name or after it."""

    verbose: Annotated[
        int,
        Option(
            "--verbose",
            "-v",
            count=True,
            show_default=False,
            help="Say what happens to each page; twice for more.",
        ),
    ] = 0
    quiet: Annotated[bool, Option("--quiet", "-q", help="Say only errors, and what was lost.")] = (
        False
    )

    def apply(self) -> None:
        if self.verbose and self.quiet:
            raise InputError("--verbose says more and --quiet says less; give one")
        if self.verbose or self.quiet:
            level = (
                logging.ERROR
                if self.quiet
                else logging.INFO
                if self.verbose == 1
                else logging.DEBUG
            )
            package_logger.setLevel(level)


@dataclass(frozen=True)
class ContractFlags:
    """What to extract."""

    field: Annotated[
        list[str] | None,
        Option(
            metavar="NAME[?][:TYPE][=SELECTOR]",
            help="A field to extract; repeat it. NAME? is optional. TYPE is text, int, float, bool,"
            " title, author, body, markdown, price, rating, date or url, or list[TYPE]. SELECTOR"
            " is CSS unless it starts with xpath:, regex:, jsonld: or json:;"
            " without one it is discovered."
            " seller.name and comments[].author are nested fields.",
        ),
    ] = None
    example: Annotated[
        list[str] | None,
        Option(
            metavar="NAME=VALUE",
            help="A field's value on the first page (for `extract`, on any), to learn from.",
        ),
    ] = None
    root: Annotated[
        str | None,
        Option(metavar="SELECTOR|auto", help="The rows of a listing: one record for each."),
    ] = None
    contract: Annotated[
        str | None,
        Option(
            metavar="FILE.py:Class",
            help="A contract in Python, or one of Product, NewsArticle, JobPosting and Video.",
        ),
    ] = None
    force: Annotated[
        bool, Option("--force", help="Discard discovered selectors and discover them again.")
    ] = False
    model: Annotated[
        str | None,
        Option(
            metavar="PROVIDER:NAME|URL",
            help="Also ask this language model when discovering. A URL is an OpenAI-compatible"
            " server, with #NAME to choose its model.",
        ),
    ] = None
    trust: Annotated[
        Literal["strict", "yellow"],
        Option(help="With yellow, selectors from merely similar pages are served, and marked."),
    ] = "strict"
    audit: Annotated[
        bool,
        Option(
            "--audit",
            help="Add _confidence and _doubts to each record. A crawl also writes dropped records"
            " to rejected.jsonl.",
        ),
    ] = False

    def build(
        self, details: Sequence[str] = ()
    ) -> "tuple[type[Contract] | None, dict[str, Any] | None]":
        """The contract and the examples, which may be of `details`. Each None if there is none."""
        from yosoi_browser.api.inputs.contracts import contract_and_examples

        fields, examples = self.field or [], self.example or []
        return contract_and_examples(fields, examples, self.root, self.contract, details)


@dataclass(frozen=True)
class BrowserFlags:
    """How pages are loaded."""

    timeout: Annotated[
        float, Option(metavar="SECONDS", min=0.1, help="The deadline for one page.")
    ] = 30
    scroll: Annotated[
        bool, Option("--scroll", help='Follow infinite lists and "load more" buttons.')
    ] = False
    wait_for: Annotated[
        str | None, Option(metavar="SELECTOR", help="Also wait for this element. Rarely needed.")
    ] = None
    step: Annotated[
        list[str] | None,
        Option(
            metavar="'ACTION TARGET'",
            help="Do this on each given page; repeat it: 'click TARGET', 'click-all TARGET',"
            " 'hover TARGET', 'fill TARGET=VALUE',"
            " 'select TARGET=VALUE', 'press KEY', 'wait TARGET' or 'goto URL'. TARGET is what the"
            " control reads, or css:SELECTOR. The VALUE env:NAME is a secret from the environment.",
        ),
    ] = None
    storage_state: Annotated[
        Path | None,
        Option(metavar="FILE", help="What `login` saved, a cookies.txt, or cookies as JSON."),
    ] = None
    login: Annotated[
        str | None,
        Option(metavar="URL", help="Sign in on this page first, and again if the session ends."),
    ] = None
    user: Annotated[
        str | None,
        Option(metavar="NAME", help="Who signs in. The password is read from YOSOI_PASSWORD."),
    ] = None
    login_origin: Annotated[
        list[str] | None,
        Option(metavar="URL", help="A further origin that may be given the password; repeat it."),
    ] = None
    trial_requests: Annotated[
        bool,
        Option("--trial-requests", help="Let a signed-in crawl's trial clicks send GET requests."),
    ] = False
    header: Annotated[
        list[str] | None,
        Option(metavar="'NAME: VALUE'", help="A request header for the start URLs' origins only."),
    ] = None
    proxy: Annotated[str | None, Option(metavar="URL", help="A proxy for all requests.")] = None
    user_agent: Annotated[str | None, Option(metavar="TEXT", help="The User-Agent header.")] = None
    viewport: Annotated[str | None, Option(metavar="WxH", help="The window's size.")] = None
    locale: Annotated[str | None, Option(metavar="TAG", help="A language, such as de-DE.")] = None
    headed: Annotated[bool, Option("--headed", help="Show the browser's window.")] = False
    cdp: Annotated[
        str | None, Option(metavar="URL", help="Attach to a running browser's debugging port.")
    ] = None
    browser_arg: Annotated[
        list[str] | None, Option(metavar="ARG", help="A flag for the browser; repeat it.")
    ] = None
    keep: Annotated[
        list[str] | None,
        Option(metavar="REGEX", help="Values that begin like this are no secret; repeat it."),
    ] = None
    debug: Debug = False

    def what_shows(self) -> list[str]:
        """The flags that make a URL show other pages, and so make another crawl of it."""
        return [*(self.step or ()), *filter(None, [self.user])]

    def options(self, **more: Any) -> "BrowserOptions":
        from yosoi_browser.browser.options import BrowserOptions
        from yosoi_browser.browser.signing_in.login import Login

        if (self.user or self.login_origin) and not self.login:
            raise InputError("--user and --login-origin need the sign-in page; add --login URL")
        given = {
            "login": self.login
            and Login(self.login, self.user or "", origins=self.login_origin or ()),
            "trial_requests": self.trial_requests,
            "timeout": self.timeout,
            "scroll": self.scroll,
            "wait_for": self.wait_for,
            "steps": self.step,
            "storage_state": self.storage_state,
            "headers": self.header and dict(map(_header, self.header)),
            "proxy": self.proxy,
            "user_agent": self.user_agent,
            "viewport": self.viewport and _viewport(self.viewport),
            "locale": self.locale,
            "headed": self.headed,
            "cdp_url": self.cdp,
            "args": self.browser_arg and tuple(self.browser_arg),
            "keep": self.keep,
            **more,
        }
        return BrowserOptions(**{name: value for name, value in given.items() if value})


def config_from(
    browser: BrowserFlags,
    wanted: ContractFlags | None = None,
    *,
    state_dir: Path | None = None,
    replay: Path | None = None,
    **browser_options: Any,
) -> "Config":
    from yosoi_browser.pipeline.config import Config

    wanted = wanted or ContractFlags()
    return Config(
        state_dir=state_dir,
        browser=browser.options(**browser_options),
        replay=replay,
        model=wanted.model,
        trust=wanted.trust,
        audit=wanted.audit,
        debug=browser.debug,
    )


def with_listed(pages: list[str] | None, url_file: Path | None) -> list[str]:
    """The pages named on the command line, and then those of `--urls`."""
    from yosoi_browser.api.inputs.url_lists import read_urls

    return [*(pages or ()), *(read_urls(url_file) if url_file else ())]


def _header(text: str) -> tuple[str, str]:
    name, colon, value = text.partition(":")
    if not colon or not name.strip() or " " in name.strip():
        raise InputError("a --header has no name and colon; write it like 'X-Api-Key: abc'")
    return name.strip(), value.strip()


def _viewport(text: str) -> tuple[int, int]:
    width, _, height = text.lower().partition("x")
    if not (width.isdecimal() and height.isdecimal() and int(width) and int(height)):
        raise InputError(f"--viewport {text} is not a size; write it like 1280x800")
    return int(width), int(height)
