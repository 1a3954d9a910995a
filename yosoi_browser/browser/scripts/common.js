// The files of this folder are joined into one function (see page_script.py), which runs before
// the page's own scripts. `CONFIG` and `LATE` come from there. LATE means that the page was
// already running: it is then only looked at, and nothing in it is replaced.

// Pages overwrite globals and forms shadow properties, so the originals are kept here.
const { Map, Set, WeakMap, Promise, Reflect, Object, Math, URL, Event, MutationObserver } = window;
const realNow = performance.now.bind(performance);
const realTimeout = setTimeout.bind(window);
const realClear = clearTimeout.bind(window);
const realFrame = requestAnimationFrame.bind(window);
const postTask = window.scheduler?.postTask?.bind(scheduler);
const stopLoading = stop.bind(window);
const styleOf = getComputedStyle.bind(window);
const getter = (type, name) => Object.getOwnPropertyDescriptor(type.prototype, name).get;
const pattern = (source) => new RegExp(source, "i");

const shadowRoots = new WeakMap(); // by host, closed ones too
const innerRoots = new Set(); // shadow roots and the documents of frames that we can reach
const foreignFrames = []; // elements of the frames that we cannot
const openShadowRoot = getter(Element, "shadowRoot");
const shadowOf = (element) => shadowRoots.get(element) ?? openShadowRoot.call(element);

function liveRoots() {
  for (const root of innerRoots) {
    if (root.host ? !root.ownerDocument.defaultView : !root.defaultView) innerRoots.delete(root);
  }
  return [document, ...[...innerRoots].filter((root) => root.isConnected)];
}

// Several simple selectors, one by one, are much faster than a list of them.
function queryAll(...selectors) {
  const found = [];
  for (const root of liveRoots()) {
    for (const selector of selectors) {
      const matches = root.querySelectorAll(selector);
      for (let index = 0, count = matches.length; index < count; index++) found.push(matches[index]);
    }
  }
  return found;
}

const contentOf = (root) => (root.host ? root : root.body);
const wordsOf = (node) => node.textContent.replace(/\s+/g, " ").trim();
const parentOf = (node) => node.parentElement ?? node.getRootNode().host ?? null;

function isShown(element) {
  if (!element.checkVisibility({ visibilityProperty: true, opacityProperty: true })) return false;
  const box = element.getBoundingClientRect();
  return box.width > 1 && box.height > 1;
}

// Replaces a method or a constructor. `around(proceed, args, self)` gives the result.
function intercept(owner, name, around) {
  const original = owner?.[name];
  if (typeof original !== "function") return;
  owner[name] = new Proxy(original, {
    apply: (target, self, args) => around((given = args) => Reflect.apply(target, self, given), args, self),
    construct: (target, args, type) => around((given = args) => Reflect.construct(target, given, type), args),
  });
  if (original.prototype?.constructor === original) original.prototype.constructor = owner[name];
}
