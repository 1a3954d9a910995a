"""Commands that are shown for pasting into a shell."""

import os
import re
import shlex
import subprocess
from collections.abc import Iterable


def shell_line(words: Iterable[str]) -> str:
    return subprocess.list2cmdline(words) if os.name == "nt" else " ".join(map(_quoted, words))


def _quoted(word: str) -> str:
    """Double quotes read better around an XPath, where a shell acts on nothing in them."""
    is_inert = "'" in word and not re.search(r'["$`\\!]', word)
    return f'"{word}"' if is_inert else shlex.quote(word)
