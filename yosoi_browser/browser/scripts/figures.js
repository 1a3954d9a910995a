// Figures that count up, and images that load as they come into view, are brought to their end.
const MAX_RECORDS_READ = 60;
const LONGEST_FIGURE = 24;
const MAX_COUNTING_STEPS = 1000;
const STEPS_OF_A_PAUSE = 12; // an eased count shows one number for a while before its last
const COUNTING_STEP = 100; // milliseconds
const LONGEST_COUNT = 10000;
const MAX_WAKINGS = 3;
const AT_ZERO = /^\W{0,3}0(?:[.,]0+)?\W{0,3}[a-z]?\W?$/i;
const COUNTER = '[data-count], [data-target], [data-to], [data-end], [data-number], [class*="counter"], [class*="countup" i], [class*="count-up"]';

const figures = { last: new WeakMap(), changes: 0, seen: 0, steps: 0, pause: Infinity, wakings: 0 };
const watchers = new Map(); // the page's IntersectionObservers: the callback and targets of each
const visited = new WeakSet();

function noteFigures(records) {
  for (const { type, target } of records.length > MAX_RECORDS_READ ? [] : records) {
    const holder = type === "characterData" ? target.parentElement : target;
    if (type === "attributes" || !holder || holder.childElementCount) continue;
    const text = holder.textContent;
    if (text.length > LONGEST_FIGURE || !/\d/.test(text) || /\d:\d/.test(text)) continue;
    const before = figures.last.get(holder);
    figures.last.set(holder, text);
    figures.changes += before !== undefined && before !== text;
  }
}

// Takes a running count one step further, without waiting for a frame or a timer.
function hurryCount() {
  figures.pause = figures.seen === figures.changes ? figures.pause + 1 : 0;
  figures.seen = figures.changes;
  if (figures.pause > STEPS_OF_A_PAUSE || figures.steps >= MAX_COUNTING_STEPS) return false;
  const quick = [...timers].filter((timer) => timer.delay <= COUNTING_STEP && timer.owner.defaultView);
  if (!quick.length && !frames.callbacks.size) return false;
  // A count by steps needs no more time, and one that never ends must not carry the clock away.
  if (++figures.steps * COUNTING_STEP <= LONGEST_COUNT) {
    skew.clock += COUNTING_STEP;
    skew.date += COUNTING_STEP;
  }
  for (const next of [...frames.callbacks.values(), ...quick]) {
    try {
      if (!quick.includes(next) || timers.has(next)) next.run(); // an earlier one may have cancelled it
    } catch (error) {
      reportError(error);
    }
  }
  return true;
}

function watchIntersections(view) {
  intercept(view, "IntersectionObserver", (proceed, [callback]) => {
    const watcher = proceed();
    watchers.set(watcher, { callback, targets: new Set() });
    return watcher;
  });
  const type = view.IntersectionObserver?.prototype;
  intercept(type, "observe", (proceed, [target], self) => (watchers.get(self)?.targets.add(target), proceed()));
  intercept(type, "unobserve", (proceed, [target], self) => (watchers.get(self)?.targets.delete(target), proceed()));
  intercept(type, "disconnect", (proceed, _, self) => (watchers.get(self)?.targets.clear(), proceed()));
}

const isAtZero = (element) => !element.childElementCount && AT_ZERO.test(element.textContent.trim());

// A list's sentinel is neither, so no further page of a list is loaded.
function awaitsAReader(target) {
  if (target.closest("a") && !target.matches("img, picture")) return false;
  if (target.getElementsByTagName("*").length > MAX_RECORDS_READ || target.querySelector("a")) return false;
  const parts = [target, ...target.querySelectorAll("*")];
  const image = parts.find((part) => part.localName === "img");
  // One that names its address in an attribute can be read as it is.
  const lacksImage = image && parts.length < 6 && !/ data-[\w-]*(?:src|original|lazy)[\w-]*=/.test(image.outerHTML);
  return lacksImage || parts.some(isAtZero);
}

// Tells the page that what waits out of sight has come into view. True if there was any.
async function wakeWhatWaits() {
  if (figures.wakings >= MAX_WAKINGS) return false;
  const isAway = (element) => !visited.has(element) && element.checkVisibility?.() && element.getBoundingClientRect().top >= innerHeight;
  const woken = [];
  for (const [watcher, { callback, targets }] of watchers) {
    const waiting = [...targets].filter((target) => isAway(target) && awaitsAReader(target));
    const entries = waiting.map((target) => {
      const box = target.getBoundingClientRect();
      return { target, isIntersecting: true, intersectionRatio: 1, boundingClientRect: box, intersectionRect: box, rootBounds: box, time: clock() };
    });
    woken.push(...waiting);
    // One at a time, since many callbacks read only their first entry.
    for (const entry of entries) {
      try {
        callback.call(watcher, [entry], watcher);
      } catch (error) {
        reportError(error);
      }
    }
  }
  for (const target of woken) visited.add(target);
  // Older counters listen for scrolling, and say by their names what they are.
  const counters = woken.length || !/0/.test(changes.text) ? [] : queryAll(COUNTER).filter((it) => isAtZero(it) && !it.closest("a, button") && isAway(it));
  const [left, top] = [scrollX, scrollY];
  for (const counter of counters.slice(0, MAX_RECORDS_READ)) {
    visited.add(counter);
    if (isInView(counter)) continue;
    counter.scrollIntoView({ block: "center", behavior: "instant" });
    await nextFrame();
    await queuedTasks();
  }
  if (counters.length) scrollTo({ left, top, behavior: "instant" });
  figures.wakings += woken.length + counters.length > 0;
  return woken.length + counters.length > 0;
}
