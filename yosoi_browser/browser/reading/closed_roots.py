"""Closed shadow roots that our script did not see being made, such as the HTML parser's."""

import contextlib
from collections.abc import Iterator
from typing import Any

from playwright.async_api import CDPSession, Error

CLOSED_MARK = '<template shadowrootmode="closed"'


async def count_closed_roots(cdp: CDPSession) -> int:
    document = await cdp.send("Runtime.evaluate", {"expression": "document"})
    request = {"objectId": document["result"]["objectId"], "includeShadowDOM": True}
    markup: str = (await cdp.send("DOM.getOuterHTML", request))["outerHTML"]
    return markup.count(CLOSED_MARK)


async def reveal_closed_roots(cdp: CDPSession) -> None:
    """Hand every closed root to the page's script. This reads the whole tree, so it is slow."""
    with contextlib.suppress(Error):  # CDP refuses a tree that is a few hundred levels deep
        tree = await cdp.send("DOM.getDocument", {"depth": -1, "pierce": True})
        await cdp.send("DOM.disable")
        for node_id in _closed_roots(tree["root"]):
            root = await cdp.send("DOM.resolveNode", {"backendNodeId": node_id})
            request = {
                "objectId": root["object"]["objectId"],
                "functionDeclaration": "function () { window.__yosoi__?.observeRoot(this); }",
            }
            await cdp.send("Runtime.callFunctionOn", request)


def _closed_roots(root: dict[str, Any]) -> Iterator[int]:
    stack = [root]
    while stack:
        node = stack.pop()
        if node.get("shadowRootType") == "closed":
            yield node["backendNodeId"]
        stack += [*node.get("children", ()), *node.get("shadowRoots", ())]
        stack += [node["contentDocument"]] if "contentDocument" in node else []
