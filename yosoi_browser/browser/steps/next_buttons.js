// Clicks the page's "next" button, and says whether there was one. See next_buttons.py.
(patterns) => {
  const [label, arrow, pager, other] = ["label", "arrow", "pager", "other"].map(
    (name) => new RegExp(patterns[name], "i"),
  );
  const CONTROLS =
    "button, input[type=button], input[type=submit], :is([role=button], [onclick]):not([href]), a:not([href])," +
    " a[href=''], a[href='#'], a[href^='javascript:'], li[tabindex]";
  const CURRENT = "[aria-current]:not([aria-current=false]), :disabled, [class*=active i]:not([class*=inactive i]), [class*=current i], [class*=selected i]";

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

  const textOf = (node) => (node.textContent.trim() || (node.querySelector?.("input") ?? node).value || "").replace(/\s+/g, " ");
  const posts = (control) => control.type === "submit" && control.form?.method === "post";
  const isUsable = (control) =>
    !control.closest(":disabled, [aria-disabled=true], .disabled") && control.checkVisibility({ visibilityProperty: true });

  function onlyNamesAPage(form) {
    const fields = [...form.elements];
    return fields.every((field) => /hidden|submit|button/.test(field.type))
      && fields.some((field) => /^(?:p|page\w*|offset|start|cursor)$/i.test(field.name));
  }

  // The entry after the current one in a row of page numbers.
  function isNextNumber(control) {
    const text = textOf(control);
    if (!/^(?:\d{1,5}|\.\.\.|…)$/.test(text) || !isUsable(control)) return false;
    let entry = control;
    while (entry.parentElement?.childElementCount === 1 && textOf(entry.parentElement) === text) entry = entry.parentElement;
    const numberOf = (node) => Number(/^\W*(\d+)\W*$/.exec(textOf(node))?.[1]);
    const entries = [...entry.parentNode.childNodes].filter((node) => node === entry || (node.nodeName !== "#comment" && numberOf(node)));
    const before = entries[entries.indexOf(entry) - 1];
    if (!before || (numberOf(entry) && numberOf(entry) !== numberOf(before) + 1)) return false;
    const parts = (node) => (node.querySelectorAll ? [node, ...node.querySelectorAll("*")] : []);
    const has = (node, selector) => parts(node).some((part) => part.matches(selector));
    const isPlain = (node) => !has(node, `${CONTROLS}, a[href]`);
    const looks = (node) => parts(node).map((part) => ["class", "style"].map((name) => part.getAttribute(name))).join();
    const isOdd = (node) => entries.length > 2 && entries.every((each) => each === node || (looks(each) === looks(entry) && looks(each) !== looks(node)));
    const isCurrent = isPlain(before) || has(before, CURRENT) || (isOdd(before) && !entries.some((each) => has(each, CURRENT)));
    // Sizes, days and stars are rows of numbers too.
    const around = surroundings(control);
    const says = ["href", "onclick", "name", "title"].map((name) => control.getAttribute(name)).join();
    const isPager = pager.test(around) || /page/i.test(says + control.getAttribute("aria-label"))
      || (entries.filter(isPlain).length === 1 && isPlain(before) && control.localName === "a" && !other.test(around) && !/calendar/i.test(around));
    return isCurrent && isPager;
  }

  function rank(control) {
    const text = textOf(control);
    const labels = [text, ...["aria-label", "title", "value"].map((n) => control.getAttribute(n))];
    const named = labels.some((words) => words && label.test(words));
    if (!named && !arrow.test(text)) return isNextNumber(control) ? 1.5 : 0;
    if (!isUsable(control)) return 0;
    const around = surroundings(control);
    // Submitting any other form could change something on the site.
    if (posts(control) && !pager.test(around) && !onlyNamesAPage(control.form)) return 0;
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
