// Clicks the page's "next" button, and says whether there was one. See next_buttons.py.
(patterns) => {
  const [label, arrow, pager, other] = ["label", "arrow", "pager", "other"].map(
    (name) => new RegExp(patterns[name], "i"),
  );
  const CONTROLS =
    "button, input[type=button], :is([role=button], [onclick]):not([href]), a:not([href])," +
    " a[href=''], a[href='#'], a[href^='javascript:'], li[tabindex]";

  function* controlsIn(root) {
    for (const element of root.querySelectorAll("*")) {
      if (element.matches(CONTROLS)) yield element;
      const inner = element.shadowRoot ?? element.contentDocument;
      if (inner) yield* controlsIn(inner);
    }
  }

  function surroundings(element) {
    let names = "";
    for (let node = element; node && node.localName !== "body"; ) {
      names += ` ${node.getAttribute("class")} ${node.getAttribute("aria-label")}`;
      node = node.parentElement ?? node.getRootNode().host;
    }
    return names;
  }

  function rank(control) {
    const text = control.textContent.trim().replace(/\s+/g, " ");
    const labels = [text, ...["aria-label", "title", "value"].map((n) => control.getAttribute(n))];
    const named = labels.some((words) => words && label.test(words));
    if (!named && !arrow.test(text)) return 0;
    // Submitting a form could change something on the site.
    if (control.type === "submit" && control.form?.method === "post") return 0;
    if (control.closest(":disabled, [aria-disabled=true], .disabled")) return 0;
    if (!control.checkVisibility({ visibilityProperty: true })) return 0;
    const around = surroundings(control);
    // Beside a single arrow, a double one means the last page.
    if (pager.test(around)) return named ? 4 : text === "»" ? 1 : 2;
    return named && !other.test(around) ? 3 : 0;
  }

  let [best, bestRank] = [null, 0];
  for (const control of controlsIn(document)) {
    const found = rank(control);
    if (found > bestRank || (found && best.contains(control))) [best, bestRank] = [control, found];
  }
  best?.click();
  return best !== null;
}
