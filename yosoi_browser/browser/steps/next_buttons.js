// Clicks the page's "next" button, and says whether there was one. See next_buttons.py.
(patterns) => {
  const { label, arrow, pager, other, position, page, last, change } = Object.fromEntries(
    Object.entries(patterns).map(([name, source]) => [name, new RegExp(source, "i")]),
  );
  const LONGEST_PAGER = 120;
  const LEVELS_OF_A_PAGER = 3;
  const NEXT_ICON = /next|forward|(?:chevron|arrow|angle|caret)[-_]?right/i;
  const LAST_ICON = /last|double|chevrons|angles|skip/i;
  const CONTROLS =
    "button, input[type=button], input[type=submit], :is([role=button], [onclick]):not([href]), a:not([href])," +
    " a[href=''], a[href='#'], a[href^='javascript:'], li[tabindex]";
  const CURRENT = "[aria-current]:not([aria-current=false]), :disabled, [class*=active i]:not([class*=inactive i]), [class*=current i], [class*=selected i]";

  function* elementsIn(root, selector) {
    for (const element of root.querySelectorAll("*")) {
      if (element.matches(selector)) yield element;
      const inner = element.shadowRoot ?? element.contentDocument;
      if (inner) yield* elementsIn(inner, selector);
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

  // The smallest box around `control` that says where the list stands, or is named as a pager.
  function pagerAround(control) {
    for (let box = control.parentElement, level = 0; box && level < LEVELS_OF_A_PAGER; box = box.parentElement, level++) {
      if (box.textContent.length > 10 * LONGEST_PAGER) return null;
      const text = (box.innerText ?? "").replace(/\s+/g, " ");
      if (text.length > LONGEST_PAGER) return null;
      const [at, end] = (position.exec(text) ?? []).slice(1).map((number) => Number(number.replace(/\D/g, "")));
      if (end) return { box, isAtStart: at === 1 || /(?<![\d,.])1 ?(?:[-–—]|to )/.test(text), isAtEnd: at >= end };
      if (pager.test(box.getAttribute("class"))) return { box, isNamed: true };
    }
    return null;
  }

  // A pager's buttons stand in one order whatever they show: first, previous, next, last.
  function isNextByPlace(control) {
    const around = isUsable(control) && !posts(control) && pagerAround(control);
    if (!around || around.isAtEnd || other.test(surroundings(control))) return false;
    const saidBy = (each) => `${textOf(each)} ${each.getAttribute("aria-label") ?? ""} ${each.title}`;
    const isTurner = (each) => !each.querySelector(CONTROLS) && !each.matches("[aria-haspopup]") && !/\d/.test(textOf(each))
      && !change.test(saidBy(each)) && (around.isNamed || !/\p{L}/u.test(textOf(each)));
    const turners = [...around.box.querySelectorAll(CONTROLS)].filter(isTurner);
    const pointing = turners.filter((each) => NEXT_ICON.test(each.outerHTML) && !LAST_ICON.test(each.outerHTML));
    if (pointing.length === 1) return pointing[0] === control;
    if (around.isAtStart && (turners.length === 1 || !isUsable(turners[0]))) return turners.find(isUsable) === control;
    return [2, 4].includes(turners.length) && turners[turners.length / 2] === control;
  }

  // A drop-down of the numbers 1, 2, 3 … that speaks of pages.
  function isPageList(select) {
    const options = [...select.options];
    const isCounting = options.every((option, index) => Number(/\d+/.exec(option.label)?.[0]) === index + 1);
    if (!isCounting || select.selectedIndex >= options.length - 1 || !isUsable(select)) return false;
    const said = `${surroundings(select)} ${select.name} ${select.id} ${options.at(-1).value} ${select.parentElement.textContent.slice(0, LONGEST_PAGER)}`;
    return page.test(said) || pager.test(said);
  }

  function chooseNextPage(select) {
    const form = select.form;
    let isHandled = false;
    window.navigation?.addEventListener("navigate", () => (isHandled = true), { once: true });
    select.selectedIndex++;
    for (const type of ["input", "change"]) select.dispatchEvent(new Event(type, { bubbles: true }));
    const submit = form?.method === "get" && form.querySelector("[type=submit], button:not([type])");
    if (submit && !isHandled && !select.onchange) submit.click();
  }

  // "Page [2] of 9", with a field to type the number in.
  function isPageBox(field) {
    if (!/^(?:text|number)$/.test(field.type) || !/^\d{1,6}$/.test(field.value) || !isUsable(field)) return false;
    const isAlone = ![...(field.form?.elements ?? [])].some((each) => each !== field && !/hidden|submit|button/.test(each.type));
    if (field.form?.method === "post" && !isAlone) return false;
    for (let box = field.parentElement, level = 0; box && level < LEVELS_OF_A_PAGER; box = box.parentElement, level++) {
      const end = box.innerText.length <= LONGEST_PAGER && last.exec(box.innerText);
      const said = `${box.innerText} ${surroundings(field)} ${field.name} ${field.id}`;
      if (end) return Number(field.value) < Number(end[1]) && (page.test(said) || pager.test(said));
    }
    return false;
  }

  function typeNextPage(field) {
    // React only notices a value that is set past its own setter.
    Object.getOwnPropertyDescriptor(HTMLInputElement.prototype, "value").set.call(field, Number(field.value) + 1);
    for (const type of ["input", "change"]) field.dispatchEvent(new Event(type, { bubbles: true }));
    const enter = { key: "Enter", code: "Enter", keyCode: 13, which: 13, bubbles: true, cancelable: true };
    const areUnhandled = ["keydown", "keypress", "keyup"].map((type) => field.dispatchEvent(new KeyboardEvent(type, enter)));
    if (field.form) return areUnhandled.every(Boolean) && field.isConnected && field.form.requestSubmit();
    const button = field.nextElementSibling?.closest("button") ?? field.parentElement?.querySelector("button:only-of-type");
    if (button && !change.test(textOf(button)) && /^\p{L}/u.test(textOf(button))) button.click();
  }

  function rank(control) {
    const text = textOf(control);
    const labels = [text, ...["aria-label", "title", "value"].map((n) => control.getAttribute(n))];
    const named = labels.some((words) => words && label.test(words));
    if (!named && !arrow.test(text)) return isNextNumber(control) ? 1.5 : isNextByPlace(control) ? 0.5 : 0;
    if (!isUsable(control)) return 0;
    const around = surroundings(control);
    // Submitting any other form could change something on the site.
    if (posts(control) && !pager.test(around) && !onlyNamesAPage(control.form)) return 0;
    // Beside a single arrow, a double one means the last page.
    if (pager.test(around)) return named ? 4 : text === "»" ? 1 : 2;
    return named && !other.test(around) ? 3 : 0;
  }

  let [best, bestRank] = [null, 0];
  for (const control of elementsIn(document, CONTROLS)) {
    const found = rank(control);
    if (found > bestRank || (found && best.contains(control))) [best, bestRank] = [control, found];
  }
  const pageList = bestRank < 1 && [...elementsIn(document, "select")].find(isPageList);
  const pageBox = !best && [...elementsIn(document, "input")].find(isPageBox);
  if (pageList) chooseNextPage(pageList);
  else if (pageBox) typeNextPage(pageBox);
  else best?.click();
  return Boolean(pageList || pageBox || best);
}
