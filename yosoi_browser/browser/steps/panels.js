// Opens a tab or a disclosure, and keeps in the page what that would put away. See panels.py.
(tools) => {
  const { all, isShown, squash } = tools;
  const TABS = "[role=tab], [data-toggle=tab], [data-bs-toggle=tab], :is(.tabs, .nav-tabs, .tab-list, .tablist) :is(button, a), button.tab";
  const CLOSED = `${TABS}, [aria-expanded=false], details:not([open]) > summary, [data-toggle=collapse], [data-bs-toggle=collapse]`;
  const OTHERS = `[aria-selected=true], [aria-expanded=true], .active, .active > *, [aria-haspopup], [role=combobox], :disabled,
    a[href]:not([href^='#'], [href^='javascript:']), a[href^='#/'], a[href^='#!/']`;
  const UNFOLDS = "[aria-expanded]:not([aria-haspopup]), [aria-haspopup=dialog], summary, [data-toggle=modal], [data-bs-toggle=modal], [data-toggle=collapse], [data-bs-toggle=collapse]";
  const unfolded = Symbol.for("yosoi.unfolded");
  const kept = Symbol.for("yosoi.panels");
  const pressed = Symbol.for("yosoi.pressed");

  // A count differs from page to page.
  const labelOf = (each) => squash(each.innerText || each.getAttribute("aria-label")).replace(/\s*(?:\(\d+\)|\s\d+)$/, "");
  const closed = () => all(CLOSED).filter((each) => !each.matches(OTHERS) && isShown(each) && labelOf(each)
    && !(each.type === "submit" && each.form)
    && (each.matches("[role=tab]") || !each.closest("body > header, nav, footer, [role=banner], [role=navigation]")));

  function panelsBeside(control) {
    const named = all("[aria-expanded=true][aria-controls], [aria-selected=true][aria-controls]")
      .map((each) => each.getRootNode().getElementById(each.getAttribute("aria-controls")));
    const panels = [...named, ...all("[role=tabpanel], .tab-pane, details[open][name]")].filter((each) => each && isShown(each));
    if (panels.length || !control.matches(TABS)) return [...new Set(panels)];
    // With no roles, the panel is what follows the row of tabs.
    for (let row = control.closest("[role=tablist]") ?? control, up = 0; row?.parentElement && up < 4; row = row.parentElement, up++) {
      const after = [...row.parentElement.children].filter((each) => row.compareDocumentPosition(each) & Node.DOCUMENT_POSITION_FOLLOWING);
      const panel = after.find((each) => isShown(each) && squash(each.innerText) && !each.matches(TABS) && !each.querySelector(TABS));
      if (panel) return [panel];
    }
    return [];
  }

  function press(control) {
    for (const type of ["mousedown", "mouseup", "click"]) {
      control.dispatchEvent(new MouseEvent(type, { bubbles: true, cancelable: true, composed: true, view: window }));
    }
  }

  // Each row has one of its own, and so has each clipped text.
  function controlsOfRows(label) {
    const named = all("button, a, summary, span, [role=button], [onclick]").filter((each) => !each.matches(`${OTHERS}, ${TABS}`)
      && squash(each.textContent).toLowerCase() === label.toLowerCase() && isShown(each) && !(each.type === "submit" && each.form));
    return named.filter((each) => !each.parentElement?.closest(`a[href]:not([href^='#'])`) && !each.querySelector("button, a, span"));
  }

  return {
    list: () => [...new Set(closed().map(labelOf))],

    open(label) {
      const control = closed().find((each) => labelOf(each) === label);
      const ofRows = controlsOfRows(label);
      if (ofRows.length > 1 || !control) {
        const texts = ofRows.filter((each) => !each.closest("summary"));
        window[pressed] = texts.map((each) => [each, (each.closest("button, a") ?? each).parentElement]);
        for (const each of ofRows) each.closest("details")?.removeAttribute("name");
        ofRows.forEach(press);
        return ofRows.length > 0;
      }
      window[kept] = panelsBeside(control).map((panel) => ({
        panel,
        copy: panel.cloneNode(true),
        text: panel.textContent,
        parent: panel.parentNode,
        place: [...panel.parentNode.children].indexOf(panel),
        shown: [panel, ...panel.children].filter(isShown).map((each) => [each, getComputedStyle(each).display]),
      }));
      press(control);
      return true;
    },

    // What was pressed is put away, since "Show less" is no part of the text.
    dismiss() {
      for (const [control, parent] of window[pressed] ?? []) {
        const last = parent.lastElementChild;
        const standsIn = !control.isConnected && last?.matches("button, a[href='#'], a:not([href]), [role=button]");
        (standsIn ? last : control.closest("button, a") ?? control).style.setProperty("display", "none", "important");
      }
      window[pressed] = [];
    },

    unfold([text, words]) {
      const says = (name, each) => new RegExp(words[name], "i").test(labelOf(each));
      const isOpener = (each) => isShown(each) && !each.matches("a[href]:not([href^='#'], [href^='javascript:']), :disabled")
        && !(each.type === "submit" && each.form) && (each.matches(UNFOLDS) || says("opens", each))
        && !(says("change", each) && !each.textContent.includes(text));
      const openersIn = (box) => [box, ...box.querySelectorAll("*")].filter((each) => each.matches(`${UNFOLDS}, button, a`) && isOpener(each));
      const rowOf = (part) => part && (openersIn(part).length ? part : rowOf(part.parentElement));
      const holdsText = (each) => squash(each.textContent) === text && ![...each.children].some(holdsText);
      const named = [...new Set(all("body *").filter((each) => holdsText(each) && isShown(each)).map(rowOf))];
      const isRepeated = (box) => [...box.parentElement.children].some((each) => each !== box && each.localName === box.localName && openersIn(each).length);
      const found = named.filter((box) => box && !named.some((other) => other !== box && box.contains(other)) && !box.matches("body, main"));
      window[unfolded] = [];
      if (found.length !== 1) return false;
      let row = found[0];
      while (row.parentElement !== document.body && (row.matches("td, th, summary") || !isRepeated(row))) row = row.parentElement;
      window[unfolded] = [...row.parentElement.children].filter((each) => each !== row && openersIn(each).length);
      const isOpen = (each) => each.matches("[aria-expanded=true], details[open] > summary");
      const [control] = openersIn(found[0]);
      window[unfolded].flatMap(openersIn).filter(isOpen).forEach(press);
      if (!isOpen(control)) press(control);
      return true;
    },

    isolate() {
      for (const each of window[unfolded] ?? []) each.style.setProperty("display", "none", "important");
    },

    keep() {
      for (const { panel, copy, text, parent, place, shown } of window[kept] ?? []) {
        if (!panel.isConnected || !panel.textContent.includes(text)) {
          // The page's scripts must go on finding their own elements.
          for (const each of [copy, ...copy.querySelectorAll("[id]")]) {
            if (parent.getRootNode().getElementById?.(each.id)) each.removeAttribute("id");
          }
          parent.insertBefore(copy, panel.isConnected ? panel : parent.children[place] ?? null);
          continue;
        }
        if (panel.localName === "details" && !panel.open) (panel.removeAttribute("name"), (panel.open = true));
        for (const [element, display] of shown.filter(([each]) => !isShown(each))) {
          for (const name of ["hidden", "aria-hidden", "inert"]) element.removeAttribute(name);
          element.style.cssText += `;display: ${display} !important; visibility: visible; opacity: 1; height: auto; max-height: none`;
        }
      }
      window[kept] = [];
    },
  };
}
