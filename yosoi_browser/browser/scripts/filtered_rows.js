// Rows that a step has hidden were filtered out. Hidden from the start, they might be waiting
// behind "show more", so only a look before the step can tell.

const FEWEST_FILTERED_ROWS = 2; // a tab's panel is hidden alone
const filteredRows = new WeakSet();
let shownBeforeStep = [];

const hasABox = (element) => checkVisibility.call(element);

function noteFilteredRows() {
  const hidden = shownBeforeStep.filter((element) => element.parentElement && !hasABox(element) && hasABox(element.parentElement));
  for (const siblings of Map.groupBy(hidden, (element) => element.parentElement).values()) {
    for (const alike of Map.groupBy(siblings, (element) => `${element.localName}.${element.classList[0]}`).values()) {
      if (alike.length >= FEWEST_FILTERED_ROWS) alike.forEach((row) => filteredRows.add(row));
    }
  }
}

function beforeStep() {
  noteFilteredRows();
  shownBeforeStep = queryAll("*").filter((element) => !element.matches("td, th") && hasABox(element));
}

const isFilteredOut = (element) => filteredRows.has(element) && !hasABox(element);
