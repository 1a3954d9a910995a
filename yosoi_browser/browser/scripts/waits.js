// What the page has asked for and not yet got. How long each is worth is decided in waiting/wait_limits.py.

const BACKGROUND_URL = pattern(CONFIG.backgroundUrl);
const isThirdPartyTracker = (url) => BACKGROUND_URL.test(url) && !BACKGROUND_URL.test(location.href);
const REPEATS_OF_A_POLL = 3;
const REPEATS_OF_ANY_CALL = 30;
const BODY_READERS = ["json", "text", "arrayBuffer", "blob", "bytes", "formData"];

const waits = new Set();
const requests = { started: 0, repeats: new Map(), growths: 0, addresses: new Set(), stream: null };
const answered = new Set(); // since settling last began
const everAnswered = new Set();
const channels = { opened: 0, workers: 0, messages: 0 };
const unrunScripts = new Map(); // by URL, when each will surely have been compiled
const runScripts = new Set();

function addressOf(view, url) {
  try {
    const parsed = new URL(url, view.document.baseURI);
    return parsed.host ? `${parsed.protocol}//${parsed.host}${parsed.pathname}` : parsed.protocol;
  } catch {
    return "";
  }
}

// Starts a wait, and returns the function that ends it.
function beginWait(view, kind, address) {
  if (isThirdPartyTracker(address)) return () => {};
  const wait = { owner: view.document, kind, address, since: realNow() };
  waits.add(wait);
  return () => {
    if (!waits.delete(wait)) return;
    for (const names of [answered, everAnswered]) names.add(`${kind} ${address}`);
    channels.messages++;
    wake?.();
  };
}

function waitForPromise(view, kind, address, promise) {
  const end = beginWait(view, kind, address);
  promise.then(end, end);
  return promise;
}

// A call is a poll once it has been repeated with nothing to show for it.
function isPoll(address, url, body) {
  requests.started++;
  requests.addresses.add(address);
  const call = url + (typeof body === "string" ? body.slice(0, 2000) : "");
  const exact = call.replace(/\d{10,}|0\.\d{6,}/g, "");
  const loose = "~" + call.replace(/\d+/g, "");
  if (requests.repeats.has(loose) && requests.growths !== growths()) {
    requests.growths = growths();
    requests.repeats.clear();
  }
  const count = (key) => requests.repeats.set(key, (requests.repeats.get(key) ?? 0) + 1).get(key);
  // Calls made side by side are a batch, however alike they are.
  if ([...waits].some((wait) => wait.address === address && realNow() - wait.since < 20)) return false;
  const [same, alike] = [count(exact), count(loose)];
  const timed = startedByTimer() && !/\d/.test(new URL(address || "x:").pathname.slice(-4));
  return same > REPEATS_OF_A_POLL || alike > (timed ? REPEATS_OF_A_POLL * 2 : REPEATS_OF_ANY_CALL);
}

function watchRequests(view) {
  const awaited = new WeakMap(); // a response or an XMLHttpRequest, to what we know of it
  intercept(view, "fetch", (proceed, [resource, options]) => {
    const promise = proceed();
    const url = `${resource?.url ?? resource}`;
    const address = addressOf(view, url);
    if (isPoll(address, url, options?.body) || options?.keepalive) return promise;
    promise.then((response) => awaited.set(response, address), () => {});
    return waitForPromise(view, "request", address, promise);
  });
  const response = view.Response.prototype;
  for (const name of BODY_READERS) {
    intercept(response, name, (proceed, _, self) =>
      awaited.has(self) ? waitForPromise(view, "request", awaited.get(self), proceed()) : proceed());
  }
  intercept(response, "clone", (proceed, _, self) => {
    const copy = proceed();
    if (awaited.has(self)) awaited.set(copy, awaited.get(self));
    return copy;
  });
  const body = getter(view.Response, "body");
  Object.defineProperty(response, "body", {
    get() {
      if (awaited.has(this)) {
        const events = this.headers.get("content-type")?.includes("event-stream");
        requests.stream = [events ? "socket" : "stream", awaited.get(this)];
      }
      return body.call(this);
    },
  });
  intercept(view.ReadableStreamDefaultReader.prototype, "read", (proceed) =>
    requests.stream ? waitForPromise(view, ...requests.stream, proceed()) : proceed());

  const xhr = view.XMLHttpRequest.prototype;
  intercept(xhr, "open", (proceed, [, url], self) => {
    awaited.get(self)?.end?.();
    awaited.set(self, { url: `${url}` });
    return proceed();
  });
  intercept(xhr, "send", (proceed, [sent], self) => {
    const result = proceed();
    const call = awaited.get(self);
    const address = call && addressOf(view, call.url);
    if (call && self.readyState !== 4 && !isPoll(address, call.url, sent)) {
      call.end = beginWait(view, "request", address);
      self.addEventListener("loadend", () => self.readyState % 4 === 0 && call.end());
    }
    return result;
  });
}

