"""What to write here for a selector in another tool's form."""

import json
import re

CALL = re.compile(r"""(?:[\w$]+\.)*([\w$]+)\(\s*(["'`])(.+?)\2.*""", re.DOTALL)
ENGINE = re.compile(r"(css|xpath|text|id|data-test(?:-?id)?|role|nth)\s*=\s*(.+)", re.DOTALL)
ENGINE_OF_CALL = {"getbytext": "text", "getbytestid": "data-testid", "getbyrole": "role"}
CURES = {
    r":visible\b|\bvisible=": "leave out :visible, and name a class or attribute of the shown one",
    r":(?:eq|nth-match)\(|\bnth=|:(?:first|last)(?![\w-])": "count with :nth-child(N of SELECTOR),"
    " or with xpath:(//TAG)[N]",
    r":text-matches\(|\btext=/": "write xpath://TAG[re:test(., 'PATTERN')]",
    r"\brole=|(?i:get_?by_?role)": "name the tag and its text, as in button:has-text('Save')",
}


def cure_for_css(value: str) -> str:
    value = value.strip()
    for pattern, cure in CURES.items():
        if re.search(pattern, value):
            return cure
    if value.startswith(("/", "./", "(/", "$.", "$[")):
        return f"start it with '{'jsonld' if value[0] == '$' else 'xpath'}:'"
    plain = value
    if call := CALL.fullmatch(value):
        engine = ENGINE_OF_CALL.get(call[1].replace("_", "").lower())
        plain = f"{engine}={call[3]}" if engine else call[3]
    steps = [_step(step.strip()) for step in re.split(r">>+", plain)]
    if len(steps) > 1 and any(step.startswith("xpath:") for step in steps):
        return "write all its steps as one CSS selector, or as one path after 'xpath:'"
    return "correct it" if steps == [value] else f"write it as {' '.join(steps)}"


def _step(step: str) -> str:
    found = ENGINE.fullmatch(step)
    if not found:
        return f"xpath:{step}" if step.startswith(("/", "./", "(/")) else step
    engine, body = found.groups()
    quoted = json.dumps(body.strip("\"'"), ensure_ascii=False)
    if engine == "text":
        return f":text-is({quoted})" if body[0] in "\"'" else f":text({quoted})"
    return {"css": body, "xpath": f"xpath:{body}"}.get(engine, f"[{engine}={quoted}]")
