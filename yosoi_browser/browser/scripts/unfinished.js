// Whether the page looks unfinished to a reader.

const LOADING_TEXT = pattern(CONFIG.loadingText);
const LOADING_WORD = pattern(CONFIG.loadingWord);
const LOADING_CLASS = pattern(CONFIG.loadingClass);
const DECLARED_BUSY = ['[aria-busy="true"]', '[role="progressbar"]:not([aria-valuenow])', "progress:not([value])"];
const MAYBE_BUSY = /load|spin|skeleton|shimmer|placeholder|pulse/i;
const LONGEST_PLACEHOLDER_TEXT = 60;
const NOT_PROSE = "script, style, noscript, template, code, pre, textarea, option";

function* textNodes() {
  for (const root of liveRoots()) {
    const walker = contentOf(root) && document.createTreeWalker(contentOf(root), NodeFilter.SHOW_TEXT);
    while (walker?.nextNode()) yield walker.currentNode;
  }
}

const namesOf = (element) => `${getAttribute.call(element, "class")} ${getAttribute.call(element, "id")}`;
const suspects = { seenAt: -1, elements: [] };

// A regular expression is several times faster here than `[class*=… i]` selectors are.
function maybeBusy() {
  if (suspects.seenAt !== changes.count) {
    const named = queryAll("*").filter((element) => MAYBE_BUSY.test(namesOf(element)));
    suspects.elements = [...new Set([...queryAll(...DECLARED_BUSY), ...named])];
    suspects.seenAt = changes.count;
  }
  return suspects.elements;
}

function placeholders() {
  const found = maybeBusy().filter((element) => {
    if (element.matches(DECLARED_BUSY.join())) return true;
    const names = namesOf(element);
    return LOADING_CLASS.test(names.replace(/([a-z])([A-Z])/g, "$1-$2"))
      && !element.matches("img, picture, iframe, input, a, button, section[id]")
      && !element.querySelector("a, button, input")
      && (!wordsOf(element) || (wordsOf(element).length < LONGEST_PLACEHOLDER_TEXT && LOADING_WORD.test(element.textContent)));
  });
  if (LOADING_WORD.test(changes.text)) {
    for (const node of textNodes()) {
      const holder = node.length < 200 && LOADING_TEXT.test(node.data.trim()) && parentOf(node);
      if (holder && !holder.closest(`${NOT_PROSE}, a`) && (holder === document.body || wordsOf(holder).length < LONGEST_PLACEHOLDER_TEXT)) found.push(holder);
    }
  }
  return found.filter(isShown);
}

function isInView(element) {
  const box = element.getBoundingClientRect();
  return box.bottom > 0 && box.right > 0 && box.top < innerHeight && box.left < innerWidth;
}

function isBlank() {
  for (const node of textNodes()) {
    const holder = node.data.trim() && parentOf(node);
    if (holder && !holder.closest("script, style, noscript")) {
      if (holder.checkVisibility() || styleOf(holder).display === "contents") return false;
    }
  }
  return !queryAll("img, canvas, video, iframe, frame, input, embed, object").some(isShown);
}

// An empty container with a name is probably about to be filled.
const isHollow = () => queryAll(":is(div, span, p, main, section, article, ul, ol, tbody, table, h1, h2):is([id], [class], main, ul, tbody, h1)")
  .some((element) => !element.childElementCount && !shadowOf(element) && wordsOf(element).length < 2 && element.checkVisibility());

// What shows that the page is not ready, as a name that is the same on its sister pages.
function unfinishedSign() {
  const all = placeholders();
  const seen = all.find(isInView);
  const name = seen && `${seen.localName}.${seen.getAttribute("class") ?? ""}`;
  return { sign: name ?? (isBlank() ? "blank" : null), anyPlaceholder: all.length > 0 };
}
