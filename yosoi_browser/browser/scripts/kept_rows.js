// Keeps the rows that a virtual list drops as it is scrolled.
//
// Such a list hands its elements on from row to row, so an element says little about which row it
// is. A `Place` does: it is a box that is followed from look to look by its text and its position.
// What a place has dropped belongs to it, and never passes to the next row in the same element.

let keptRows = new WeakMap(); // by element, the markup that it has dropped, and the heading that this follows
const pagePlaces = new Map(); // by document; empty until the page is first scrolled
const changedElements = new Set(); // since the last look, with their ancestors
const unsavedRows = new Set();
const midwayScrollers = new Set(); // they got new content, and kept their old scroll position
let hasPressedMore = false; // since the last look

class Place {
  shown = [];
  dropped = [];
  shift = 0; // how far the rows have moved together, as when a list corrects its estimates
  offset = null;
  html = null;
  isDropped = false;
}

function noteChanges(records) {
  if (!pagePlaces.size) return;
  for (const { target } of records) {
    for (let node = target.host ?? target; node && !changedElements.has(node); node = parentOf(node)) {
      changedElements.add(node);
    }
  }
}

function measured(element, offset) {
  let box = getBoundingClientRect.call(element);
  if (!box.height && firstElementOf.call(element)) { // it only wraps its content
    const range = document.createRange();
    range.selectNodeContents(element);
    box = range.getBoundingClientRect();
  }
  const words = (shadowOf(element)?.textContent ?? "") + textOf.call(element);
  const text = words.trim() + (element.querySelector("img")?.src ?? "");
  const tag = localNameOf.call(element);
  const kind = `${tag}.${element.classList[0]}>${firstElementOf.call(element)?.localName}`;
  return { element, tag, kind, text, top: box.top + offset, height: box.height, left: box.left, right: box.right };
}

function childBoxes(element, offset) {
  const children = [...element.querySelectorAll(":scope > :not(svg, select)"), ...(shadowOf(element)?.children ?? [])];
  const boxes = children.map((child) => measured(child, offset));
  return boxes.filter((box) => box.height > 0 || shadowOf(box.element)).sort(byTop);
}

const byTop = (one, other) => one.top - other.top;
const byText = (boxes) => Map.groupBy(boxes, (box) => box.text);
const isLevelWith = (one, other) => Math.abs(one.top - other.top) <= one.height / 2;
const isRowInFlow = (box) => box.text && !/sticky|fixed/.test(styleOf(box.element).position);

function overlaps(one, other) {
  const shared = Math.min(one.top + one.height, other.top + other.height) - Math.max(one.top, other.top);
  return shared > Math.min(one.height, other.height) / 10 && one.left < other.right && other.left < one.right;
}

// How far the topmost row that is still there has moved. Null if none is still there.
function movement(before, now) {
  const [earlier, present] = [byText(before), byText(now)];
  for (const box of now) {
    const twins = earlier.get(box.text) ?? [];
    if (!twins.length || !isRowInFlow(box)) continue;
    const isUnique = twins.length === 1 && present.get(box.text).length === 1;
    const twin = isUnique ? twins[0] : twins.find((row) => isLevelWith(row, box));
    if (twin) return box.top - twin.top;
  }
  return null;
}

// For each box, the known place that it continues, if any. The surer signs are tried first.
function continuedPlaces(known, boxes, firstTop) {
  const free = new Set(known);
  const places = new Map();
  const match = (candidatesOf, fits) => {
    for (const box of boxes) {
      const place = places.has(box) ? null : candidatesOf(box)?.find((each) => free.has(each) && fits(each, box));
      if (free.delete(place)) places.set(box, place);
    }
  };
  const [texts, elements] = [byText(known), Map.groupBy(known, (place) => place.element)];
  const ofElement = (box) => elements.get(box.element);
  const ofText = (box) => texts.get(box.text);
  match(ofElement, (place, box) => !place.isDropped && !changedElements.has(box.element));
  match(ofElement, (place, box) => !box.text && box.top < firstTop && Math.abs(place.height - box.height) < 2);
  match(ofText, (place, box) => isLevelWith(place, box) && overlaps(place, box));
  match(ofText, (place) => place.text && !place.isDropped && place.top + place.height / 2 > firstTop);
  match(ofElement, (place, box) => !place.text === !box.text && overlaps(place, box));
  const rest = [...free];
  match(() => rest, (place, box) => place.tag === box.tag && !place.text === !box.text && overlaps(place, box));
  return places;
}

