"""Standard streams that outlive their reader, as in `| head -1`, and take any character."""

import errno
import io
import os
import sys
from typing import Any

# Windows reports a closed pipe as an invalid argument.
READER_IS_GONE = (errno.EPIPE, errno.ECONNRESET, errno.EINVAL)


class _Outlet(io.FileIO):
    """Drops what nobody reads, so that a command ends with its own exit code."""

    has_lost_its_reader = False

    def write(self, data: Any) -> int:
        try:
            return super().write(data)
        except OSError as error:
            if error.errno not in READER_IS_GONE:
                raise
            self.has_lost_its_reader = True
            return len(data)


def guard_streams() -> None:
    sys.stdout, sys.stderr = _guarded(sys.stdout), _guarded(sys.stderr)


def stdout_is_closed() -> bool:
    """Whether something that was written to stdout found no reader."""
    outlet = getattr(sys.stdout.buffer, "raw", None)
    return isinstance(outlet, _Outlet) and outlet.has_lost_its_reader


def _guarded(stream: Any) -> Any:
    if stream is None:  # closed before the start, as by `2>&-`
        return io.TextIOWrapper(io.FileIO(os.devnull, "w"), "utf-8", "backslashreplace")
    if stream.isatty():
        stream.reconfigure(errors="backslashreplace")
        return stream
    outlet = io.BufferedWriter(_Outlet(stream.fileno(), "w", closefd=False))
    return io.TextIOWrapper(outlet, stream.encoding, "backslashreplace", line_buffering=True)
