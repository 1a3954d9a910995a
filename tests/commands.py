"""Run `yosoi-browser` as a user would."""

import json
import subprocess
import sys


def run(*arguments, cwd, expect=0):
    """The finished process, with `.records` read from its stdout if that is JSON Lines."""
    command = [sys.executable, "-m", "yosoi_browser", *map(str, arguments)]
    done = subprocess.run(command, cwd=cwd, capture_output=True, text=True, timeout=180)
    assert done.returncode in (expect if isinstance(expect, tuple) else (expect,)), done.stderr
    assert "Traceback" not in done.stderr or "--debug" in arguments
    done.records = [json.loads(line) for line in done.stdout.splitlines() if line.startswith('{"')]
    return done
