// Runs before a page's own scripts, while recording and while replaying. It makes the clock,
// Math.random and crypto.randomUUID give in a replay what they gave when the page was recorded.
//
// Recording leaves the clock alone and notes each reading. Freezing it would be simpler, but
// debouncers and animations then never finish. Readings are kept by the place in the scripts that
// took them, so that the order in which timers and responses interleave does not matter.
({ visits, report }) => {
  const here = (() => {
    try {
      return top.location.href;
    } catch {
      return document.referrer;
    }
  })();
  const visit = visits.find(({ url }) => url === here) ?? visits[0];
  const MAX_LOOK_UPS = 20000;
  const MAX_RUNS = 64;
  const MAX_PLACES = 256;
  const NativeDate = Date;
  const nativeNow = Date.now;
  const sinceLoad = performance.now.bind(performance);
  const later = queueMicrotask.bind(window);

  const hash = (text) => {
    let value = 2166136261;
    for (let i = 0; i < text.length; i++) value = Math.imul(value ^ text.charCodeAt(i), 16777619);
    return value >>> 0;
  };

  const path = location.pathname;
  let lookUps = 0;
  // Lines and columns in a large bundle are slow to work out, so only inline scripts get one.
  // Scrubbing moves the rest of a line, so its column is counted from where the function starts.
  const address = location.href.split("#")[0];
  const describe = (frame) => {
    if (frame.getFileName()?.split("#")[0] !== address) return frame.getFunctionName();
    const line = frame.getLineNumber();
    const start = line === frame.getEnclosingLineNumber() ? frame.getEnclosingColumnNumber() : 0;
    return [frame.getFunctionName(), line, frame.getColumnNumber() - start].join();
  };
  const placeOfCall = (callee) => {
    if (++lookUps > MAX_LOOK_UPS) return null;
    const { prepareStackTrace, stackTraceLimit } = Error;
    const holder = {};
    try {
      Error.prepareStackTrace = (_, frames) => frames.map(describe).join();
      Error.stackTraceLimit = 3;
      Error.captureStackTrace(holder, callee);
      return hash(path + holder.stack).toString(36);
    } finally {
      Object.assign(Error, { prepareStackTrace, stackTraceLimit });
    }
  };

  // For each place, runs of equal readings as [value, count].
  const tape = new Map();
  const unsent = new Map();
  const visitId = String(performance.timeOrigin) + path;
  const note = (place, value) => {
    if (place === null || (!tape.has(place) && tape.size >= MAX_PLACES)) return;
    const runs = tape.get(place) ?? tape.set(place, []).get(place);
    if (runs.at(-1)?.[0] === value) runs.at(-1)[1]++;
    else if (runs.length < MAX_RUNS) runs.push([value, 1]);
    else return;
    if (!unsent.size) later(send);
    unsent.set(place, runs);
  };
  const send = () => {
    const spelt = (runs) => runs.map(([value, n]) => (n > 1 ? `${value}*${n}` : value)).join(" ");
    const readings = Object.fromEntries([...unsent].map(([place, runs]) => [place, spelt(runs)]));
    unsent.clear();
    window[report]?.({ visitId, readings }).catch(() => {});
  };
  const recall = (place) => {
    if (!Object.hasOwn(visit.readings, place)) return undefined;
    if (!tape.has(place)) {
      const runs = visit.readings[place].split(" ").map((run) => run.split("*"));
      tape.set(place, runs.map(([value, count]) => [value, Number(count ?? 1)]));
    }
    const runs = tape.get(place);
    const value = runs[0]?.[0];
    if (runs.length && --runs[0][1] <= 0) runs.shift();
    return value;
  };

  // Settling hurries timers, and says here how far the clock has to jump to match.
  let jumps = () => 0;
  Object.defineProperty(NativeDate, Symbol.for("yosoi.followJumps"), {
    value: (read) => (jumps = read),
  });
  const elapsed = () => sinceLoad() + jumps();
  let lead = 0;
  const readClock = (callee) => {
    const place = placeOfCall(callee);
    if (report) {
      const now = nativeNow() + jumps();
      note(place, now - visit.clock);
      return now;
    }
    const recorded = Number(recall(place));
    if (Number.isNaN(recorded)) return visit.clock + Math.floor(elapsed() + lead);
    lead = Math.max(lead, recorded - elapsed());
    return visit.clock + recorded;
  };
  const traps = {
    construct: (target, values, subclass) =>
      Reflect.construct(target, values.length ? values : [readClock(traps.construct)], subclass),
    apply: () => String(new NativeDate(readClock(traps.apply))),
  };
  NativeDate.now = function now() {
    return readClock(now);
  };
  window.Date = NativeDate.prototype.constructor = new Proxy(NativeDate, traps);
  const formats = Intl.DateTimeFormat.prototype;
  const nativeFormat = Object.getOwnPropertyDescriptor(formats, "format").get;
  Object.defineProperty(formats, "format", {
    get() {
      const bound = nativeFormat.call(this);
      const format = (date) => bound(date === undefined ? readClock(format) : date);
      return format;
    },
  });

  const states = new Map();
  Math.random = function random() {
    const place = placeOfCall(random);
    const state = ((states.get(place) ?? hash(`${visit.seed} ${place}`)) + 0x9e3779b9) | 0;
    states.set(place, state);
    const mix = (value) => {
      value = Math.imul(value ^ (value >>> 16), 0x85ebca6b);
      value = Math.imul(value ^ (value >>> 13), 0xc2b2ae35);
      return (value ^ (value >>> 16)) >>> 0;
    };
    return ((mix(state) >>> 5) * 2 ** 26 + (mix(state ^ visit.seed ^ 1) >>> 6)) / 2 ** 53;
  };

  if (crypto.randomUUID) {
    const nativeUuid = crypto.randomUUID.bind(crypto);
    Crypto.prototype.randomUUID = function randomUUID() {
      const call = placeOfCall(randomUUID);
      const place = call && `uuid-${call}`;
      const value = (report ? undefined : recall(place)) ?? nativeUuid();
      if (report) note(place, value);
      return value;
    };
  }

  if (report) {
    // A body that goes straight into a blob is never shown to the recorder.
    Response.prototype.blob = async function blob() {
      return new Blob([await this.arrayBuffer()], { type: this.headers.get("content-type") ?? "" });
    };
    if (window === top && location.protocol !== "about:") {
      Object.defineProperty(window, Symbol.for("yosoi.onSnapshot"), {
        value: () => window[report]?.({ visitId, readings: {}, snapshot: true }).catch(() => {}),
      });
      const settings = {
        timezone: Intl.DateTimeFormat().resolvedOptions().timeZone,
        locale: navigator.language,
      };
      later(() => window[report]?.({ visitId, readings: {}, settings }).catch(() => {}));
    }
    return;
  }

  try {
    for (const area of ["localStorage", "sessionStorage"]) {
      const items = window[area].length ? [] : visit.storage[location.origin]?.[area];
      for (const { name, value } of items ?? []) window[area].setItem(name, value);
    }
  } catch {
    // A sandboxed frame has no storage.
  }

  // The browser can only be handed a body that ends. These had not ended, and must not seem to.
  const isOpen = (url) => visit.openStreams.includes(url.split(/[?#]/)[0]);
  if (!visit.openStreams.length) return;
  window.EventSource = class EventSource extends window.EventSource {
    constructor(...values) {
      super(...values);
      if (!isOpen(this.url)) return;
      this.addEventListener("error", (event) => {
        if (super.readyState === this.CLOSED) return;
        event.stopImmediatePropagation();
        super.close();
        Object.defineProperty(this, "readyState", { value: this.OPEN, configurable: true });
      });
    }
    close() {
      delete this.readyState;
      super.close();
    }
  };
  const nativeFetch = window.fetch;
  window.fetch = async function fetch(...values) {
    const response = await nativeFetch.apply(window, values);
    if (!response.body || !isOpen(response.url)) return response;
    const endless = response.body.pipeThrough(new TransformStream(), { preventClose: true });
    return Object.defineProperty(new Response(endless, response), "url", { value: response.url });
  };
};
