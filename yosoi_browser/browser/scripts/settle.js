// One look at whether the page is done. settling.py calls it until it is.

const LONGEST_LOOK = 500;
const LOAD_EVENT_GRACE = 1500;
const MAX_RESTLESS_TURNS = 12;
const LONGEST_REFRESH_SECONDS = 5;
const SHORTEST_REAL_PAGE = 500; // characters; a page that only forwards has fewer
const matchesMedia = matchMedia.bind(window);
const turn = { drawn: -1, restless: 0, growths: 0, animations: 0, begunAt: 0, parsedAt: LATE ? 0 : null };

const within = (milliseconds, start) => new Promise((resolve) => {
  const timer = realTimeout(resolve, milliseconds);
  start(() => (realClear(timer), resolve()));
});
// This runs after every task that is queued, so a busy machine delays it as much as the page.
const queuedTasks = () => within(250, (done) =>
  postTask ? postTask(done, { priority: "background" }) : realTimeout(done, 4));
const nextFrame = () => within(window === top && !document.hidden ? 1000 : 50, realFrame);
const hasRealContent = () => (document.body?.innerText.length ?? 0) >= SHORTEST_REAL_PAGE;

function watchLoading() {
  const parsed = () => {
    turn.parsedAt ??= realNow();
    wake?.();
  };
  addEventListener("DOMContentLoaded", parsed, true);
  addEventListener("load", parsed);
  // A reader would have had seconds with this page before it reloaded or moved on by itself.
  window.navigation?.addEventListener("navigate", (event) => {
    if (!turn.looking || event.destination.sameDocument) return;
    // One reload may be how a site sets its cookie. A second means that it does so for ever.
    const reloadsAgain = event.destination.url === location.href && window.navigation.activation?.from?.url === location.href && window.navigation.activation.navigationType !== "push";
    if (reloadsAgain ? skew.date > 200 : skew.date > 2000 && hasRealContent()) event.preventDefault();
  });
}

function isLoading() {
  if (document.readyState === "complete") return false;
  return turn.parsedAt === null || realNow() - turn.parsedAt < LOAD_EVENT_GRACE;
}

