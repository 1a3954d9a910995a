"""The package's loggers. Whatever handler the program has, a record reaches it redacted."""

import logging

from yosoi_browser.redaction.redactor import redact_message

PROGRESS = logging.INFO + 5
"""The level of what the command line shows by default, though nothing is wrong."""


def get_logger(name: str) -> logging.Logger:
    logger = logging.getLogger(name)
    logger.addFilter(_redact)
    return logger


def _redact(record: logging.LogRecord) -> bool:
    record.msg, record.args = redact_message(record.getMessage()), ()
    return True
