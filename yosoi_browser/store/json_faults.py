"""Why a text is not JSON, in words for the person who saved or edited it."""

import json
import re

# What may stand where the parser stopped. Its own message says only what it expected there.
SLIPS = {
    r"```": "a Markdown fence (```) is no part of JSON",
    r"//|/\*|#": "JSON allows no comments",
    "['‘’“”]": 'JSON needs straight double quotes (")',
    r"(?:True|False|None)\b": "JSON writes true, false and null in lower case",
    "[\xa0\u200b]": "it holds an invisible character, such as a no-break space",
    r"<{7}|={7}|>{7}": "a merge conflict is left in it",
}
# A Markdown link starts with a bracket too.
JSON_START = re.compile(r"""\s*(?:\{|\[(?![^\]]*\]\()\s*["'“{\]])""")
FENCE_OR_COMMENT_LINES = re.compile(r"(?:\s*(?:```|//|#)[^\r\n]*)*+")


def json_fault(error: json.JSONDecodeError) -> str:
    """A clause. It quotes nothing of the text, which may hold secrets."""
    before, after = error.doc[: error.pos].rstrip(), error.doc[error.pos : error.pos + 100]
    if not after.strip():
        return "it ends too early" if before else "it is empty"
    # From Python 3.13 on, the parser stops at the comma and not after it.
    if re.match(r",\s*[\]}]", after) or (before.endswith(",") and after[0] in "]}"):
        return "JSON allows no comma after the last item"
    if error.msg.startswith("Invalid \\escape"):
        return "JSON needs each backslash doubled"
    return next((cause for slip, cause in SLIPS.items() if re.match(slip, after)), error.msg)


def placed_json_fault(error: ValueError | RecursionError) -> str:
    """With its line, for whatever `json.loads` raises."""
    if isinstance(error, json.JSONDecodeError):
        return f"line {error.lineno}: {json_fault(error)}"
    return str(error)


def is_meant_as_json(text: str) -> bool:
    """Whether it starts as an object or a list of texts or objects does, slips aside."""
    lead = FENCE_OR_COMMENT_LINES.match(text)
    return bool(lead and JSON_START.match(text, lead.end()))
