// Scrolls a screen at a time, presses "load more", and keeps the rows that a virtual list drops.

const LOAD_MORE = pattern(CONFIG.loadMore);
const FEWEST_ROWS = 3;
const lists = new Map(); // by path, since a list's element may be replaced at every render
const pressed = new WeakMap(); // a button, to what the page said when it was last pressed

function scrollers() {
  const inner = queryAll("body *, :host *").filter((element) =>
    element.scrollHeight > element.clientHeight + 4 && element.clientHeight >= 80
    && /auto|scroll/.test(styleOf(element).overflowY) && !element.matches("textarea, select, pre"));
  const pages = liveRoots().map((root) => root.scrollingElement).filter(Boolean);
  return [...inner, ...(document.body && /auto|scroll/.test(styleOf(document.body).overflowY) ? [document.body] : []), ...pages];
}

function pathOf(element) {
  const parent = parentOf(element);
  if (!parent) return element.baseURI.split(/[?#]/)[0];
  const alike = [...element.parentNode.children].filter((each) => each.localName === element.localName && each.className === element.className);
  return `${pathOf(parent)}/${element.localName}.${element.getAttribute("class")}[${alike.indexOf(element)}]`;
}

// How far the content around `element` has been scrolled.
function scrolledBy(element) {
  return element ? element.scrollTop + scrolledBy(parentOf(element)) : 0;
}

function noteRows(list) {
  const offset = scrolledBy(list);
  const shown = [...list.children].map((element) => {
    const { top, height } = element.getBoundingClientRect();
    const text = height > 0 && height < innerHeight
      ? (shadowOf(element)?.textContent ?? "") + wordsOf(element) + (element.querySelector("img")?.src ?? "") : "";
    return { element, top: top + offset, height, text };
  }).filter((row) => row.text);
  if (shown.length < FEWEST_ROWS) return;
  const path = pathOf(list);
  const rows = lists.get(path) ?? lists.set(path, new Map()).get(path); // by text
  const present = new Set();
  const byText = Map.groupBy(shown, (row) => row.text);
  for (const row of shown) {
    const twins = rows.get(row.text) ?? rows.set(row.text, []).get(row.text);
    const unique = byText.get(row.text).length === 1;
    // Lists that estimate their rows' heights move them a little as they learn better.
    const reach = unique ? innerHeight : row.height / 2;
    let known = twins.find((twin) => !present.has(twin) && (Math.abs(twin.top - row.top) < reach || (unique && twin.element === row.element && twin.present)));
    if (!known) {
      const out = new Serializer();
      out.element(row.element, 0, -1);
      twins.push((known = { html: out.html.replace(/<!--frame \d+-->/g, "") }));
    }
    present.add(Object.assign(known, row));
  }
  const first = shown.reduce((least, row) => (styleOf(row.element).position === "sticky" ? least : Math.min(least, row.top)), Infinity);
  const dropped = [];
  for (const [text, twins] of rows) {
    // A row that went while its place is still filled was changed, not recycled.
    rows.set(text, twins.filter((row) => present.has(row) || row.top < first));
    for (const row of rows.get(text)) if (!(row.present = present.has(row))) dropped.push(row);
  }
  keptRows.set(list, dropped.sort((one, other) => one.top - other.top).map((row) => row.html).join(""));
}

function pressLoadMore() {
  const saysMore = (each) => LOAD_MORE.test(wordsOf(each) || each.value || "") && !each.disabled && isShown(each);
  const buttons = queryAll('button, [role="button"], input[type="button"], a:not([href]), a[href^="#"], a[href^="javascript"]').filter(saysMore);
  // A lone link to another path may name the fragment that its script fetches.
  const links = queryAll("a[href]").filter((each) => /^http/.test(each.protocol) && each.pathname !== location.pathname && saysMore(each));
  const button = [...buttons, ...(links.length === 1 ? links : [])].find((each) => pressed.get(each) !== changes.text);
  if (!button) return false;
  pressed.set(button, changes.text);
  if (!buttons.includes(button)) button.addEventListener("click", (event) => event.preventDefault(), { once: true });
  button.click();
  return true;
}

// Takes one step. `moved` is false when all has been seen; `height` grows as lists load more.
function scrollStep() {
  growths();
  for (const list of queryAll(`:has(> :nth-child(${FEWEST_ROWS}))`)) {
    if (!list.closest("head, svg, select")) noteRows(list);
  }
  turn.drawn = -1;
  const all = scrollers();
  const height = all.reduce((sum, scroller) => sum + scroller.scrollHeight, 0);
  const scrolled = all.some((scroller) => {
    const before = scroller.scrollTop;
    const screen = Math.min(scroller.clientHeight, innerHeight);
    scroller.scrollTo({ top: before + screen * 0.8, behavior: "instant" });
    return scroller.scrollTop >= before + 1;
  });
  const pressedMore = !scrolled && pressLoadMore();
  return { moved: scrolled || pressedMore, pressed: pressedMore, height };
}
