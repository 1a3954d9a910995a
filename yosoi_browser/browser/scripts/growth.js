// Clocks, carousels and polls change a page for ever, but only unfinished work makes it grow.

const changes = { count: 0, measured: -1, elements: 0, peakElements: 0, peakText: 0, growths: 0 };
const SMALLEST_TEXT_GROWTH = 4; // a counter gains a digit now and then
let wake = null;

const observer = new MutationObserver((records) => {
  noteFigures(records);
  noteChanges(records);
  changes.count++;
  wake?.();
});

function observeRoot(root) {
  if (root !== document) innerRoots.add(root);
  if (root.host) shadowRoots.set(root.host, root);
  observer.observe(root, { subtree: true, childList: true, characterData: true, attributes: true });
  changes.count++;
}

// How many times the page has been larger than ever before.
function growths() {
  if (changes.measured === changes.count) return changes.growths;
  changes.measured = changes.count;
  let elements = 0;
  changes.text = "";
  for (const root of liveRoots()) {
    elements += (root.host ? root.querySelectorAll("*") : root.getElementsByTagName("*")).length;
    changes.text += contentOf(root)?.textContent ?? "";
  }
  changes.elements = elements;
  const text = changes.text.length;
  if (elements > changes.peakElements || text >= changes.peakText + SMALLEST_TEXT_GROWTH) {
    changes.peakElements = Math.max(elements, changes.peakElements);
    changes.peakText = Math.max(text, changes.peakText);
    changes.growths++;
  }
  return changes.growths;
}

function forgetPeak() {
  Object.assign(changes, { measured: -1, peakElements: 0, peakText: 0 });
}

// Resolves after `milliseconds`, or sooner if the page changes or something it waited for ends.
function nextEvent(milliseconds) {
  return new Promise((resolve) => {
    const timer = realTimeout(resolve, milliseconds);
    wake = () => {
      wake = null;
      realClear(timer);
      resolve();
    };
  });
}
