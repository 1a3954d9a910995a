"""Messages for the person at the terminal. They go to stderr, redacted."""

import logging
import re
import sys

# Text from a page must not be able to move the cursor or retitle the window.
CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")
USUAL_LEVEL = logging.INFO + 1
PREFIXES = {logging.DEBUG: "debug: ", logging.WARNING: "warning: ", logging.ERROR: "error: "}
package_logger = logging.getLogger("yosoi_browser")


def printable(text: str) -> str:
    return CONTROL.sub("\ufffd", text)


def is_shown(level: int = USUAL_LEVEL) -> bool:
    return package_logger.isEnabledFor(level)


def say(message: str, level: int = USUAL_LEVEL) -> None:
    from yosoi_browser.redaction.redactor import redact_message

    if is_shown(level):
        sys.stderr.write(printable(redact_message(message)) + "\n")


def show_logs() -> None:
    """From now on, the package's log records are messages."""
    package_logger.addHandler(_MessageHandler())
    package_logger.setLevel(USUAL_LEVEL)


class _MessageHandler(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        say(PREFIXES.get(record.levelno, "") + record.getMessage(), record.levelno)
