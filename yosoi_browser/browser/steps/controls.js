// Finds what a person could act on, and describes it. See controls.py.
(() => {
  const ROLES = "button link tab menuitem menuitemcheckbox menuitemradio option checkbox radio switch"
    + " treeitem textbox searchbox combobox listbox spinbutton slider";
  const CONTROLS = "a, button, input, select, textarea, summary, label, [contenteditable], [onclick], "
    + ROLES.split(" ").map((role) => `[role=${role}]`).join();
  const NOT_TYPED_IN = /^(?:button|submit|reset|image|checkbox|radio|file|hidden)$/;
  const LONGEST_NAME = 200;
  const MAX_LINES = 20;

  const squash = (text) => (text ?? "").replace(/\s+/g, " ").trim();
  const parentOf = (node) => node.assignedSlot ?? node.parentElement ?? node.getRootNode().host ?? null;

  function all(selector, root = document) {
    if (window.__yosoi__) return __yosoi__.queryAll(selector).filter((each) => each.ownerDocument === document);
    const inner = [...root.querySelectorAll("*")].flatMap((each) => (each.shadowRoot ? all(selector, each.shadowRoot) : []));
    return [...root.querySelectorAll(selector), ...inner];
  }

  function isShown(element) {
    const box = element.getBoundingClientRect();
    const isAway = box.right + scrollX < 0 && document.dir !== "rtl";
    return box.width > 1 && box.height > 1 && !isAway && element.checkVisibility({ visibilityProperty: true });
  }

  function kindOf(element) {
    if (element.localName === "select") return "list";
    const isTypedIn = element.localName === "input" ? !NOT_TYPED_IN.test(element.type) : element.localName === "textarea";
    if (isTypedIn || element.isContentEditable) return "field";
    if (element.matches("[role=combobox], [role=listbox], [aria-haspopup=listbox]")) return "list";
    return element.matches(CONTROLS) && element.localName !== "label" ? "button" : "text";
  }

  // A label that only stands before its field, in the page's text or in the cell to the left.
  function textBefore(field) {
    for (let box = field, steps = 0; box && steps < 3; box = box.parentElement, steps++) {
      for (let node = box.previousSibling; node; node = node.previousSibling) {
        if (node.matches?.("input, select, textarea, :has(input, select, textarea)")) return "";
        if (node.nodeType !== Node.COMMENT_NODE && squash(node.textContent)) return node.textContent;
      }
    }
    return "";
  }

  function namesOf(element, kind) {
    const labelledBy = (element.getAttribute("aria-labelledby") ?? "").split(" ")
      .map((id) => element.getRootNode().getElementById(id)?.textContent ?? "");
    const isInput = element.matches("input, select, textarea");
    const names = [
      kind === "text" ? "" : element.computedName,
      element.getAttribute("aria-label"),
      ...labelledBy,
      ...[...(element.labels ?? [])].map((label) => label.innerText),
      isInput ? (/submit|button|reset/.test(element.type) ? element.value : "") : element.innerText ?? element.textContent,
      ...["placeholder", "title", "alt"].map((name) => element.getAttribute(name)),
    ].map(squash).filter((name) => name && name.length <= LONGEST_NAME);
    if (isInput && !names.length) names.push(squash(textBefore(element)).slice(0, LONGEST_NAME));
    if (isInput) names.push(element.getAttribute("name"));
    return [...new Set(names.filter(Boolean))];
  }

  function selectorOf(element) {
    const name = element.localName;
    if (element.id) return `#${CSS.escape(element.id)}`;
    if (!element.parentElement || name === "body") return name;
    const alike = [...element.parentElement.children].filter((each) => each.localName === name);
    return `${selectorOf(element.parentElement)}>${name}${alike.length > 1 ? `:nth-of-type(${alike.indexOf(element) + 1})` : ""}`;
  }

  // The controls, and the plain elements whose whole text has `words` in it.
  function find(words) {
    const plain = words ? all("body *, :host *").filter((each) => squash(each.textContent).toLowerCase().includes(words)) : [];
    const parents = new Set(plain.map(parentOf));
    return [...new Set([...all(CONTROLS), ...plain.filter((each) => !parents.has(each))])];
  }

  // One description for each element, or null if it is not shown.
  function describe(elements) {
    const places = new Map(elements.map((element, place) => [element, place]));
    return elements.map((element) => {
      if (!isShown(element)) return null;
      let outer = parentOf(element);
      while (outer && !(places.has(outer) && isShown(outer))) outer = parentOf(outer);
      const kind = kindOf(element);
      return {
        kind,
        role: element.getAttribute("role") ?? element.computedRole ?? element.localName,
        names: namesOf(element, kind),
        text: kind === "text" ? squash(element.innerText).slice(0, 10 * LONGEST_NAME) : "",
        lines: kind === "button" ? (element.innerText ?? "").split("\n", MAX_LINES).map(squash).filter(Boolean) : [],
        href: element.localName === "a" && /^(?!#?$|javascript:)/.test(element.getAttribute("href") ?? "") ? element.href : "",
        inside: places.get(outer) ?? null,
        is_disabled: element.matches(":disabled, [aria-disabled=true]"),
        is_in_dialog: element.closest("dialog:modal, [aria-modal=true]") !== null,
        selector: selectorOf(element),
      };
    });
  }

  return { all, isShown, kindOf, namesOf, squash, parentOf, find, describe };
})()
