// An expression, which pictures.py evaluates in a page.
{
  // Each text, control and picture that is drawn: what it says, how it looks, and its box.
  spots(tallest) {
    const MAX_SPOTS = 3000;
    const width = innerWidth;
    const height = Math.min(tallest, Math.max(innerHeight, document.documentElement.scrollHeight));
    const spots = [];
    const add = (text, element, state, box) => {
      const [left, top] = [box.left + scrollX, box.top + scrollY];
      const isDrawn = box.width > 1 && box.height > 1 && left < width && left + box.width > 0 && top < height
        && element.checkVisibility({ visibilityProperty: true, opacityProperty: true });
      if (!isDrawn || spots.length >= MAX_SPOTS) return;
      const { color, backgroundColor, fontSize, fontWeight } = getComputedStyle(element);
      const look = [element.localName, state, color, backgroundColor, fontSize, fontWeight].join();
      spots.push([text.toWellFormed(), look, ...[left, top, box.width, box.height].map(Math.round)]);
    };
    const range = document.createRange();
    const visit = (node) => {
      if (node.nodeType === Node.TEXT_NODE) {
        const holder = node.parentElement ?? node.parentNode.host;
        range.selectNode(node);
        if (node.data.trim()) add(node.data.trim(), holder, "", range.getBoundingClientRect());
      } else if (node.matches?.("img")) {
        add(node.alt, node, node.naturalWidth > 0, node.getBoundingClientRect());
      } else if (node.matches?.("button, input, select, textarea")) {
        const state = [node.matches(":disabled"), node.ariaDisabled, node.readOnly];
        add(node.localName === "button" ? node.textContent : node.value, node, state, node.getBoundingClientRect());
      } else {
        for (const child of [...(node.shadowRoot?.childNodes ?? []), ...node.childNodes]) visit(child);
      }
    };
    visit(document.body ?? document.documentElement);
    return { width, height, spots };
  },

  paintOver(boxes) {
    for (const [left, top, width, height] of boxes) {
      const cover = document.createElement("div");
      cover.popover = "manual"; // which lies above a dialog too
      cover.style.cssText = `all: initial; position: absolute; background: #444; left: ${left}px;
        top: ${top}px; width: ${width}px; height: ${height}px`;
      document.documentElement.appendChild(cover).showPopover();
    }
  },
}
