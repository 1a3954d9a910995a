// Installs the watchers, and offers the rest to Python as `window.__yosoi__`.

function watch(view) {
  intercept(view.Element.prototype, "attachShadow", (proceed) => {
    const root = proceed();
    observeRoot(root);
    return root;
  });
  const parsers = [[view.Document, "parseHTMLUnsafe"], [view.Document.prototype, "write"]];
  for (const type of [view.Element, view.ShadowRoot]) parsers.push([type.prototype, "setHTMLUnsafe"]);
  for (const [owner, name] of parsers) intercept(owner, name, (proceed) => ((parsedUnsafely = true), proceed()));
  observeRoot(view.document);
  watchTimers(view);
  watchRequests(view);
  watchChannels(view);
  watchLocalWork(view);
  if (view === window) watchIntersections(view);
  if (!CONFIG.images) watchImages(view);
}

// Stills the page and wipes what a tab keeps from one page to the next.
function leave() {
  const wipe = () => {
    window.name = "";
    try {
      sessionStorage.clear();
    } catch {} // an error page has none
  };
  for (const timer of timers) timer.cancel();
  frames.stopped = true;
  observer.disconnect();
  wipe();
  addEventListener("pagehide", wipe);
}

// Goes to `url` as the application's own router would on "back".
function moveTo(url) {
  const oldURL = location.href;
  forgetRows();
  shownBeforeStep = [];
  history.pushState(null, "", url);
  dispatchEvent(new PopStateEvent("popstate", { state: null }));
  if (oldURL.split("#")[0] === location.href.split("#")[0]) {
    dispatchEvent(new HashChangeEvent("hashchange", { oldURL, newURL: location.href }));
  }
}

// Visits a route only so that the application puts away what it shows.
async function passThrough(url) {
  moveTo(url);
  for (let turns = 0; turns < MAX_RESTLESS_TURNS && !(await staysStill(false)); turns++);
}

function reachableParent() {
  try {
    return window === parent || LATE ? null : parent.__yosoi__;
  } catch {
    return null; // another origin
  }
}

// A frame of the same origin shares its parent's watch, so that one look covers both.
const shared = reachableParent();
const foreignFrame = (index) => foreignFrames[index];
const api = shared ?? { watch, settle, snapshot, scrollStep, scrollSteps, beforeStep, moveTo, passThrough, leave, observeRoot, foreignFrame, queryAll };
Object.defineProperty(window, "__yosoi__", { value: api });
if (LATE) observeRoot(document);
else api.watch(window);
if (!LATE && !shared) {
  watchLoading();
  watchScripts();
  watchRefusedFiles();
}
