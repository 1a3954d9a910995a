// Opens a tab or a disclosure, and keeps in the page what that would put away. See panels.py.
(tools) => {
  const { all, isShown, squash } = tools;
  const TABS = "[role=tab], [data-toggle=tab], [data-bs-toggle=tab], :is(.tabs, .nav-tabs, .tab-list, .tablist) :is(button, a), button.tab";
  const CLOSED = `${TABS}, [aria-expanded=false], details:not([open]) > summary, [data-toggle=collapse], [data-bs-toggle=collapse]`;
  const OTHERS = `[aria-selected=true], [aria-expanded=true], .active, .active > *, [aria-haspopup], [role=combobox], :disabled,
    a[href]:not([href^='#'], [href^='javascript:']), a[href^='#/'], a[href^='#!/']`;
  const kept = Symbol.for("yosoi.panels");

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

  return {
    list: () => [...new Set(closed().map(labelOf))],

    open(label) {
      const control = closed().find((each) => labelOf(each) === label);
      if (!control) return false;
      window[kept] = panelsBeside(control).map((panel) => ({
        panel,
        copy: panel.cloneNode(true),
        text: panel.textContent,
        parent: panel.parentNode,
        place: [...panel.parentNode.children].indexOf(panel),
        shown: [panel, ...panel.children].filter(isShown).map((each) => [each, getComputedStyle(each).display]),
      }));
      for (const type of ["mousedown", "mouseup", "click"]) {
        control.dispatchEvent(new MouseEvent(type, { bubbles: true, cancelable: true, composed: true, view: window }));
      }
      return true;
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