// A socket or a worker is waited for from its start, and from each message to it, to its answer.
function watchChannels(view) {
  const asking = new WeakMap();
  const watch = (kind, channel, url) => {
    const address = addressOf(view, url);
    let end = beginWait(view, kind, address);
    channels.opened++;
    channels.workers += kind === "worker";
    requests.addresses.add(address);
    asking.set(channel, () => {
      const earlier = end;
      end = beginWait(view, kind, address);
      earlier();
    });
    for (const event of ["message", "error", "close"]) channel.addEventListener(event, () => end());
    for (const name of ["close", "terminate"]) intercept(channel, name, (proceed) => (end(), proceed()));
  };
  for (const [name, kind] of [["WebSocket", "socket"], ["EventSource", "socket"], ["Worker", "worker"], ["SharedWorker", "worker"]]) {
    intercept(view, name, (proceed, [url]) => {
      const channel = proceed();
      watch(kind, channel.port ?? channel, url);
      return channel;
    });
  }
  // React's scheduler also works through a message port.
  for (const [type, name] of [["WebSocket", "send"], ["Worker", "postMessage"], ["MessagePort", "postMessage"]]) {
    intercept(view[type]?.prototype, name, (proceed, _, self) => {
      channels.messages++;
      asking.get(self)?.();
      return proceed();
    });
  }
}

function watchLocalWork(view) {
  const promising = [
    [view.WebAssembly, ["compile", "compileStreaming", "instantiate", "instantiateStreaming"]],
    [view.SubtleCrypto?.prototype, ["decrypt", "deriveBits", "deriveKey", "digest", "generateKey"]],
    [view.CacheStorage?.prototype, ["open", "match"]],
    [view.Cache?.prototype, ["match"]],
  ];
  for (const [owner, names] of promising) {
    for (const name of names) intercept(owner, name, (proceed) => waitForPromise(view, "work", name, proceed()));
  }
  const until = (events) => (proceed) => {
    const job = proceed();
    const end = beginWait(view, "work", "database");
    for (const event of events) job.addEventListener(event, end);
    return job;
  };
  intercept(view.IDBFactory?.prototype, "open", until(["success", "error", "blocked"]));
  intercept(view.IDBDatabase?.prototype, "transaction", until(["complete", "abort"]));
}

// A script that has arrived is compiled on another thread, and an import() reports neither step.
const arrivals = new PerformanceObserver((list) => noteArrivals(list.getEntries()));

function noteArrivals(entries) {
  for (const entry of entries) {
    if (entry.initiatorType === "script" || /\.m?js(\?|$)/.test(entry.name)) {
      unrunScripts.set(entry.name, realNow() + 30 + entry.decodedBodySize / 5000);
    }
  }
}

function watchScripts() {
  arrivals.observe({ type: "resource" });
  document.addEventListener("load", (event) => runScripts.add(event.target.src), true);
  document.addEventListener("DOMContentLoaded", () => {
    arrivals.takeRecords();
    unrunScripts.clear();
  });
}

function isCompiling() {
  noteArrivals(arrivals.takeRecords());
  for (const [url, until] of unrunScripts) {
    if (runScripts.has(url) || realNow() > until || isThirdPartyTracker(url)) unrunScripts.delete(url);
  }
  return unrunScripts.size > 0;
}
