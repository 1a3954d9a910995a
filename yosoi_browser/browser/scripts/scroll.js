// Scrolls a screen at a time, and presses "load more".

const LOAD_MORE = pattern(CONFIG.loadMore);
const pressed = new WeakMap(); // a button, to what the page said when it was last pressed
let stepsTaken = 0;
const scrollSteps = () => stepsTaken;

function scrollers() {
  const inner = queryAll("body *, :host *").filter((element) =>
    element.scrollHeight > element.clientHeight + 4 && element.clientHeight >= 80
    && /auto|scroll/.test(styleOf(element).overflowY) && !element.matches("textarea, select, pre"));
  const pages = liveRoots().map((root) => root.scrollingElement).filter(Boolean);
  return [...inner, ...(document.body && /auto|scroll/.test(styleOf(document.body).overflowY) ? [document.body] : []), ...pages];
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
  saveRows(button, Infinity);
  hasPressedMore = true;
  button.click();
  return true;
}

function roomBelow(scroller) {
  const screen = Math.min(scroller.clientHeight, innerHeight);
  return Math.min(screen * 0.8, scroller.scrollHeight - scroller.clientHeight - scroller.scrollTop);
}

function scrollDown(scroller) {
  const [before, distance] = [scroller.scrollTop, roomBelow(scroller)];
  if (distance < 1) return false;
  saveRows(scroller, distance);
  scroller.scrollTo({ top: before + distance, behavior: "instant" });
  return scroller.scrollTop >= before + 1;
}

// A list within a row has to be read to its end before the row is scrolled away.
function innermostFirst(elements) {
  const depthOf = (element) => (element ? 1 + depthOf(parentOf(element)) : 0);
  const depths = new Map(elements.map((element) => [element, depthOf(element)]));
  return elements.toSorted((one, other) => depths.get(other) - depths.get(one));
}

function rewindScrollers(all) {
  const midway = all.filter((scroller) => midwayScrollers.has(scroller));
  midwayScrollers.clear();
  for (const scroller of midway) scroller.scrollTo({ top: 0, behavior: "instant" });
  return midway.length > 0;
}

// Goes on for as long as the page takes no notice, since there is then nothing to wait for.
async function scrollWhileIdle(scroller) {
  const activity = () => [changes.count, requests.started, channels.messages, timers.size, frames.pending.size].join();
  const [before, end] = [activity(), realNow() + LONGEST_LOOK];
  do {
    await nextFrame();
    await queuedTasks();
  } while (activity() === before && realNow() < end && scrollDown(scroller));
}

// Takes one step. `moved` is false when all has been seen; `height` grows as lists load more.
async function scrollStep() {
  growths();
  lookAtRows();
  turn.drawn = -1;
  const all = scrollers();
  const height = all.reduce((sum, scroller) => sum + scroller.scrollHeight, 0);
  if (rewindScrollers(all)) return { moved: true, height, isNearTheEnd: false };
  const scroller = innermostFirst(all).find(scrollDown);
  if (scroller && !matchesMedia("(scripting: none)").matches) await scrollWhileIdle(scroller);
  const isNearTheEnd = !scroller || scroller.scrollHeight - scroller.scrollTop < 4 * innerHeight;
  const moved = Boolean(scroller) || pressLoadMore();
  stepsTaken += moved;
  return { moved, height, isNearTheEnd };
}
