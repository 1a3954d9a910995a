// Timers are not waited for but hurried: when nothing else is going on, the next one is run at
// once and the page's clocks jump to match. A timer that keeps coming back is run only for as long
// as it may be leading somewhere.

const LONGEST_DELAY = 5000;
const LONGEST_DELAY_IF_UNFINISHED = 20000;
const MAX_RUNS = { silent: 50, changing: 10, requesting: 3 }; // in a row, without growth
const MAX_GROWING_RUNS = { silent: 200, changing: 200, requesting: 12 };
const MAX_IDLE_FRAMES = 20;

const timers = new Set();
const seriesByKey = new Map();
const skew = { clock: 0, date: 0 };
const frames = { pending: new Set(), callbacks: new Map(), count: 0, growths: 0, stopped: false };
let hasReadTheDate = false;
let lastTimerRun = -Infinity;
let hurried = null; // the last timer that was hurried, until its effects have been judged

const clock = () => realNow() + skew.clock;
const startedByTimer = () => realNow() - lastTimerRun < 2;

function watchTimers(view) {
  const byId = new Map();
  const clear = view.clearTimeout.bind(view);
  for (const [name, repeats] of [["setTimeout", false], ["setInterval", true]]) {
    intercept(view, name, (proceed, [action, wanted, ...args]) => {
      const callback = typeof action === "function" ? action : () => view.eval(action);
      const delay = Math.max(0, wanted | 0);
      const timer = { view, owner: view.document, callback, delay, due: clock() + delay };
      timer.cancel = () => (clear(id), byId.delete(id), timers.delete(timer));
      timer.run = () => {
        if (repeats) timer.due = clock() + delay;
        else timer.cancel();
        lastTimerRun = Infinity;
        try {
          Reflect.apply(callback, view, args);
        } finally {
          lastTimerRun = realNow();
        }
      };
      const id = proceed([timer.run, delay]);
      byId.set(id, timer);
      timers.add(timer);
      return id;
    });
  }
  for (const name of ["clearTimeout", "clearInterval"]) {
    intercept(view, name, (proceed, [id]) => void (byId.get(+id)?.cancel() ?? proceed()));
  }
  watchFrameCallbacks(view, "requestAnimationFrame", "cancelAnimationFrame");
  watchFrameCallbacks(view, "requestIdleCallback", "cancelIdleCallback");
  // Debouncers read the time when their timer fires, and start over if it is too early.
  intercept(view.performance, "now", (proceed) => proceed() + skew.clock);
  // A recording or a replay has to see each reading as the page gets it, so it adds the jumps itself.
  const followJumps = view.Date[Symbol.for("yosoi.followJumps")];
  if (followJumps) return followJumps(() => Math.ceil(skew.date));
  intercept(view.Date, "now", (proceed) => {
    hasReadTheDate = true;
    return proceed() + Math.ceil(skew.date);
  });
  const date = view.Date;
  intercept(view, "Date", (proceed, args) => proceed(args.length ? args : [date.now()]));
}

function watchFrameCallbacks(view, request, cancel) {
  const counted = view === window; // a frame that is out of sight is never drawn
  const cancelForReal = view[cancel]?.bind(view);
  const forget = (id) => (frames.pending.delete(request + id), frames.callbacks.delete(request + id));
  intercept(view, request, (proceed, [callback, options]) => {
    if (typeof callback !== "function") return proceed();
    const run = (time) => {
      if (counted) forget(id);
      if (!frames.stopped) callback(typeof time === "number" ? time + skew.clock : time);
    };
    const id = proceed([run, options]);
    if (counted) frames.pending.add(request + id);
    if (counted && request === "requestAnimationFrame") frames.callbacks.set(request + id, { run: () => frames.callbacks.has(request + id) && (cancelForReal(id), run(realNow())) });
    return id;
  });
  intercept(view, cancel, (proceed, [id]) => (counted && forget(id), proceed()));
}

// Whether to let another frame be drawn for the page's own frame callbacks.
function wantsFrame() {
  if (!frames.pending.size) return false;
  if (frames.growths !== growths()) Object.assign(frames, { count: 0, growths: growths() });
  return frames.count++ < MAX_IDLE_FRAMES;
}

// Timers with the same code and a like delay count as one that repeats.
function seriesOf(timer) {
  timer.source ??= Function.prototype.toString.call(timer.callback);
  const key = Math.round(Math.log2(timer.delay + 1)) + timer.source;
  if (!seriesByKey.has(key)) seriesByKey.set(key, { kind: "silent", runs: 0, idleRuns: 0 });
  return seriesByKey.get(key);
}

function judgeHurriedTimer() {
  if (!hurried) return;
  const { series, before } = hurried;
  if (requests.started > before.requests) series.kind = "requesting";
  else if (changes.count > before.changes && series.kind === "silent") series.kind = "changing";
  series.idleRuns = growths() > before.growths ? 0 : series.idleRuns + 1;
  hurried = null;
}

function nextTimer(longestDelay) {
  let next = null;
  for (const timer of timers) {
    if (!timer.owner.defaultView) timers.delete(timer);
    else if (timer.delay <= longestDelay && (!next || timer.due < next.due)) {
      const { kind, runs, idleRuns } = seriesOf(timer);
      const hopeful = idleRuns < MAX_RUNS[kind] && (idleRuns + 1) * timer.delay <= longestDelay;
      // Steps of one job often share their code, so a few are run whatever they add up to.
      const early = kind !== "changing" && idleRuns < MAX_RUNS.requesting;
      if ((hopeful || early) && runs < MAX_GROWING_RUNS[kind]) next = timer;
    }
  }
  return next;
}

function hurry(timer) {
  const series = seriesOf(timer);
  const jump = Math.max(0, timer.due - clock());
  skew.clock += jump;
  skew.date += jump;
  series.runs++;
  hurried = { series, before: { requests: requests.started, changes: changes.count, growths: growths() } };
  try {
    timer.run();
  } catch (error) {
    timer.view.reportError(error);
  }
}

// Whether a timer was still adding to the page when we stopped running it.
const isStillGrowing = () => [...timers].some((timer) => {
  const { kind, runs, idleRuns } = seriesOf(timer);
  return runs >= MAX_GROWING_RUNS[kind] && idleRuns === 0;
});

// Content may be waiting for the end of a transition.
function finishAnimations() {
  const ending = liveRoots().flatMap((root) => root.getAnimations()).filter((animation) =>
    animation.playState === "running" && animation.playbackRate
    && animation.timeline === document.timeline
    && animation.effect?.getComputedTiming().endTime <= LONGEST_DELAY);
  for (const animation of ending) animation.finish();
  return ending.length > 0;
}
