"""Every error that the package raises on purpose.

YosoiError                     exit code 1
├── InputError                 exit code 2: the caller has to change something
│   ├── InvalidUrlError
│   ├── InvalidSelectorError
│   ├── ExampleNotFoundError
│   ├── StoredFileError        a stored file is broken, or from a newer version
│   ├── LoginError             the site did not let the user in
│   └── BrowserUnavailableError
├── CaptureError               one page could not be had; `.reason` is for counting
│   ├── UnusableProxyError     only the browser can use it; in crawler/loaders/http_client.py
│   └── BrowserCrashedError    not the page's fault as far as we know, so worth a retry
├── InvalidRecordError         also pydantic's ValidationError; in extraction/records.py
├── ModelError
└── CrawlError

A message is one line that names the cause and the cure.
"""

from typing import Any

from yosoi_browser.outcomes import Outcome


class YosoiError(Exception):
    """The base class of every error that the package raises on purpose."""

    exit_code = 1


class InputError(YosoiError, ValueError):
    """An argument, a file or the set-up is wrong."""

    exit_code = 2


class InvalidUrlError(InputError):
    """The text is not an http(s) URL."""


class InvalidSelectorError(InputError):
    """A selector does not compile."""


class ExampleNotFoundError(InputError):
    """An example value is not on the page that it should describe."""


class StoredFileError(InputError):
    """A stored file cannot be read. It is left as it was."""


class LoginError(InputError):
    """Signing in failed, and is not tried again."""


class BrowserUnavailableError(InputError):
    """No browser could be found or started."""


class CaptureError(YosoiError):
    """One page could not be captured."""

    def __init__(self, message: str, reason: Outcome = "failed") -> None:
        super().__init__(message)
        self.reason = reason


class BrowserCrashedError(CaptureError):
    """The tab, the browser or its driver died under this page."""


class ModelError(YosoiError):
    """A language model could not be asked, or its reply was of no use."""


class CrawlError(YosoiError):
    """A crawl cannot go on. What it has finished is kept."""


LOOK_FIRST = "`yosoi-browser inspect URL` shows what a page has"


def cure_for_extra(extra: str) -> str:
    return f"install again with that extra, as in a clone: pip install '.[{extra}]'"


def first_error(error: Any) -> Any:
    """The error itself, without the groups in which task groups wrap it."""
    while isinstance(error, BaseExceptionGroup):
        error = error.exceptions[0]
    return error
