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

    def write(self, data: Any) -> int:
        try:
            return super().write(data)
        except OSError as error:
            if error.errno not in READER_IS_GONE:
                raise
            return len(data)


def guard_streams() -> None:
    sys.stdout, sys.stderr = _guarded(sys.stdout), _guarded(sys.stderr)


def _guarded(stream: Any) -> Any:
    if stream is None:  # closed before the start, as by `2>&-`
        return io.TextIOWrapper(io.FileIO(os.devnull, "w"), "utf-8", "backslashreplace")
    if stream.isatty():
        stream.reconfigure(errors="backslashreplace")
        return stream
    outlet = io.BufferedWriter(_Outlet(stream.fileno(), "w", closefd=False))
    return io.TextIOWrapper(outlet, stream.encoding, "backslashreplace", line_buffering=True)
