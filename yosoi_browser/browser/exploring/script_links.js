// Finds the elements that may lead somewhere by a script, and clicks one so that nothing changes.
(tools, words, listenersOf) => {
  const { all, isShown, squash, parentOf } = tools;
  const is = (name, text) => new RegExp(words[name], "i").test(text);
  const LINKS = "a[href]:not([href=''], [href='#'], [href='#!'], [href^='javascript:'])";
  const BUTTONS = "a, button, input[type=button], [role=button], [role=menuitem]";
  const NAMES_A_URL = "[role=link], [data-href], [data-url], [data-link], [routerlink]";
  // These choose, sort, unfold or turn pages.
  const OTHER_USES = `${LINKS}, label, select, textarea, summary, thead, dialog, video, svg, pre, [contenteditable],
    input:not([type=button]), :disabled, [aria-disabled=true], [aria-haspopup], [aria-pressed], [aria-sort],
    [role=tab], [role=checkbox], [role=switch], [role=radio], [role=option], [role=slider], [role=combobox],
    [role=columnheader], [role=dialog], [class*=pagina i], [class*=pager i]`;
  const ROWS = "tr, li, article, [role=row], [role=listitem]";
  const MENUS = "nav, [role=navigation], [role=menu], [role=menubar]";
  const LONGEST_LABEL = 40;
  const MAX_CONTROLS = 2000;
  const MAX_FACTS = 80;

  const textOf = (element) => squash(element.innerText || element.value || element.getAttribute("aria-label")
    || element.title || element.querySelector("img")?.alt);
  const framework = (element, prefix) => element[Object.keys(element).find((name) => name.startsWith(prefix))];
  const handlerOf = (element) => String(framework(element, "__reactProps")?.onClick ?? element.getAttribute("onclick")
    ?? (element.href || listenersOf(element).click?.[0].listener) ?? "");
  const points = (element) => element && getComputedStyle(element).cursor === "pointer";

  function isClickable(element) {
    return element.onclick || (points(element) && !points(parentOf(element))) || element.matches(`${BUTTONS}, ${NAMES_A_URL}`)
      || (/^(?:tr|li|div|article)$/.test(element.localName) && listenersOf(element).click);
  }

  function readsAsChange(element, label) {
    const names = `${element.id} ${element.getAttribute("aria-label") ?? ""} ${element.title} ${element.getAttribute("onclick") ?? ""}`;
    const isOneLabel = element.matches(BUTTONS) || !element.firstElementChild || label.length <= LONGEST_LABEL;
    // A row's title may be any sentence, and its own buttons are not what is clicked.
    const said = element.matches(BUTTONS) ? label : textOf(spotIn(element));
    return is("change", names.replace(/([a-z])([A-Z])/g, "$1 $2")) || (isOneLabel && !element.matches("tr, [role=row]") && is("change", said.slice(0, LONGEST_LABEL)));
  }

  function mayLead(element, label) {
    if (element.closest(OTHER_USES) || element.matches("[aria-expanded], [aria-controls], th, :not(tr, li, article):has(> input)") || (element.type === "submit" && element.form)) return false;
    if (!(label || element.querySelector("img")) || !isShown(element)) return false;
    if (element.matches(NAMES_A_URL)) return true;
    if (!element.matches(BUTTONS)) return element.offsetHeight < innerHeight && !element.querySelector("h1, main, form, table, ul, nav");
    const isCard = element.innerText?.trim().includes("\n") || (element.matches("a") && element.closest(ROWS));
    return Boolean(isCard || element.closest(MENUS) || is("opens", label) || is("navigates", handlerOf(element)));
  }

  // Where a person would click: on the first text that is no control of its own.
  function spotIn(element) {
    const isPlain = (each) => !each.firstElementChild && squash(each.textContent) && isShown(each) && !isOwnControl(each);
    const isOwnControl = (each) => each !== element && (each.onclick || each.matches(`${BUTTONS}, label, select, summary`) || isOwnControl(each.parentElement));
    return [...element.querySelectorAll("*")].find(isPlain) ?? element;
  }

  function pathOf(element) {
    const parent = parentOf(element);
    const column = element.localName === "td" ? element.cellIndex : "";
    return parent ? `${pathOf(parent)}>${element.localName}${column}` : "";
  }

  function factsOf(element) {
    const facts = new Map();
    const note = (name, value) => {
      if (/string|number/.test(typeof value) && String(value).length < 300 && facts.size < MAX_FACTS) facts.set(name, String(value));
    };
    const noteIds = (name, object, depth) => {
      for (const [key, value] of Object.entries(object ?? {}).slice(0, 40)) {
        if (/(?:id|slug|key|code|sku|href|url|^to)$/i.test(key)) note(`${name}.${key}`, value);
        if (depth && value?.constructor === Object && !value.$$typeof) noteIds(`${name}.${key}`, value, depth - 1);
      }
    };
    // React and Vue keep a row's key, which is mostly its id, on the element.
    for (let fiber = framework(element, "__reactFiber"), up = 0; fiber && up < 12; fiber = fiber.return, up++) {
      note(`key ${up}`, fiber.key);
      if (typeof fiber.memoizedProps === "object") noteIds(`props ${up}`, fiber.memoizedProps, 1);
      if (fiber.key !== null) break;
    }
    note("key", element.__vnode?.key);
    const visit = (node, place) => {
      for (const { name, value } of node.attributes) {
        if (name === "class" || name === "style") continue;
        note(`${place}@${name}`, value);
        [...value.matchAll(/'([^']+)'|"([^"]+)"|\d+/g)].slice(0, 4).forEach((found, n) => note(`${place}@${name} ${n}`, found[1] ?? found[2] ?? found[0]));
      }
      if (!node.firstElementChild) note(place, squash(node.textContent).replace(/^#/, ""));
      [...node.children].forEach((child, n) => facts.size < MAX_FACTS && visit(child, `${place}/${n}`));
    };
    visit(element, "self");
    const row = element.parentElement?.closest(ROWS);
    if (row) visit(row, "row");
    return Object.fromEntries(facts);
  }

  function survey() {
    const found = all("body *, :host *").filter(isClickable).map((element) => ({ element, label: element.closest(LINKS) ? "" : textOf(element) }))
      .filter(({ element, label }) => mayLead(element, label)).slice(0, MAX_CONTROLS);
    // A box that only listens for the clicks on what it holds leads nowhere itself.
    const boxes = new Set();
    for (const { element } of found) for (let box = parentOf(element); box; box = parentOf(box)) boxes.add(box);
    const kept = found.filter(({ element }) => !boxes.has(element) || points(element) || element.matches(`${ROWS}, ${NAMES_A_URL}`));
    const labels = Map.groupBy(kept, ({ label }) => label);
    const turns = new Map();
    const described = kept.map(({ element, label }) => {
      const isRepeated = labels.get(label).length > 1 && element.matches(BUTTONS);
      const kind = pathOf(element) + (isRepeated ? ` ${label}` : "");
      const text = (isRepeated ? textOf(element.closest(ROWS) ?? element.parentElement) : label).slice(0, 200);
      const turn = turns.set(kind + text, (turns.get(kind + text) ?? 0) + 1).get(kind + text);
      return { element, kind, name: `${text} ${turn}`, is_in_menu: element.closest(MENUS) !== null, reads_as_change: readsAsChange(element, label) };
    });
    // One "Star lamp" among many cards is a title. It is still not clicked, but it is counted.
    const areTitles = (group) => group.length > 2 && !group[0].is_in_menu && 2 * group.filter((each) => each.reads_as_change).length < group.length;
    const titled = new Set([...Map.groupBy(described, (each) => each.kind)].filter(([, group]) => areTitles(group)).map(([kind]) => kind));
    const isCard = ({ element }) => !element.matches(BUTTONS);
    return described.filter((each) => !each.reads_as_change || titled.has(each.kind) || isCard(each));
  }

  // For the rest of this document's life. Its requests are guarded from outside.
  function disarm() {
    const key = Symbol.for("yosoi.trial");
    if (window[key]) return window[key];
    const trial = (window[key] = {});
    const refuse = () => void (trial.was_refused = true);
    for (const name of ["setItem", "removeItem", "clear"]) Storage.prototype[name] = () => {};
    const unchanging = new Proxy(localStorage, {
      get: (stored, name) => (typeof stored[name] === "function" ? stored[name].bind(stored) : stored[name]),
      set: () => true,
      deleteProperty: () => true,
    });
    Object.defineProperty(window, "localStorage", { value: unchanging });
    Object.defineProperty(document, "cookie", { get: Object.getOwnPropertyDescriptor(Document.prototype, "cookie").get, set() {} });
    for (const name of ["add", "put", "delete", "clear"]) {
      const write = IDBObjectStore.prototype[name];
      IDBObjectStore.prototype[name] = function (...given) {
        const request = write.apply(this, given);
        this.transaction.abort();
        return request;
      };
    }
    WebSocket.prototype.send = refuse;
    navigator.sendBeacon = () => true;
    window.open = (url) => ((trial.url ??= url ? new URL(url, document.baseURI).href : null), null);
    navigation.addEventListener("navigate", (event) => {
      const { url, sameDocument } = event.destination;
      if (event.navigationType === "traverse") return;
      if (!sameDocument) event.preventDefault();
      const staysHere = url.replace(/#!?$/, "") === trial.from;
      if (event.formData) refuse();
      else if (sameDocument && event.navigationType === "replace") trial.rewritten = staysHere ? null : url;
      else if (!staysHere && event.downloadRequest === null) trial.url ??= url;
    });
    addEventListener("click", (event) => {
      const link = event.target.closest?.("a[target=_blank]");
      if (link) link.target = "_self";
    }, true);
    return trial;
  }

  const bodyText = () => document.body.textContent.length;
  return {
    list: () => survey().map(({ element, ...rest }) => ({ ...rest, facts: factsOf(element) })),

    // False if the page does not have the control just now.
    click([kind, name]) {
      const element = survey().find((each) => each.kind === kind && each.name === name)?.element;
      if (!element) return false;
      Object.assign(disarm(), { url: null, rewritten: null, was_refused: false, from: location.href, place: navigation.currentEntry.index, length: bodyText() });
      const spot = spotIn(element);
      for (const type of ["pointerdown", "mousedown", "pointerup", "mouseup", "click"]) {
        spot.dispatchEvent(new PointerEvent(type, { bubbles: true, cancelable: true, composed: true, view: window, detail: 1 }));
      }
      return true;
    },

    // Says what the click did, and goes back if it moved the application.
    undo() {
      const { url, rewritten, was_refused, place, length } = disarm();
      const steps = navigation.currentEntry.index - place;
      if (steps > 0) history.go(-steps);
      return { url, rewritten, was_refused, has_moved: steps > 0, growth: Math.abs(bodyText() - length) };
    },
  };
}