// `offset` is how far the content around has been scrolled, and `viewTop` where it is cut off.
function noteRows(list, offset, viewTop) {
  const { element } = list;
  if (element.scrollTop > 0 && element !== element.ownerDocument.scrollingElement) {
    offset += element.scrollTop;
    viewTop = getBoundingClientRect.call(element).top;
    if (list.offset === null) midwayScrollers.add(element);
  }
  const boxes = childBoxes(element, offset - list.shift);
  const turned = hasPressedMore ? turnedRows(list.shown, boxes) : new Set();
  for (const row of turned) drop(list, Object.assign(row, { top: -Infinity }));
  list.shown = list.shown.filter((row) => !turned.has(row));
  const moved = movement(list.shown, boxes);
  const isReplaced = !turned.size && moved === null && offset === list.offset && list.shown.some((row) => row.html);
  if (isReplaced) list.dropped = [];
  list.offset = offset;
  list.shift += moved ?? 0;
  for (const box of boxes) box.top -= moved ?? 0;

  const edge = viewTop + offset - list.shift;
  const firstTop = boxes.find((box) => box.top + box.height > edge - innerHeight && isRowInFlow(box))?.top ?? Infinity;
  const known = [...takeReturning(list.dropped, firstTop), ...list.shown];
  const places = continuedPlaces(known, boxes, firstTop);
  const continued = new Set(places.values());
  const gone = known.filter((row) => !continued.has(row));
  for (const row of scrolledAway(gone, boxes, { firstTop, edge, moved }).sort(byTop)) drop(list, row);

  const stacked = stackedTags(boxes);
  list.shown = boxes.map((box) => {
    const row = places.get(box) ?? new Place();
    const isChanged = row.element !== box.element || changedElements.has(box.element);
    const isEmptied = row.html && !box.text && box.top < edge;
    Object.assign(row, box, { isDropped: false });
    row.topAtFirst ??= box.top;
    if (isEmptied) keptRows.set(box.element, { html: row.html.slice(row.html.indexOf(">") + 1, row.html.lastIndexOf("<")) });
    else if (isChanged) noteRows(row, offset, viewTop);
    const isRow = box.text && (row.html || stacked.has(box.tag) || isCard(box, boxes));
    if (isRow && (isChanged || !row.html)) unsavedRows.add(row);
    return row;
  });
  for (const row of gone) unsavedRows.delete(row);
  const heading = list.shown.findLast((row) => row.text && row.topAtFirst < list.dropped[0]?.topAtFirst);
  if (list.dropped.length) keptRows.set(element, { html: list.dropped.at(-1).htmlSoFar, after: heading?.element });
  else keptRows.delete(element);
}

function drop(list, row) {
  const htmlSoFar = (list.dropped.at(-1)?.htmlSoFar ?? "") + row.html;
  list.dropped.push(Object.assign(row, { htmlSoFar, isDropped: true, element: null, shown: [], dropped: [] }));
  unsavedRows.delete(row);
}

// The rows that "load more" has put others in the place of, as a pager would.
function turnedRows(before, now) {
  const present = byText(now);
  const kinds = Map.groupBy(before.filter((row) => row.html), (row) => row.kind);
  const isTurned = (rows) => rows.length > 1 && !rows.some((row) => present.has(row.text));
  return new Set([...kinds.values()].filter(isTurned).flat());
}

// Takes back the last dropped rows, which the list may be showing again.
function takeReturning(dropped, firstTop) {
  let start = dropped.length;
  while (start > 0 && dropped[start - 1].top > firstTop - innerHeight) start--;
  return dropped.splice(start);
}

// Those of the rows that are gone which scrolling took, and not the page for reasons of its own.
function scrolledAway(gone, boxes, { firstTop, edge, moved }) {
  const isOutOfView = (row) => row.top + row.height <= edge + 1;
  const isAbove = (row) => firstTop < Infinity && row.top + row.height / 2 < firstTop;
  const kinds = new Set(boxes.map((box) => box.kind));
  return gone.filter((row) => {
    if (!row.html || !boxes.length) return false;
    // A list keeps a dropped row's room, or else has more of its kind. A closed banner does neither.
    const hasLostItsRoom = !row.isDropped && moved < -row.height / 2;
    return hasLostItsRoom ? isOutOfView(row) && kinds.has(row.kind) : isOutOfView(row) || isAbove(row);
  });
}

// The tags of the boxes that have one of their kind above or below them. Cells have none.
function stackedTags(boxes) {
  const kinds = Map.groupBy(boxes.filter((box) => box.text), (box) => box.tag);
  const isStacked = (kind) => kind.at(-1).top >= kind[0].top + kind[0].height / 2;
  return new Set([...kinds.keys()].filter((tag) => isStacked(kinds.get(tag))));
}

// Cards may stand side by side as cells do, but they have parts.
const isCard = (box, boxes) => boxes.length > 1 && box.tag !== "td" && box.element.childElementCount > 1;

// Compares the page with the last look at it.
function lookAtRows() {
  const isFirstLook = !pagePlaces.size;
  for (const page of liveRoots().filter((root) => root.body)) {
    const place = pagePlaces.get(page) ?? pagePlaces.set(page, new Place()).get(page);
    if (place.element === page.body && !changedElements.has(page.body)) continue;
    place.element = page.body;
    noteRows(place, page.defaultView.scrollY, 0);
  }
  changedElements.clear();
  hasPressedMore = false;
  if (isFirstLook) midwayScrollers.clear();
}

// A row cannot be read once it is gone, so each is written down before `scroller` moves or a
// button is pressed.
function saveRows(scroller, distance) {
  const around = new Set();
  for (let element = scroller; element; element = parentOf(element)) around.add(element);
  const viewTop = scroller === scroller.ownerDocument.scrollingElement ? 0 : getBoundingClientRect.call(scroller).top;
  for (const row of unsavedRows) {
    if (around.has(row.element)) continue;
    // What is taller than the window is costly to write, and seldom a row.
    if (row.height > innerHeight && getBoundingClientRect.call(row.element).bottom - distance > viewTop + innerHeight / 2) continue;
    if (row.element.isConnected) row.html = markupOfRow(row.element);
    unsavedRows.delete(row);
  }
}

function markupOfRow(element) {
  const out = new Serializer();
  out.readsForeignFrames = false;
  out.element(element, 0, -1);
  return out.html;
}

function forgetRows() {
  keptRows = new WeakMap();
  pagePlaces.clear();
  unsavedRows.clear();
}
