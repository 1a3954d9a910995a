"""Messages for the person at the terminal. They go to stderr, scrubbed."""

import logging
import re
import sys

# Text from a page must not be able to move the cursor or retitle the window.
CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")


def printable(text: str) -> str:
    return CONTROL.sub("\ufffd", text)


def say(message: str) -> None:
    from yosoi_browser.redaction.redactor import Redactor

    sys.stderr.write(printable(Redactor().text(message)) + "\n")


class MessageHandler(logging.Handler):
    """Shows the package's log records as messages."""

    def emit(self, record: logging.LogRecord) -> None:
        say(f"{record.levelname.lower()}: {record.getMessage()}")