function followRefresh() {
  const content = document.querySelector('meta[http-equiv="refresh" i]')?.content ?? turn.refreshHeader ?? "";
  const [, seconds, target] = /^\s*([\d.]+)\s*[;,]\s*(?:url\s*=\s*)?['"]?([^'"]+)/i.exec(content) ?? [];
  if (!target || turn.refreshed || seconds > LONGEST_REFRESH_SECONDS || (seconds > 2 && hasRealContent())) return false;
  const url = URL.canParse(target, document.baseURI) && new URL(target, document.baseURI);
  if (!url || !/^https?:/.test(url.protocol) || url.href === location.href) return false;
  turn.refreshed = true;
  if (seconds > 0) location.replace(url);
  return true;
}

// Frames that run no script of ours, and shadow roots that the parser made, are found by looking.
function findInnerRoots() {
  foreignFrames.length = 0;
  let loading = false;
  for (const root of liveRoots()) findShadowRoots(root);
  for (const element of queryAll("iframe, frame")) {
    const inner = element.contentDocument;
    if (inner && !innerRoots.has(inner)) observeRoot(inner);
    if (!inner && !isThirdPartyTracker(element.src)) foreignFrames.push(element);
    loading ||= inner?.readyState === "loading";
  }
  return loading;
}

function findShadowRoots(root) {
  const elements = root.querySelectorAll("*");
  for (let index = 0, count = elements.length; index < count; index++) {
    const shadow = elements[index].shadowRoot;
    if (shadow && !innerRoots.has(shadow)) {
      observeRoot(shadow);
      findShadowRoots(shadow);
    }
  }
}

function activeWaits(ignored) {
  for (const wait of waits) if (!wait.owner.defaultView) waits.delete(wait);
  return [...waits].filter((wait) => !ignored.includes(`${wait.kind} ${wait.address}`));
}

// Lets the page run what it has queued and be drawn. True if that left it as it was.
async function staysStill(draw) {
  const before = changes.count + channels.messages;
  await queuedTasks();
  const animating = draw && wantsFrame();
  const calm = before === changes.count + channels.messages;
  if (animating || (draw && calm && turn.drawn !== changes.count)) {
    turn.drawn = changes.count;
    await nextFrame();
    await queuedTasks();
    await queuedTasks(); // observers of size and visibility report in a task after the frame
    if (frames.pending.size && frames.count < MAX_IDLE_FRAMES) return false;
  }
  if (before === changes.count + channels.messages) return true;
  if (turn.growths !== growths()) Object.assign(turn, { restless: 0, growths: growths() });
  return ++turn.restless > MAX_RESTLESS_TURNS;
}

function timerToHurry(wanting) {
  // An unfinished page may be listening to a channel, and its timers be that wait's time-outs.
  const listening = channels.opened > 0 && realNow() - turn.begunAt < LONGEST_DELAY;
  const usual = nextTimer(LONGEST_DELAY);
  const ifUnfinished = nextTimer(listening ? 1000 : LONGEST_DELAY_IF_UNFINISHED);
  // Judging how the page looks is slow, so it is done only where it decides something.
  return usual !== ifUnfinished && (wanting || unfinishedSign().sign !== null) ? ifUnfinished : usual;
}

// Returns why the look ended: "quiet", "timers" (only they are left), "busy" or "too_large".
async function look({ ignored, mayHurry, wanting }) {
  const end = realNow() + LONGEST_LOOK;
  let repeating = false;
  while (realNow() < end) {
    if (isLoading() || activeWaits(ignored).length) {
      await nextEvent(Math.min(250, end - realNow()));
      continue;
    }
    if (isCompiling()) {
      await nextEvent(10);
      continue;
    }
    if (!(await staysStill(!repeating)) || activeWaits(ignored).length || isCompiling()) continue;
    if (growths() && isTooLarge()) break;
    if (LATE) return "quiet";
    judgeHurriedTimer();
    if (pretendImagesLoaded()) continue;
    if (mayHurry && hurryCount()) {
      repeating = true;
      continue;
    }
    if (!mayHurry && figures.seen !== figures.changes) return "timers";
    const timer = timerToHurry(wanting);
    if (timer) {
      if (!mayHurry) return "timers";
      const scripts = document.scripts.length;
      repeating = seriesOf(timer).runs > 0;
      hurry(timer);
      // Only the caller can see whether code is now on its way.
      if (document.scripts.length > scripts || timer.source.includes("import(")) return "timers";
    } else if (repeating) repeating = false;
    else if (turn.animations < 3 && finishAnimations()) Object.assign(turn, { drawn: -1, animations: turn.animations + 1 });
    else if (followRefresh()) await nextEvent(LONGEST_LOOK);
    else if (findInnerRoots() && realNow() - turn.begunAt < LONGEST_DELAY) await nextEvent(10);
    else if (growths() && !refuseConsent() && !(await wakeWhatWaits())) return "quiet";
  }
  return growths() && isTooLarge() ? "too_large" : "busy";
}

const isTooLarge = () => changes.elements > CONFIG.maxElements || changes.text.length > CONFIG.maxCharacters;

async function settle(options) {
  const scriptless = matchesMedia("(scripting: none)").matches; // then no timer of ours fires either
  if (options.begin) begin();
  turn.looking = true;
  turn.refreshHeader = options.refreshHeader;
  if (options.pause && !scriptless) await nextEvent(options.pause);
  if (scriptless) changes.count++; // nothing reports its changes
  const parsed = scriptless ? document.readyState !== "loading" : null;
  const state = scriptless ? (parsed ? "quiet" : "busy") : await look(options);
  turn.looking = false;
  if (state === "too_large" && !LATE) stopLoading();
  if (LATE || scriptless) findInnerRoots();
  growths();
  const open = [...waits].map(({ kind, address, since }) => [kind, address, (realNow() - since) / 1000]);
  const doubtful = open.length > 0 || options.waitingOutside;
  return {
    state,
    waits: open,
    answered: [...answered],
    everAnswered: open.length ? [...everAnswered] : [],
    late: LATE,
    parsed: parsed ?? turn.parsedAt !== null,
    scriptless,
    ...(state === "quiet" || doubtful ? unfinishedSign() : {}),
    hollow: doubtful && isHollow(),
    alive: LATE || timers.size + channels.opened + frames.pending.size + foreignFrames.length > 0,
    growing: isStillGrowing(),
    changes: changes.count,
    growths: changes.growths,
    elements: changes.elements,
    foreignFrames: foreignFrames.length,
    ownAddresses: channels.workers ? [...requests.addresses] : null,
  };
}

// What was given up on before a click, a scroll or a move may matter again after it.
function begin() {
  Object.assign(turn, { restless: 0, animations: 0, begunAt: realNow() });
  frames.count = skew.date = images.rounds = figures.steps = figures.wakings = 0;
  seriesByKey.clear();
  answered.clear();
  requests.repeats.clear();
  forgetPeak();
}
